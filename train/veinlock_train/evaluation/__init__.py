"""Measures a model with the door's own vision and matcher. Needs no torch."""
