"""Streams and tests: designed, sampled from a grammar, or read from a file."""
