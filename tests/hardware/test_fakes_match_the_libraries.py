"""Needs the real libraries' sources: pip install --no-deps picamera2 rpi-lgpio"""

import ast
import importlib.metadata
import sys
from unittest.mock import MagicMock, call

import pytest
from tests.hardware.fake_pi import FAKES

from veinlock.hardware.gpio import GpioPins
from veinlock.hardware.pins import Output, PinError, Switch


def real_source(distribution, path):
    try:
        return importlib.metadata.distribution(distribution).locate_file(path)
    except importlib.metadata.PackageNotFoundError:
        pytest.skip(f"{distribution} is not installed")


def interface(path, scope):
    """Each public function's parameters, and each integer constant's value."""
    body = ast.parse(path.read_text()).body
    if scope:
        body = next(node.body for node in body if getattr(node, "name", None) == scope)
    found = {}
    for node in body:
        if isinstance(node, ast.FunctionDef) and node.name.startswith("__") == node.name.startswith("_"):
            found[node.name] = [parameter.arg for parameter in node.args.args]
        elif isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant):
            found[ast.unparse(node.targets[0])] = [node.value.value]
    return found


@pytest.mark.parametrize(
    ("fake", "distribution", "real", "scope"),
    [
        ("picamera2.py", "picamera2", "picamera2/picamera2.py", "Picamera2"),
        ("picamera2.py", "picamera2", "picamera2/request.py", "CompletedRequest"),
        ("RPi/GPIO.py", "rpi-lgpio", "RPi/GPIO/__init__.py", None),
    ],
)
def test_a_fake_accepts_nothing_that_the_library_would_not(fake, distribution, real, scope):
    library = interface(real_source(distribution, real), scope)
    for name, parameters in interface(FAKES / fake, scope).items():
        assert [parameter for parameter in library[name] if parameter in parameters] == parameters, name


@pytest.fixture
def lgpio(monkeypatch):
    """The real rpi-lgpio over a stand-in for the kernel's GPIO chip."""
    real_source("rpi-lgpio", "RPi")
    chip = MagicMock(error=type("error", (Exception,), {}))
    for function in ("gpiochip_open", "gpio_claim_output", "gpio_claim_input", "gpio_write", "gpio_read"):
        getattr(chip, function).return_value = 0
    chip.gpio_get_mode.return_value = 0x200
    monkeypatch.setenv("RPI_LGPIO_REVISION", "d04170")
    monkeypatch.setenv("RPI_LGPIO_CHIP", "0")
    monkeypatch.setitem(sys.modules, "lgpio", chip)
    yield chip
    del sys.modules["RPi.GPIO"], sys.modules["RPi"]


@pytest.mark.parametrize("active_high", [True, False])
def test_the_real_library_claims_the_relay_at_its_idle_level(lgpio, active_high):
    relay = Output(GpioPins(), 17, active_high)
    assert lgpio.gpio_claim_output.mock_calls == [call(0, 17, not active_high, lgpio.SET_PULL_NONE)]
    relay.set(True)
    assert lgpio.gpio_write.mock_calls == [call(0, 17, active_high)]


def test_the_real_library_reads_a_grounded_switch_as_closed(lgpio):
    assert Switch(GpioPins(), 5).closed()
    assert lgpio.gpio_claim_input.mock_calls == [call(0, 5, lgpio.SET_PULL_UP)]


def test_a_busy_pin_is_named(lgpio):
    lgpio.gpio_claim_output.side_effect = lgpio.error("GPIO busy")
    with pytest.raises(PinError, match="GPIO 17: GPIO busy"):
        Output(GpioPins(), 17)
