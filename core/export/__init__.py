"""Tables, figures and whole studies, written to files."""
