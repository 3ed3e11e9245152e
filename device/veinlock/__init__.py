"""Veinlock: a door lock that recognises the veins of a hand."""
