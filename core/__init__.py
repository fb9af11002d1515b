"""The science: streams, models, running, scoring and reports. Imports no Qt."""
