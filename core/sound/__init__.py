"""Streams and test items as sound: a clip for each unit, strung together to the sample."""
