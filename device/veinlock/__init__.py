"""Veinlock: a door lock that recognises the veins of a hand."""

import os

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are small; spare threads would only spin
