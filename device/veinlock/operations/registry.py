"""The operations that a session may call: plain functions whose first parameter is the `Site`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from veinlock.errors import VeinlockError

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    function: Callable[..., Any]
    uses_vault: bool  # if not, it runs beside the vault's worker and may take long


_OPERATIONS: dict[str, Operation] = {}


def operation(uses_vault: bool = True) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        _OPERATIONS[name_of(function)] = Operation(function, uses_vault)
        return function

    return register


def name_of(function: Callable[..., Any]) -> str:
    return f"{function.__module__}.{function.__name__}"


def look_up(name: str) -> Operation:
    if name not in _OPERATIONS:
        raise VeinlockError(f"the running daemon does not know {name}; restart it so that the versions agree")
    return _OPERATIONS[name]
