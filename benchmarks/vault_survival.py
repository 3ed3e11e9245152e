"""Kill the vault's writer at every write and at random, fail every write, and damage its files at random.

    python -m benchmarks.vault_survival [--kills 500] [--damages 1000] [--seed 0]

It needs strace. It stops at the first mixed vault, wrong person, traceback or fresh start.
"""

import argparse
import tempfile
from pathlib import Path

from tests.vault import damage, interruptions

PEOPLE = 10
FAULTS = ("signal=KILL", "error=ENOSPC", "error=EIO")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--damages", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for change in interruptions.CHANGES:
        results = interruptions.run(change, PEOPLE, options.kills // len(interruptions.CHANGES), FAULTS)
        assert not results.pop("unsynced")
        for fault, outcomes in results.items():
            print(f"{change:8} {fault:13} {outcomes['old']:4} wholly old {outcomes['new']:4} wholly new")
    with tempfile.TemporaryDirectory() as folder:
        for (target, outcome), times in sorted(
            damage.run(Path(folder), options.damages, options.seed).items()
        ):
            print(f"{target:12} {outcome:9} {times:4}")


if __name__ == "__main__":
    main()
