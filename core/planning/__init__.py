"""Planning an experiment: its power, whether it tells models apart, and the design that does so best."""
