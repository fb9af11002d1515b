"""Users' files as bytes, text and rows, before they have a meaning."""
