"""The three tabs, which feed views from the session."""
