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
from veinlock.recognition.cohort import Cohort
from veinlock.recognition.maps import LAYOUTS, descriptors, per_cell
from veinlock.recognition.scorer import Scorer, Tail
from veinlock.recognition.template import Grid, Probe
from veinlock.vision.crops import CropSizes, crop_points
from veinlock.vision.enhance import TRAITS_IN_CROP, Crop, as_batch, crop_hand, vein_contrast
from veinlock.vision.hand import Hand
from veinlock.vision.quality import stripiness

SHIPPED = Path(__file__).with_name("edge.onnx")
METADATA_KEY = "veinlock"
FORMAT = 1
ENCODING = 2  # raise it when crops, enhancement or anchors change: stored templates are then made afresh
INPUTS = ("palm", "fingers")  # the outputs are the fused vector, then optionally a map for each input


@dataclass(frozen=True)
class Card:
    """A model's metadata."""

    recipe: str
    sizes: CropSizes
    scorer: Scorer
    tails: tuple[Tail, ...]  # with none, nothing ever matches
    cohort: tuple[str, ...] = ()  # see `cohort.Cohort`

    def to_json(self) -> str:
        return json.dumps({"format": FORMAT, **asdict(self)}, allow_nan=False)

    @classmethod
    def from_json(cls, text: str) -> Self:
        fields = json.loads(text)
        if fields["format"] != FORMAT:
            raise ValueError(fields["format"])
        scorer = Scorer(**{name: tuple(values) for name, values in fields["scorer"].items()})
        tails = tuple(Tail(**tail) for tail in fields["tails"])
        return cls(fields["recipe"], CropSizes(**fields["sizes"]), scorer, tails, tuple(fields["cohort"]))


class Model:
    def __init__(self, path: Path | None = None) -> None:
        """Load a model file, by default the shipped one."""
        path = path or SHIPPED
        data = read_model(path)
        self._session = open_session(data, path)
        try:
            self.card = Card.from_json(self._session.get_modelmeta().custom_metadata_map[METADATA_KEY])
            self._cohort = Cohort(self.card.cohort, self.card.scorer)
        except (LookupError, TypeError, ValueError):
            raise VeinlockError(
                f"{path} is not a model for this Veinlock; make one with veinlock-export"
            ) from None
        self.identity = f"{hashlib.sha256(data).hexdigest()[:16]}-{ENCODING}"

    def encode(self, hand: Hand) -> Probe:
        points = crop_points(hand.landmarks, hand.side, self.card.sizes)
        crops = crop_hand(hand, points)
        (vector,), *maps = self._session.run(None, network_feed(crops))
        grids = (
            Grid(descriptors(raw, crop.usable), _on_sensor(per_cell(field, len(raw)), hand), layout)
            for raw, crop, field, layout in zip(maps, crops, points, LAYOUTS, strict=False)
        )
        probe = Probe(
            vector / (np.linalg.norm(vector) + np.float32(1e-6)),
            tuple(grids),
            hand.side,
            vein_contrast(crops[0].detail),
            stripiness(crops[0].detail),
            lambda: self.encode(hand.mirrored()),
        )
        return self._cohort.rated(probe)


def network_feed(crops: tuple[Crop, Crop]) -> dict[str, Array]:
    return {name: as_batch(c.image, n) for name, c, n in zip(INPUTS, crops, TRAITS_IN_CROP, strict=True)}


def _on_sensor(points: Array, hand: Hand) -> Array:
    return transform(hand.to_frame, points) / max(hand.frame_shape)
