"""Mutation-test the path from scores to relay: break it in one small way at a time; a test must notice.

    python benchmarks/mutation.py [FILE_NAME...]

Exits with 1 if a mutant survives that harmless_mutants.toml does not explain. No file on disk is changed.
"""

import ast
import copy
import os
import signal
import sys
import tomllib
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType

import cv2  # noqa: F401  (loaded once here, rather than in every child)
import hypothesis  # noqa: F401
import pydantic.main  # noqa: F401
import pytest

REPOSITORY = Path(__file__).resolve().parents[1]
TESTS_OF = {
    "recognition/gallery.py": ["recognition/test_rules.py"],
    "recognition/skin.py": ["recognition/test_rules.py"],
    "recognition/enrolment.py": ["recognition/test_rules.py"],
    "service/roster.py": ["service/test_roster.py"],
    "door/judge.py": ["door/test_door.py", "door/test_enrolment.py"],
    "door/attempt.py": ["door/test_door.py"],
    "door/lockout.py": ["door/test_lockout.py", "door/test_door.py"],
    "door/access.py": ["door/test_access.py"],
    "door/door.py": ["door/test_door.py", "door/test_enrolment.py", "door/test_contact.py"],
    "door/enrolment.py": ["door/test_enrolment.py"],
    "door/switches.py": ["door/test_enrolment.py", "door/test_contact.py"],
    "door/relay.py": ["door/test_relay.py"],
    "hardware/wiring.py": ["hardware/test_wiring.py"],
    "hardware/pins.py": ["hardware/test_wiring.py"],
}
PATIENCE_SECONDS = 5  # for a test that waits on a thread
HANG_SECONDS = 120  # for all of a mutant's tests, which take under a second on an idle machine
SWAPS = {
    **{
        ast.Lt: [ast.LtE, ast.GtE],
        ast.LtE: [ast.Lt, ast.Gt],
        ast.Gt: [ast.GtE, ast.LtE],
        ast.GtE: [ast.Gt, ast.Lt],
    },
    **{ast.Eq: [ast.NotEq], ast.NotEq: [ast.Eq], ast.Is: [ast.IsNot], ast.IsNot: [ast.Is]},
    **{ast.In: [ast.NotIn], ast.NotIn: [ast.In], ast.Add: [ast.Sub], ast.Sub: [ast.Add], ast.Mult: [ast.Add]},
}


def variants(node: ast.AST) -> Iterator[ast.AST]:
    """The small mistakes that could be made in this one node."""
    match node:
        case ast.Compare(left, [operator], others):
            yield from (ast.Compare(left, [other()], others) for other in SWAPS[type(operator)])
        case ast.BinOp(left, operator, right):
            yield from (ast.BinOp(left, other(), right) for other in SWAPS.get(type(operator), []))
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(ast.Or() if isinstance(operator, ast.And) else ast.And(), values)
            for dropped in values:
                kept = [value for value in values if value is not dropped]
                yield kept[0] if len(kept) == 1 else ast.BoolOp(operator, kept)
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.Constant(bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.If(test, body, otherwise) | ast.IfExp(test, body, otherwise):
            for always in (True, False):  # the test is still evaluated, since it may have an effect
                forced = ast.Subscript(
                    ast.Tuple([test, ast.Constant(always)], ast.Load()), ast.Constant(1), ast.Load()
                )
                yield type(node)(forced, body, otherwise)
        case ast.Expr(ast.Call()) | ast.Assign() | ast.AugAssign() | ast.Return():
            yield ast.Pass()


def mutable_nodes(node: ast.AST, scope: str = "") -> Iterator[tuple[str, ast.AST]]:
    """Every node and its function, less those that only work the light, the buzzer or the log."""
    for child in ast.iter_child_nodes(node):
        line = ast.unparse(child).partition("\n")[0].replace("self._", "self.")
        if line.startswith(("self.signaller.", "self.report(", "report(", "if TYPE_CHECKING", "dataclass(")):
            continue
        yield scope, child
        yield from mutable_nodes(child, child.name if isinstance(child, ast.FunctionDef) else scope)


def mutants(path: Path) -> Iterator[tuple[str, ast.Module]]:
    tree, seen = ast.parse(path.read_text()), []
    for scope, node in mutable_nodes(tree):
        if isinstance(node, ast.stmt) or not seen:
            statement = ast.unparse(node).partition("\n")[0]
        for variant in variants(node):
            before, after = (ast.unparse(part).partition("\n")[0] for part in (node, variant))
            if isinstance(node, ast.If | ast.IfExp):
                before, after = f"if {ast.unparse(node.test)}", f"if {after.partition(')[1]')[0].split()[-1]}"
            elif isinstance(node, ast.Constant):
                before = f"{before} in {statement}"
            seen.append(name := f"{path.name} {scope}: {before} -> {after}")
            repeat = f" #{seen.count(name)}" if seen.count(name) > 1 else ""
            yield name + repeat, ast.fix_missing_locations(copy.deepcopy(tree, {id(node): variant}))


def tests_pass(path: Path, tree: ast.Module, tests: list[str]) -> bool:
    """Run the tests in a child process that imports `tree` in place of the file."""
    if child := os.fork():
        return os.waitpid(child, 0)[1] == 0
    signal.alarm(HANG_SECONDS)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    original = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
        return compile(tree, path, "exec") if Path(loader.path).resolve() == path else original(loader, name)

    SourceFileLoader.get_code = get_code
    try:
        from tests.waiting import wait_until

        wait_until.__defaults__ = (PATIENCE_SECONDS,)
        files = [str(REPOSITORY / "tests" / test) for test in tests]
        os._exit(pytest.main(["-x", "--tb=no", "--noconftest", "-p", "no:cacheprovider", *files]))
    finally:
        os._exit(1)


def main() -> int:
    sys.path[:0] = [str(REPOSITORY), str(REPOSITORY / "device")]
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    reasons = tomllib.loads(Path(__file__).with_name("harmless_mutants.toml").read_text())
    harmless = {name for names in reasons.values() for name in names}
    killed = explained = unexplained = 0
    for file, tests in TESTS_OF.items():
        path = REPOSITORY / "device/veinlock" / file
        if sys.argv[1:] and not file.endswith(tuple(sys.argv[1:])):
            continue
        if not tests_pass(path, ast.parse(path.read_text()), tests):
            sys.exit(f"the tests of {file} fail without any mutation")
        for name, tree in mutants(path):
            if not tests_pass(path, tree, tests):
                killed += 1
            elif name in harmless:
                explained += 1
            else:
                unexplained += 1
                print(f"SURVIVED {name}", flush=True)
    print(f"Mutants: {killed} killed, {explained} harmless, {unexplained} unexplained")
    return int(unexplained > 0)


if __name__ == "__main__":
    sys.exit(main())
