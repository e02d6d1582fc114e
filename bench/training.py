"""Rows a second in training: float32, Adam, softmax cross-entropy, shuffled rows."""

import itertools
import os
import subprocess
import sys
import tempfile
from statistics import geometric_mean

import numpy as np
from common import CORES, ROOT, installed, print_table

ENGINE = ROOT / "build" / "saltus_bench"
ROUNDS = 2
# name: widths, activation, batch, rows in an epoch
WORKLOADS = {
    "tiny": ("8-6-2", "sigmoid", 14, 14_000),
    "default": ("20-100-2", "relu", 200, 100_000),
    "narrow": ("32-64-64-4", "relu", 32, 16_000),
    "tanh": ("32-128-128-4", "tanh", 128, 32_000),
    "deep": ("54-256-256-256-7", "relu", 256, 12_800),
    "wide": ("784-512-512-10", "relu", 256, 5_120),
}


def rate(command: list[object], threads: int) -> float:
    """Runs a command on so many cores, and reads the figure that it prints."""
    cores = sorted(os.sched_getaffinity(0))[:threads]
    words = list(map(str, command))
    return float(subprocess.check_output(words, preexec_fn=lambda: os.sched_setaffinity(0, cores)))


def operations_per_row(widths: list[int]) -> int:
    return 6 * sum(a * b for a, b in itertools.pairwise(widths)) - 2 * widths[0] * widths[1]


def best_rates(workload: tuple[str, str, int, int], peers: list[str]) -> dict[str, float]:
    """Each contender in turn, several times, at its best thread count."""
    widths, rows = list(map(int, workload[0].split("-"))), workload[3]
    random = np.random.default_rng(0)
    inputs = random.normal(size=(rows, widths[0]))
    labels = (inputs @ random.normal(size=(widths[0], widths[-1]))).argmax(1)
    commands = {peer: [sys.executable, ROOT / "bench" / "peers.py", peer] for peer in peers}
    best = dict.fromkeys([*peers, "Saltus"], 0.0)
    with tempfile.NamedTemporaryFile() as file:
        np.concatenate([inputs.ravel(), labels]).astype(np.float32).tofile(file.name)
        for _, threads, name in itertools.product(range(ROUNDS), {1, CORES}, best):
            command = [*commands.get(name, [ENGINE]), *workload, threads, file.name]
            best[name] = max(best[name], rate(command, threads))
    return best


def main() -> None:
    peers = installed(["sklearn", "torch", "jax"])
    peak = rate([ENGINE, "peak", CORES], CORES)
    table: list[list[object]] = [["Workload", *peers, "Saltus", "Ratio", "Of peak"]]
    ratios = []
    for name, workload in WORKLOADS.items():
        rates = best_rates(workload, peers)
        ratios.append(rates["Saltus"] / max((rates[peer] for peer in peers), default=np.nan))
        share = rates["Saltus"] * operations_per_row(list(map(int, workload[0].split("-")))) / peak
        figures = [f"{value / 1000:,.0f}" for value in rates.values()]
        table.append([name, *figures, f"{ratios[-1]:.2f}", f"{share:.0%}"])
    print(
        f"Training, thousands of rows a second. Peak on {CORES} cores: {peak / 1e9:.0f} GFLOP/s.\n"
    )
    print_table(table)
    print(f"Saltus over the fastest peer, geometric mean: {geometric_mean(ratios):.2f}\n")
