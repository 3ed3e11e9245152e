"""A model file: the network, and the metadata that says how to feed it and how to judge its scores."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

import numpy as np

from veinlock.arrays import Array, transform
from veinlock.errors import VeinlockError
from veinlock.inference import open_session, read_model
from veinlock.recognition import template
from veinlock.recognition.maps import descriptors, per_cell
from veinlock.recognition.scorer import Scorer, Tail
from veinlock.recognition.template import Grid, Probe
from veinlock.vision.crops import CropSizes, crop_points
from veinlock.vision.enhance import TRAITS_IN_CROP, Crop, as_batch, crop_hand
from veinlock.vision.hand import Hand

SHIPPED = Path(__file__).with_name("edge.onnx")
METADATA_KEY = "veinlock"
FORMAT = 1
INPUTS = ("palm", "fingers")  # the outputs are the fused vector, then optionally a map for each input


@dataclass(frozen=True)
class Card:
    """A model's metadata."""

    recipe: str
    sizes: CropSizes
    scorer: Scorer
    tails: tuple[Tail, ...]  # with none, nothing ever matches

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError(fields["format"])
        scorer = Scorer(**{name: tuple(values) for name, values in fields["scorer"].items()})
        return cls(
            fields["recipe"], CropSizes(**fields["sizes"]), scorer, tuple(Tail(**t) for t in fields["tails"])
        )


class Model:
    def __init__(self, path: Path | None = None) -> None:
        """Load a model file, by default the shipped one."""
        path = path or SHIPPED
        data = read_model(path)
        self._session = open_session(data, path)
        try:
            self.card = Card.from_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
        except (LookupError, TypeError, ValueError):
            raise VeinlockError(
                f"{path} is not a model for this Veinlock; make one with veinlock-export"
            ) from None
        self.identity = f"{hashlib.sha256(data).hexdigest()[:16]}-{template.FORMAT}"

    def encode(self, hand: Hand) -> Probe:
        points = crop_points(hand.landmarks, hand.side, self.card.sizes)
        crops = crop_hand(hand, points)
        (vector,), *maps = self._session.run(None, network_feed(crops))
        grids = (
            Grid(descriptors(raw, crop.usable), _on_sensor(per_cell(field, len(raw)), hand))
            for raw, crop, field in zip(maps, crops, points, strict=False)
        )
        return Probe(vector / (np.linalg.norm(vector) + np.float32(1e-6)), tuple(grids), hand.side)


def network_feed(crops: tuple[Crop, Crop]) -> dict[str, Array]:
    return {name: as_batch(c.image, n) for name, c, n in zip(INPUTS, crops, TRAITS_IN_CROP, strict=True)}


def _on_sensor(points: Array, hand: Hand) -> Array:
    return transform(hand.to_frame, points) / max(hand.frame_shape)
