"""Times bob.bio.vein on palm crops. speed.py runs this in the peer's own environment."""

import json
import sys
import time

import numpy as np
from bob.bio.vein.algorithm import MiuraMatch
from bob.bio.vein.extractor import MaximumCurvature

SEARCH_PIXELS = 16
TEMPLATES = 300


def main() -> None:
    crops = np.load(sys.argv[1]).astype(np.float64)
    extract, matcher = MaximumCurvature(), MiuraMatch(ch=SEARCH_PIXELS, cw=SEARCH_PIXELS)
    enrolled = [extract((crop, np.ones(crop.shape, bool))) for crop in crops[:3]]
    times = []
    for crop in crops:
        start = time.perf_counter()
        veins = extract((crop, np.ones(crop.shape, bool)))
        extracted = time.perf_counter()
        for index in range(TEMPLATES):
            matcher.score(enrolled[index % len(enrolled)], veins)
        times.append((extracted - start, time.perf_counter() - extracted))
    print(json.dumps((1000 * np.median(times, 0)).tolist()))


if __name__ == "__main__":
    main()
