"""Passwords and keys that the links keep in the vault."""

from veinlock.errors import VeinlockError
from veinlock.operations.registry import operation
from veinlock.operations.site import Site

MAX_SECRET = 65_536  # characters; room for a certificate chain


@operation()
def get(site: Site, name: str) -> str | None:
    return site.vault.store.document("secrets", {}).get(name)


@operation()
def put(site: Site, name: str, value: str | None) -> None:
    """Keep a secret, or with None erase it. The log shows its name, so that must not be a person's."""
    if value is not None and len(value) > MAX_SECRET:
        raise VeinlockError(f"the secret {name} is too long; keep it to {MAX_SECRET} characters")
    secrets = site.vault.store.document("secrets", {}) | {name: value}
    with site.change(site.event("secret_changed", detail=name)):
        site.vault.store.put_document(
            "secrets", {key: kept for key, kept in secrets.items() if kept is not None}
        )
