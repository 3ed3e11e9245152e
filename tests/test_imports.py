"""Imports run export -> train -> device, and only training and export need PyTorch."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


def _imported_by(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                yield node.module.split(".")[0]


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [
        ("device", {"torch", "onnx", "matplotlib", "veinlock_train", "veinlock_export"}),
        ("train", {"veinlock_export"}),
    ],
)
def test_no_package_imports_one_further_up(folder, forbidden):
    imported = set(_imported_by(folder))
    assert "veinlock" in imported
    assert not imported & forbidden


def test_evaluation_loads_no_torch():
    code = (
        "import sys, veinlock_train.cli, veinlock_train.evaluation.report; sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
