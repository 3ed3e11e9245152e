"""The lock, the enrolment dialogue and the access rules. Knows no images and no pins."""
