"""Tables and figures as plain data, described once for the screen and for files."""
