"""Who may enter, in the form that the door matches against, kept in step with the vault."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from veinlock.operations import model_files
from veinlock.vault.errors import DamagedError, StorageError
from veinlock.vault.records import Person, Templates

if TYPE_CHECKING:
    from veinlock.operations.site import Site
    from veinlock.recognition.gallery import Gallery
    from veinlock.recognition.model import Model
    from veinlock.recognition.template import Probe, Template

REBUILD_BATCH = 50  # hands saved at a time, so that an interrupted rebuild keeps its progress


@dataclass(frozen=True)
class Snapshot:
    model: "Model"
    gallery: "Gallery"
    owners: Mapping[str, Person]  # by hand; a hand that is not here must not open the door
    people: tuple[Person, ...]
    fresh: bool  # nobody was ever enrolled


class Matcher:
    """The model and the templates. Any thread may read `snapshot`; only the vault's owner refreshes it."""

    def __init__(self, site: "Site") -> None:
        self._site = site
        self._templates: dict[str, list[Template]] = {}
        self._damaged: set[str] = set()
        self._digest = model_files.installed(site.vault)["current"]
        self.snapshot = self._build(load_model(site, self._digest), {})

    def refresh(self) -> None:
        """Follow the vault. A removal takes effect first, before anything that is slow or could fail."""
        old, vault = self.snapshot, self._site.vault
        owners = self._owners()
        self.snapshot = replace(old, owners=owners, people=vault.people, fresh=vault.fresh)
        digest = model_files.installed(vault)["current"]
        if digest != self._digest:
            self.snapshot = self._build(load_model(self._site, digest), {})
            self._digest = digest
        elif owners.keys() != self._templates.keys():
            self.snapshot = self._build(old.model, self._templates)

    def reload(self) -> None:
        """Read every template again, remaking those that are missing."""
        self._damaged.clear()
        self.snapshot = self._build(self.snapshot.model, {})

    def follow_new_file(self) -> None:
        """A restored vault may hold a good copy of a hand that was damaged."""
        self._damaged.clear()
        self.refresh()

    def _owners(self) -> dict[str, Person]:
        people, blocked = self._site.vault.people, self._site.blocked_hands | self._damaged
        return {hand.id: person for person in people for hand in person.hands if hand.id not in blocked}

    def _build(self, model: "Model", known: "dict[str, list[Template]]") -> Snapshot:
        owners, vault = self._owners(), self._site.vault
        templates = {hand_id: known.get(hand_id) or self._cached(model, hand_id) for hand_id in owners}
        stale = [hand_id for hand_id, found in templates.items() if not found]
        for start in range(0, len(stale), REBUILD_BATCH):
            templates |= self._rebuild(model, stale[start : start + REBUILD_BATCH])
        usable = {hand_id: found for hand_id, found in templates.items() if found}
        gallery = self._site.engine.make_gallery(model, usable, self._site.false_accept_rate)
        self._templates = usable
        return Snapshot(model, gallery, self._owners(), vault.people, vault.fresh)

    def _cached(self, model: "Model", hand_id: str) -> "list[Template]":
        try:
            cached = self._site.vault.templates(hand_id)
        except DamagedError:
            self._site.record(
                "damage", hand_id=hand_id, reason="template", detail="rebuilt from the enrolment"
            )
            return []
        return (
            list(map(self._site.engine.read_template, cached.blobs)) if cached.model == model.identity else []
        )

    def _rebuild(self, model: "Model", hand_ids: list[str]) -> "dict[str, list[Template]]":
        """Make templates from the stored regions. A damaged region shuts out that one hand."""
        vault, probes = self._site.vault, {}
        for hand_id in hand_ids:
            try:
                probes[hand_id] = encode(self._site, model, vault.regions(hand_id))
            except DamagedError:
                self._damaged.add(hand_id)
                self._site.record("damage", hand_id=hand_id, reason="region", detail="this hand is shut out")
        with suppress(StorageError), vault.transaction():  # it is only a cache
            for hand_id, encoded in probes.items():
                vault.put_templates(hand_id, stored_templates(model, encoded))
        return {hand_id: [probe.template for probe in encoded] for hand_id, encoded in probes.items()}


def load_model(site: "Site", digest: str) -> "Model":
    return site.engine.load_model(model_files.checked_path(site.state, digest))


def encode(site: "Site", model: "Model", regions: list[bytes]) -> "list[Probe]":
    return [model.encode(site.engine.read_hand(region)) for region in regions]


def stored_templates(model: "Model", probes: "list[Probe]") -> Templates:
    return Templates(model.identity, tuple(probe.template.to_bytes() for probe in probes))
