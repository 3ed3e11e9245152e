"""The one place that opens ONNX Runtime."""

import os
from pathlib import Path
from typing import TypeAlias

from veinlock.errors import VeinlockError

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read once, at import; otherwise the runtime reports home

import onnxruntime

Session: TypeAlias = onnxruntime.InferenceSession
ONLY_FATAL = 4  # the runtime's log level; its errors also arrive as exceptions


def open_session(model: bytes, name: Path | str) -> Session:
    """Load a network to run on one core; `name` is for the error."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = ONLY_FATAL
    try:
        return Session(model, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the runtime's exceptions share no narrower base
        raise VeinlockError(
            f"{name} is damaged or is not an ONNX model; export or install it again"
        ) from error


def read_model(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise VeinlockError(
            f"cannot read the model {path}: {error.strerror}; check the path or reinstall"
        ) from None
