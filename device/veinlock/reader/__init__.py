"""Exposure, light sequence and presentations: from the camera to hands worth judging."""
