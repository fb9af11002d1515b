"""The window and the command line. The science is in `core`."""
