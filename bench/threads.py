"""Whole fits on one thread and on two, and two processes that each ask for both cores."""

import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from common import in_turn, print_table
from contenders import WORKLOADS

import saltus


def fit(name: str, threads: int) -> None:
    warnings.simplefilter("ignore")
    workload = WORKLOADS[name]
    epochs = min(max(int(4e10 / workload.operations / workload.rows), 4), 300)
    options = {"activation": workload.activation, "batch_size": workload.batch, "epochs": epochs}
    saltus.Classifier(
        recipe="plain", layers=workload.widths[1:-1], validation=0, n_jobs=threads, **options
    ).fit(*workload.examples())


def main() -> None:
    table: list[list[object]] = [["Workload", "Two threads", "Two fits at once"]]
    with ProcessPoolExecutor(2) as pool:

        def run(name: str, *threads: int) -> None:
            list(pool.map(partial(fit, name), threads))

        list(pool.map(time.sleep, [0.1, 0.1]))
        for name in WORKLOADS:
            times = in_turn(
                {counts: partial(run, name, *counts) for counts in [(1,), (2,), (2, 2)]}
            )
            table.append([name, *(f"{times[key] / times[1,]:.2f}" for key in [(2,), (2, 2)])])
    print("Time over that of one fit on one thread.\n")
    print_table(table)
