"""Changing the door's model. Templates are made again from the stored regions, so nobody enrols again."""

from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

from veinlock.errors import VeinlockError
from veinlock.operations import model_files, wire
from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.operations.snapshot import encode, load_model, stored_templates
from veinlock.vault.errors import DamagedError

MAX_MODEL_BYTES = 256 * 2**20  # several times the int8 `paper` model


@wire.record
@dataclass(frozen=True)
class ModelChange:
    model: str  # its SHA-256, or "shipped"
    hands: int
    doubtful: tuple[str, ...]  # people with a hand whose own captures this model does not find alike


@operation()
def install(site: Site, file: BinaryIO, name: str = "that file") -> ModelChange:
    """Keep a copy of the model in the state folder and change to it. `name` is only for messages."""
    content = file.read(MAX_MODEL_BYTES + 1)
    if len(content) > MAX_MODEL_BYTES:
        raise VeinlockError(
            f"a model is at most {MAX_MODEL_BYTES // 2**20} MB; give one from `veinlock-export`"
        )
    digest = model_files.add(site.state, content)
    try:
        return _switch(site, digest)
    except VeinlockError as error:  # it names the copy, which the user has never heard of
        raise VeinlockError(str(error).replace(str(model_files.path_of(site.state, digest)), name)) from error


@operation()
def undo(site: Site) -> ModelChange:
    previous = model_files.installed(site.vault).get("previous")
    if previous is None:
        raise VeinlockError("no model was ever installed here, so there is nothing to undo")
    return _switch(site, previous)


@operation()
def reset(site: Site) -> ModelChange:
    return _switch(site, model_files.SHIPPED)


def _switch(site: Site, digest: str) -> ModelChange:
    """The model and every template change in one transaction. Until then the door uses the old ones."""
    vault, before = site.vault, model_files.installed(site.vault)
    hands = [(person, hand) for person in vault.people for hand in person.hands]
    doubtful = []
    try:
        model = load_model(site, digest)
        nobody = site.engine.make_gallery(model, {}, site.false_accept_rate)
        with site.change(site.event("model_changed", detail=digest[:16])):
            for person, hand in hands:
                usable = False
                with suppress(DamagedError):
                    probes = encode(site, model, vault.regions(hand.id))
                    vault.put_templates(hand.id, stored_templates(model, probes))
                    usable = site.engine.check_enrolment(probes, nobody) is None
                if not usable:
                    doubtful.append(person.name)
            if digest != before["current"]:
                vault.store.put_document("model", {"current": digest, "previous": before["current"]})
    finally:
        model_files.discard_unused(site.state, vault)
    return ModelChange(digest, len(hands), tuple(dict.fromkeys(doubtful)))
