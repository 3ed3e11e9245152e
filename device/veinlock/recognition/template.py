"""What a model makes of a hand: the template that enrolment keeps, and the probe that is compared with it."""

import struct
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from veinlock.arrays import Array
from veinlock.errors import VeinlockError
from veinlock.recognition.maps import LAYOUTS
from veinlock.vision.landmarks import Side

FORMAT = 1  # raise it when crops, enhancement or anchors change: stored templates are then made afresh
HEADER = struct.Struct("<B?HB")  # format, right?, length of the vector, number of grids
GRID_HEADER = struct.Struct("<4H")
FULL_SCALE = 127  # the byte that stands for 1


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells of the palm or of the fingers, as (traits, rows, columns, ...)."""

    descriptors: Array
    places: Array  # where each cell fell on the sensor, as (x, y) shares of the frame's longer side


@dataclass(frozen=True, eq=False)
class Template:
    vector: Array  # unit length
    grids: tuple[Grid, ...]  # anchors of the palm and of the fingers, in bytes; none if the model has no maps
    side: Side

    def decoys(self) -> list["Template"]:
        """The template with its anchors moved half a crop down, and half a crop across.

        Skin matches them no better than a stranger's does; stripes and other repeating patterns still match.
        """
        moved = (
            tuple(
                Grid(np.roll(g.descriptors, g.descriptors.shape[axis] // 2, axis), g.places)
                for g in self.grids
            )
            for axis in (1, 2)
        )
        return [Template(0 * self.vector, grids, self.side) for grids in moved]

    def to_bytes(self) -> bytes:
        parts = [HEADER.pack(FORMAT, self.side == "right", len(self.vector), len(self.grids))]
        parts.append(self.vector.astype("<f4").tobytes())
        for grid in self.grids:
            parts += [GRID_HEADER.pack(*grid.descriptors.shape), grid.descriptors.tobytes()]
            parts.append(grid.places.astype("<f4").tobytes())
        return b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            version, is_right, length, count = HEADER.unpack_from(data)
            vector = np.frombuffer(data, "<f4", length, HEADER.size)
            grids, at = [], HEADER.size + vector.nbytes
            for _ in range(count):
                traits, rows, columns, depth = GRID_HEADER.unpack_from(data, at)
                cells = np.ndarray((traits, rows, columns, depth), np.int8, data, at + GRID_HEADER.size)
                places = np.ndarray(
                    (traits, rows, columns, 2), "<f4", data, at + GRID_HEADER.size + cells.nbytes
                )
                grids.append(Grid(cells, places))
                at += GRID_HEADER.size + cells.nbytes + places.nbytes
        except (struct.error, ValueError, TypeError):
            version = at = None
        if version != FORMAT or at != len(data):
            raise VeinlockError("a stored template is damaged or belongs to another version of Veinlock")
        return cls(vector, tuple(grids), "right" if is_right else "left")


@dataclass(frozen=True, eq=False)
class Probe:
    vector: Array
    grids: tuple[Grid, ...]  # every cell
    side: Side

    @cached_property
    def template(self) -> Template:
        anchors = (
            Grid(
                (layout.anchors(grid.descriptors) * FULL_SCALE).round().astype(np.int8),
                layout.anchors(grid.places).copy(),
            )
            for layout, grid in zip(LAYOUTS, self.grids, strict=False)
        )
        return Template(self.vector, tuple(anchors), self.side)

    @cached_property
    def windows(self) -> list[Array]:
        return [layout.windows(grid.descriptors) for layout, grid in zip(LAYOUTS, self.grids, strict=False)]
