"""A recipe: which network to train, on what, and for how long."""

from pathlib import Path
from typing import Literal

import yaml
from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt, ValidationError

from veinlock.errors import VeinlockError

BUILT_IN = Path(__file__).with_name("recipes")


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    network: Literal["finder", "edge", "paper", "ei-verf"]
    steps: dict[str, NonNegativeInt]  # by stage; one that is left out is skipped
    width: PositiveInt  # channels of the first layer; the others follow from it
    batch: PositiveInt
    rendered_people: PositiveInt = 100
    seed: NonNegativeInt = 0
    pretrained: bool = False  # start from the shipped weights (edge) or from ImageNet's (ei-verf)
    data: str = ""  # a digest of the training images' names, filled in by veinlock-train


def load_recipe(name: str) -> Recipe:
    """Read a built-in recipe by name, or a YAML file by path."""
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.yaml"))}
    try:
        return Recipe.model_validate(yaml.safe_load(built_in.get(name, Path(name)).read_bytes()))
    except OSError as error:
        raise VeinlockError(
            f"{name}: {error.strerror}; give a YAML file or one of {', '.join(built_in)}"
        ) from None
    except yaml.YAMLError as error:
        raise VeinlockError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as error:
        first = error.errors()[0]
        raise VeinlockError(
            f"{name}: {'.'.join(map(str, first['loc'])) or 'the file'}: {first['msg']}"
        ) from None
