"""Changing the vault's key."""

from itertools import chain

from veinlock.operations.registry import operation
from veinlock.operations.site import Site
from veinlock.vault.keys import KeySource


@operation()
def source(site: Site) -> KeySource:
    return site.vault.store.source


@operation()
def rotate(site: Site, new_source: KeySource) -> None:
    """Encrypt everything again under a key from `vault.keys.make_key`, in a new file."""
    vault, event = site.vault, site.event("key_rotated", detail=f"key: {new_source.kind}")
    site.rewrite(new_source, vault.store.documents(), chain(vault.hand_blobs(), vault.log_blobs()), event)
