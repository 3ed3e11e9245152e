"""The two images that the autoencoders learn to draw: a texture code matrix and the image ray transform."""

import cv2
import numpy as np
from numpy.random import Generator

from veinlock.arrays import Array, blur

TCM_RADII = (2, 4, 6)  # pixels; half the widths of fine to broad veins
TCM_MARGIN = 0.04  # how much brighter a neighbour must be to count; crops span about -1 to 1
IRT_MAX_INDEX = 12.0
IRT_RAYS_PER_PIXEL = 0.25
IRT_CROSSINGS = 48  # pixel boundaries that a ray meets before it stops


def texture_code(crop: Array) -> Array:
    """TCM, from 0 to 1: in how many of 4 directions and 3 radii a pixel is darker than both its neighbours.

    This definition is ours; the formula of Umer et al. (2016), which the paper cites, was not available.
    """
    reach = max(TCM_RADII)
    smooth = blur(crop, 1)
    padded = cv2.copyMakeBorder(smooth, reach, reach, reach, reach, cv2.BORDER_REFLECT)
    height, width = crop.shape
    votes = []
    for radius in TCM_RADII:
        slant = round(radius / np.sqrt(2))
        for dy, dx in ((0, radius), (radius, 0), (slant, slant), (slant, -slant)):
            ahead, behind = (padded[reach + s * dy :, reach + s * dx :][:height, :width] for s in (1, -1))
            votes.append(np.minimum(ahead, behind) > smooth + TCM_MARGIN)
    return np.stack(votes).sum(0).astype(np.float32) / len(votes)


def ray_transform(code: Array, rng: Generator) -> Array:
    """IRT (Cummings, Nixon and Carter 2011), from 0 to 1: how many rays cross each pixel of a glass image.

    A bright pixel has a high index, so rays are trapped in bright lines as in an optical fibre. A ray's
    momentum has the length of the index; Snell's law keeps the part that runs along a boundary.
    """
    height, width = code.shape
    squared = np.pad((1 + code * (IRT_MAX_INDEX - 1)) ** 2, 1, constant_values=np.nan).ravel()
    count = int(IRT_RAYS_PER_PIXEL * code.size)
    cell = rng.integers(1, height + 1, count) * (width + 2) + rng.integers(1, width + 1, count)
    angle = rng.uniform(0, 2 * np.pi, count).astype(np.float32)
    speed = np.sqrt(squared[cell]) * np.abs([np.cos(angle), np.sin(angle)]) + np.float32(1e-6)
    stride = np.where([np.cos(angle) > 0, np.sin(angle) > 0], 1, -1) * np.array([[1], [width + 2]])
    gap = rng.random((2, count), np.float32)  # to the next boundary in x and in y
    inside = np.ones(count, bool)
    visited = []
    for _ in range(IRT_CROSSINGS):
        times = gap / speed
        hit = np.stack([times[0] <= times[1], times[0] > times[1]])
        gap = np.where(hit, 1, gap - speed * times.min(0))
        step = (stride * hit).sum(0)
        beyond = (speed**2 * hit).sum(0) + squared[cell + step] - squared[cell]  # NaN past the border
        passes = beyond > 0
        speed = np.where(hit & passes, np.sqrt(np.abs(beyond)), speed)
        stride = np.where(hit & (beyond <= 0), -stride, stride)
        cell = cell + step * passes
        inside &= ~np.isnan(beyond)
        visited.append(cell[passes & inside])
    counts = np.bincount(np.concatenate(visited), minlength=squared.size).reshape(height + 2, -1)[1:-1, 1:-1]
    return np.tanh(counts / (2 * IRT_RAYS_PER_PIXEL * IRT_CROSSINGS)).astype(np.float32)
