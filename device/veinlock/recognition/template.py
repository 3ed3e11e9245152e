"""What a model makes of a hand: the template that enrolment keeps, and the probe that is compared with it."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from veinlock.arrays import Array
from veinlock.errors import VeinlockError
from veinlock.recognition.maps import LAYOUTS, Layout, echo
from veinlock.vision.landmarks import Side

FORMAT = 2
HEADERS = {
    1: struct.Struct("<B?fHB"),  # format, right?, commonness, vector length, grids; as cohorts are stored
    2: struct.Struct("<B?fHBff"),  # and contrast and echo
}
GRID_HEADER = struct.Struct("<4H")
FULL_SCALE = 127  # the byte that stands for 1


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells of the palm or of the fingers, as (traits, rows, columns, ...)."""

    descriptors: Array
    places: Array  # where each cell fell on the sensor, as (x, y) shares of the frame's longer side
    layout: Layout

    @cached_property
    def windows(self) -> Array:
        """For a probe: the cells that each anchor may match."""
        return self.layout.windows(self.descriptors)

    def anchors(self) -> "Grid":
        """For a probe: the cells that a template keeps, in bytes."""
        kept = (self.layout.anchors(self.descriptors) * FULL_SCALE).round().astype(np.int8)
        return Grid(kept, self.layout.anchors(self.places).copy(), self.layout)


@dataclass(frozen=True, eq=False)
class Template:
    vector: Array  # unit length
    grids: tuple[Grid, ...]  # anchors of the palm and of the fingers, in bytes; none if the model has no maps
    side: Side
    commonness: float = 0  # how well this hand scores against hands that it cannot be
    contrast: float = 0  # of the palm, as the probe's
    echo: float = 0

    def to_bytes(self) -> bytes:
        header = self.side == "right", self.commonness, len(self.vector), len(self.grids)
        parts = [HEADERS[FORMAT].pack(FORMAT, *header, self.contrast, self.echo)]
        parts.append(self.vector.astype("<f4").tobytes())
        for grid in self.grids:
            parts += [GRID_HEADER.pack(*grid.descriptors.shape), grid.descriptors.tobytes()]
            parts.append(grid.places.astype("<f4").tobytes())
        return b"".join(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            header = HEADERS[data[0]]
            _, is_right, commonness, length, count, *palm = header.unpack_from(data)
            vector = np.frombuffer(data, "<f4", length, header.size)
            grids, at = [], header.size + vector.nbytes
            for layout in LAYOUTS[:count]:
                traits, rows, columns, depth = GRID_HEADER.unpack_from(data, at)
                cells = np.ndarray((traits, rows, columns, depth), np.int8, data, at + GRID_HEADER.size)
                places = np.ndarray(
                    (traits, rows, columns, 2), "<f4", data, at + GRID_HEADER.size + cells.nbytes
                )
                grids.append(Grid(cells, places, layout))
                at += GRID_HEADER.size + cells.nbytes + places.nbytes
        except (struct.error, LookupError, ValueError, TypeError):
            at = -1
        if at != len(data):
            raise VeinlockError("a stored template is damaged or belongs to another version of Veinlock")
        return cls(vector, tuple(grids), "right" if is_right else "left", commonness, *palm)


@dataclass(frozen=True, eq=False)
class Probe:
    vector: Array
    grids: tuple[Grid, ...]  # every cell
    side: Side
    contrast: float  # of the palm; see `enhance.vein_contrast`
    stripiness: float  # of the palm; see `quality.stripiness`
    in_mirror: Callable[[], "Probe"]  # encodes the hand's mirror image, which is seldom needed
    commonness: float = 0

    @cached_property
    def echo(self) -> float:
        """Of the palm; see `maps.echo`."""
        if not self.grids:
            return 0
        palm = self.grids[0]
        return echo(palm.windows, palm.layout.anchors(palm.descriptors))

    @cached_property
    def template(self) -> Template:
        anchors = tuple(grid.anchors() for grid in self.grids)
        return Template(self.vector, anchors, self.side, self.commonness, self.contrast, self.echo)
