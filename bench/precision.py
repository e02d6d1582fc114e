"""The training workloads in float32 and in bfloat16, beside the peers that have both."""

from statistics import geometric_mean

from common import CORES, installed, print_table
from contenders import WORKLOADS, best_rates, in_python, peak


def main(*names: str) -> None:
    learners, most = [*installed(["torch", "jax"]), "saltus"], peak()
    commands = {name + kind: in_python(name) for name in learners for kind in ("", " bf16")}
    table: list[list[object]] = [["Workload", *commands, "Ratio", "Float32, of peak"]]
    ratios = []
    for name in names or WORKLOADS:
        rates = best_rates(WORKLOADS[name], commands, 1)
        *peers, exact, short = rates.values()
        ratios.append(max(exact, short) / max(peers, default=float("nan")))
        share = exact * WORKLOADS[name].operations / most
        figures = [f"{value / 1000:,.0f}" for value in rates.values()]
        table.append([name, *figures, f"{ratios[-1]:.2f}", f"{share:.0%}"])
    print(f"Thousands of rows a second. Peak on {CORES} cores: {most / 1e9:.0f} GFLOP/s.\n")
    print_table(table)
    print(f"Each at its best precision, geometric mean: {geometric_mean(ratios):.2f}\n")
