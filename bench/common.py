"""What the benchmarks share."""

import importlib.util
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

Key = TypeVar("Key")
ROOT = Path(__file__).parent.parent
SALTUS = ROOT / "build" / "saltus"
CALLS = ROOT / "build" / "saltus_calls"
CORES = len(os.sched_getaffinity(0))


def installed(modules: Iterable[str]) -> list[str]:
    """The peers that are here; the others are named and skipped."""
    found = []
    for module in modules:
        if importlib.util.find_spec(module):
            found.append(module)
        else:
            print(f"skipping {module}: it is not installed for this Python", file=sys.stderr)
    return found


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def in_turn(works: Mapping[Key, Callable[[], object]], rounds: int = 3) -> dict[Key, float]:
    """Each one's best seconds. Taking turns spreads the machine's drift over all of them."""
    turns = [{name: seconds(work) for name, work in works.items()} for _ in range(rounds)]
    return {name: min(turn[name] for turn in turns) for name in works}


def measure(*command: object) -> tuple[float, float]:
    """A whole process's seconds and peak megabytes."""
    # GNU time starts the command from a small process; a child of Python would inherit its peak.
    words = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    start = time.perf_counter()
    result = subprocess.run(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    return time.perf_counter() - start, int(result.stderr.split()[-1]) * 1024 / 1e6


def print_table(rows: list[list[object]]) -> None:
    """As Markdown, with the first row as its header."""
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)
