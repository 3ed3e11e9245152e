"""Stands in for the RPi package."""
