"""Training on an NVIDIA GPU, beside PyTorch, JAX and Saltus's own CPU engine."""

import os
import sys
from functools import partial

import gpu_peers
from common import CORES, installed, print_table, seconds
from contenders import ENGINE, WORKLOADS, rate

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # leaves memory for the others

PEERS = {
    "torch": {"PyTorch": gpu_peers.torch_epoch},
    "jax": {
        "JAX": partial(gpu_peers.jax_epoch, unroll=1, precision="highest"),
        "JAX, unrolled": partial(gpu_peers.jax_epoch, unroll=10, precision="highest"),
        "JAX, 3 × TF32": partial(gpu_peers.jax_epoch, unroll=10, precision="TF32_TF32_F32_X3"),
    },
}


def own_rate(name: str, device: str, networks: int, threads: int = CORES) -> float:
    return rate([ENGINE, *WORKLOADS[name], threads, device, networks], threads)


def beside_peers() -> None:
    peers = {name: build for module in installed(PEERS) for name, build in PEERS[module].items()}
    table: list[list[object]] = [["Workload", "Networks", *peers, "Saltus", "Ratio"]]
    for name in ["narrow", "deep"]:
        workload = WORKLOADS[name]
        batch, rows = workload.batch, workload.rows
        for networks in [1, 64]:
            times = []
            for build in peers.values():
                epoch = build(*workload.examples(), workload.widths, batch, networks)
                times.append(min(seconds(epoch) for _ in range(6)) * batch / rows)
            own = batch * networks / own_rate(name, "cuda", networks)
            figures = [f"{time * 1e6:.1f}" for time in [*times, own]]
            table.append([name, networks, *figures, f"{min(times, default=own) / own:.2f}"])
            print(*table[-1], file=sys.stderr)  # as compiling the peers takes minutes
    print("Microseconds a step.\n")
    print_table(table)


def beside_cpu() -> None:
    counts = [1, 6, 64]
    table: list[list[object]] = [["Workload", *(f"{count} at once" for count in counts)]]
    for name in WORKLOADS:
        ratios = [own_rate(name, "cuda", count) / own_rate(name, "cpu", count) for count in counts]
        table.append([name, *(f"{ratio:.2f}" for ratio in ratios)])
    print(f"The GPU's speed over that of {CORES} cores.\n")
    print_table(table)


def main(*parts: str) -> None:
    for part in parts or ["peers", "cpu"]:
        {"peers": beside_peers, "cpu": beside_cpu}[part]()
