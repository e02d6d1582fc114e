"""Training rates of Saltus and its peers, each in a process of its own on the same rows."""

import itertools
import os
import subprocess
import sys
import tempfile
from typing import Any, NamedTuple

import numpy as np
from common import CORES, ROOT, installed

ENGINE = ROOT / "build" / "saltus_bench"
MLPACK = os.environ.get("MLPACK_PREFIX", sys.prefix)
PATIENCE = 5  # seconds, for a C++ peer: the fastest contender needs under one
NATIVE = {
    "mlpack": f"-fopenmp -I{MLPACK}/include -L{MLPACK}/lib -Wl,-rpath,{MLPACK}/lib -larmadillo",
    "fann": "-lfloatfann",
}


class Workload(NamedTuple):
    shape: str
    activation: str
    batch: int
    rows: int  # in an epoch

    @property
    def widths(self) -> list[int]:
        return list(map(int, self.shape.split("-")))

    @property
    def operations(self) -> int:
        """Of one row in training."""
        products = [a * b for a, b in itertools.pairwise(self.widths)]
        return 6 * sum(products) - 2 * products[0]

    def examples(self) -> tuple[Any, Any]:
        random, widths = np.random.default_rng(0), self.widths
        inputs = random.standard_normal((self.rows, widths[0]), np.float32)
        labels = (inputs @ random.normal(size=(widths[0], widths[-1]))).argmax(1)
        labels[: widths[-1]] = range(widths[-1])  # so that every class is there
        return inputs, labels


WORKLOADS = {
    "tiny": Workload("8-6-2", "sigmoid", 14, 14_000),
    "default": Workload("20-100-2", "relu", 200, 100_000),
    "narrow": Workload("32-64-64-4", "relu", 32, 16_000),
    "tanh": Workload("32-128-128-4", "tanh", 128, 32_000),
    "deep": Workload("54-256-256-256-7", "relu", 256, 12_800),
    "wide": Workload("784-512-512-10", "relu", 256, 5_120),
}


def rate(command: list[object], threads: int, timeout: float | None = None) -> float:
    """Runs a command on so many cores, and reads the figure that it prints."""
    cores = sorted(os.sched_getaffinity(0))[:threads]
    words = ["taskset", "-c", ",".join(map(str, cores)), *map(str, command)]
    try:
        return float(subprocess.check_output(words, timeout=timeout))
    except subprocess.TimeoutExpired:
        print(f"gave up on {' '.join(words[3:-3])}", file=sys.stderr)
        return 0


def peak() -> float:
    """Operations a second, on all the cores."""
    return rate([ENGINE, "peak", CORES], CORES)


def in_python(name: str) -> list[object]:
    return [sys.executable, ROOT / "bench" / "peers.py", name]


def peer_commands(*left_out: str) -> dict[str, list[object]]:
    """Of those that are installed. The C++ ones are built for this very processor."""
    commands = {name: in_python(name) for name in installed(["sklearn", "torch", "jax"])}
    for name, flags in NATIVE.items():
        program, source = ROOT / "build" / name, ROOT / "bench" / "native" / f"{name}.cc"
        compiler = ["c++", "-std=c++17", "-O3", "-march=native", "-DNDEBUG", source, "-o", program]
        is_built = program.exists() and program.stat().st_mtime > source.stat().st_mtime
        if (
            is_built
            or subprocess.run([*compiler, *flags.split()], capture_output=True).returncode == 0
        ):
            commands[name] = [program]
        else:
            print(f"skipping {name}: its headers or library are not here", file=sys.stderr)
    return {name: command for name, command in commands.items() if name not in left_out}


def best_rates(
    workload: Workload, commands: dict[str, list[object]], rounds: int
) -> dict[str, float]:
    """Rows a second of each contender in turn, at its best thread count.

    One whose name ends in "bf16" multiplies in that precision.
    """
    best = dict.fromkeys(commands, 0.0)
    with tempfile.NamedTemporaryFile() as file:
        inputs, labels = workload.examples()
        np.concatenate([inputs.ravel(), labels]).astype(np.float32).tofile(file.name)
        for _, threads, name in itertools.product(range(rounds), {1, CORES}, commands):
            if name != "fann" or threads == 1:  # it has no threads
                device = "bf16" if name.endswith("bf16") else "cpu"
                command = [*commands[name], *workload, threads, device, 1, file.name]
                best[name] = max(
                    best[name], rate(command, threads, PATIENCE if name in NATIVE else None)
                )
    return best
