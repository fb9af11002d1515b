"""Fitting and sweeping."""
