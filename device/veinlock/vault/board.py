"""Secrets that only this board can produce: a Pi's firmware HMAC, or a systemd credential in a TPM."""

import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from veinlock.vault.errors import KeyUnavailableError

FIRMWARE_TOOL = "rpi-fw-crypto"
FIRMWARE_KEY_ID = "1"  # the device's own key in one-time-programmable memory
CREDENTIAL_TOOL = "systemd-creds"
CREDENTIAL_NAME = "veinlock"  # as in the unit's LoadCredentialEncrypted=
UNUSED_PCR = 16  # no boot or update changes the debug register; systemd 252 cannot unseal with no PCR at all
SECRET_BYTES = 32
TOOL_TIMEOUT_S = 60  # a TPM on SPI can take tens of seconds to make its first key

_FIRMWARE_MEND = "use the Pi that made this vault, with current firmware, as root or in the group 'video'"
_TPM_MEND = "use the board and TPM that made this vault, as root or through the service"


def has_firmware_crypto() -> bool:
    return _works(lambda: _run([FIRMWARE_TOOL, "get-key-status", FIRMWARE_KEY_ID], b"", _FIRMWARE_MEND))


def firmware_key_is_set() -> bool:
    return _works(lambda: firmware_secret(b"probe"))


def burn_firmware_key() -> None:
    """Make the board's key. This can never be undone; the firmware refuses a slot that is not blank."""
    command = [FIRMWARE_TOOL, "genkey", "--key-id", FIRMWARE_KEY_ID, "--alg", "ec"]
    _run(command, b"", "update the Pi's firmware, or choose another kind of key")


def firmware_secret(salt: bytes) -> bytes:
    """HMAC of `salt` under the board's key. It travels by pipe, so it never touches the card."""
    command = [FIRMWARE_TOOL, "hmac", "--key-id", FIRMWARE_KEY_ID, "--in", "/dev/stdin"]
    secret = _run(command, b"veinlock vault key " + salt, _FIRMWARE_MEND)
    if len(secret) != SECRET_BYTES or not any(secret):
        raise KeyUnavailableError(f"{FIRMWARE_TOOL} gave no usable HMAC; {_FIRMWARE_MEND}")
    return secret


def has_tpm() -> bool:
    """Whether sealing works. `systemd-creds has-tpm2` also wants UEFI, which a Pi lacks."""
    return _works(lambda: seal_in_tpm(b"probe"))


def seal_in_tpm(secret: bytes) -> bytes:
    """A credential that only this TPM opens."""
    options = ["--with-key=tpm2", f"--tpm2-pcrs={UNUSED_PCR}", f"--name={CREDENTIAL_NAME}"]
    mend = "check the TPM and run as root, or choose another kind of key"
    return _run([CREDENTIAL_TOOL, "encrypt", *options, "-", "-"], secret, mend)


def tpm_secret(credential: Path) -> bytes:
    """The secret that systemd handed to the service, or else the TPM's own answer."""
    folder = os.environ.get("CREDENTIALS_DIRECTORY")
    if folder and Path(folder, CREDENTIAL_NAME).exists():
        return Path(folder, CREDENTIAL_NAME).read_bytes()
    command = [CREDENTIAL_TOOL, "decrypt", f"--name={CREDENTIAL_NAME}", "-", "-"]
    return _run(command, credential.read_bytes(), _TPM_MEND)


def _works(attempt: Callable[[], bytes]) -> bool:
    try:
        attempt()
    except KeyUnavailableError:
        return False
    return True


def _run(command: list[str], given: bytes, mend: str) -> bytes:
    tool = command[0]
    if not shutil.which(tool):
        raise KeyUnavailableError(f"{tool} is not installed; {mend}")
    try:
        done = subprocess.run(command, input=given, capture_output=True, timeout=TOOL_TIMEOUT_S, check=False)
    except subprocess.TimeoutExpired:
        raise KeyUnavailableError(f"{tool} did not answer in {TOOL_TIMEOUT_S} s; {mend}") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"status {done.returncode}"]
        raise KeyUnavailableError(f"{tool} {command[1]} failed ({said[-1]}); {mend}")
    return done.stdout
