"""Builds the network that a recipe names."""

from pathlib import Path

import torch
from torch import nn

from veinlock.errors import VeinlockError
from veinlock_train.checkpoint import load_checkpoint
from veinlock_train.finder.network import Finder
from veinlock_train.networks.edge import Edge
from veinlock_train.networks.ei_verf import EIVerf
from veinlock_train.networks.paper import Paper
from veinlock_train.recipe import Recipe

NETWORKS: dict[str, type[Finder | Edge | Paper | EIVerf]] = {
    "finder": Finder,
    "edge": Edge,
    "paper": Paper,
    "ei-verf": EIVerf,
}
SHIPPED_WEIGHTS = Path(__file__).with_name("edge.pt")  # the shipped model before quantisation


def new_network(recipe: Recipe) -> nn.Module:
    torch.manual_seed(recipe.seed)
    network = NETWORKS[recipe.network](recipe.width)
    if recipe.pretrained and isinstance(network, Edge):
        try:
            network.load_state_dict(torch.load(SHIPPED_WEIGHTS, weights_only=True))
        except RuntimeError:
            raise VeinlockError(
                "the shipped weights need the edge recipe's width; set that, or pretrained: false"
            ) from None
    return network


def trained_network(folder: Path) -> tuple[nn.Module, Recipe]:
    checkpoint = load_checkpoint(folder)
    if not checkpoint.finished:
        raise VeinlockError(
            f"the training in {folder} is unfinished; run the same veinlock-train command to go on"
        )
    network = NETWORKS[checkpoint.recipe.network](checkpoint.recipe.width)
    network.load_state_dict(checkpoint.weights)
    return network.eval(), checkpoint.recipe
