"""Stimuli for a sample of people: who hears what, in which order, and how even that is."""
