"""Rows a second in training: float32, Adam, softmax cross-entropy, shuffled rows."""

from statistics import geometric_mean

import numpy as np
from common import CORES, ROOT, installed, print_table
from contenders import ENGINE, WORKLOADS, best_rates, in_python, peak, peer_commands

NAMES = {"sklearn": "scikit-learn", "torch": "PyTorch", "jax": "JAX", "fann": "FANN"}


def draw(results: dict[str, dict[str, float]], peers: list[str]) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(8, 3.2), layout="constrained")
    colours = dict(zip(peers, pyplot.cm.Pastel2.colors, strict=False), saltus="#3b7ddd")
    for place, (name, colour) in enumerate(colours.items()):
        ratios = [rates[name] / max(rates[peer] for peer in peers) for rates in results.values()]
        lefts = np.arange(len(results)) + (place - len(peers) / 2) / (len(peers) + 2)
        label = {**NAMES, "saltus": "Saltus"}.get(name, name)
        bars = axes.bar(lefts, ratios, 0.9 / (len(peers) + 2), label=label, color=colour)
    axes.bar_label(bars, fmt="%.1f×")
    axes.set_xticks(range(len(results)), [WORKLOADS[name].shape for name in results], fontsize=9)
    axes.set(xlabel="The network's widths", ylabel="Training speed; fastest peer = 1")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, ncols=3)
    figure.savefig(ROOT / "build" / "speed.png", dpi=110)
    print("The chart is build/speed.png.\n")


def main(*names: str) -> None:
    peers, most = peer_commands(), peak()
    commands = {**peers, "saltus": in_python("saltus"), "engine": [ENGINE]}
    results = {name: best_rates(WORKLOADS[name], commands, 2) for name in names or WORKLOADS}
    table: list[list[object]] = [["Workload", *commands, "Ratio", "Of peak"]]
    ratios = []
    for name, rates in results.items():
        ratios.append(rates["saltus"] / max((rates[peer] for peer in peers), default=np.nan))
        share = rates["saltus"] * WORKLOADS[name].operations / most
        figures = [f"{value / 1000:,.0f}" for value in rates.values()]
        table.append([name, *figures, f"{ratios[-1]:.2f}", f"{share:.0%}"])
    print(f"Thousands of rows a second. Peak on {CORES} cores: {most / 1e9:.0f} GFLOP/s.\n")
    print_table(table)
    print(f"A whole fit over the fastest peer, geometric mean: {geometric_mean(ratios):.2f}\n")
    if peers and installed(["matplotlib"]):
        draw(results, list(peers))
