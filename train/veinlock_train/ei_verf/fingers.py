"""From a picture of one finger, lying across the frame, to EI-Verf's 64x128 Gabor-enhanced crop."""

import cv2
import numpy as np

from veinlock.arrays import Array, blur, sample
from veinlock.vision.frames import Frame

HEIGHT, WIDTH = 64, 128
WORKING_SIZE = (160, 120)
END_MARGIN = 0.06  # share of the frame at each end that shows the holder
EDGE_MARGIN = 0.07  # share of the finger's width that the glare of its edges covers
GABOR_BANK = [cv2.getGaborKernel((15, 15), 2.4, angle, 10, 0.6, 0) for angle in np.arange(8) * np.pi / 8]


def finger_crop(frame: Frame) -> Array:
    """The finger straightened between its edges; zero mean and unit variance, with veins bright."""
    image = np.log(cv2.resize(frame, WORKING_SIZE, interpolation=cv2.INTER_AREA).astype(np.float32) + 8)
    height, width = image.shape
    slope = cv2.Sobel(blur(image, 1), -1, 0, 1)
    columns = np.linspace(END_MARGIN * width, (1 - END_MARGIN) * width, WIDTH)
    top = np.interp(columns, np.arange(width), _edge(slope[: height // 2]))
    bottom = np.interp(columns, np.arange(width), _edge(-slope[height // 2 :])) + height // 2
    rows = top + np.linspace(EDGE_MARGIN, 1 - EDGE_MARGIN, HEIGHT)[:, None] * (bottom - top)
    crop = sample(image, np.dstack(np.broadcast_arrays(columns, rows)))
    crop -= blur(crop, 6)
    veins = np.max([cv2.filter2D(crop, -1, kernel.mean() - kernel) for kernel in GABOR_BANK], 0)
    veins = np.sqrt(np.maximum(veins, 0) / (blur(np.abs(veins), 12) + 1e-3))
    return (veins - veins.mean()) / (veins.std() + 1e-6)


def _edge(strength: Array) -> Array:
    """The strongest path from left to right that climbs at most a row a column, smoothed."""
    totals = np.sqrt(np.maximum(strength, 0)).T.copy()
    for column in range(1, len(totals)):
        totals[column] += cv2.dilate(totals[column - 1, :, None], np.ones((3, 1), np.uint8))[:, 0]
    path = [int(totals[-1].argmax())]
    for column in totals[-2::-1]:
        low = max(0, path[-1] - 1)
        path.append(low + int(column[low : path[-1] + 2].argmax()))
    return blur(np.array(path[::-1], np.float32)[None], 3)[0]
