"""Ranks models by how well they predict people: in one study, and across the literature."""
