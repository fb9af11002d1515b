"""How likely people's answers are under a model."""
