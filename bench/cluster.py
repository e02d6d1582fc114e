"""A search on a local Dask cluster, and what its parts cost."""

import time
import warnings
from functools import partial

import joblib
import numpy as np
from common import in_turn, print_table, seconds
from contenders import Workload
from distributed import Client, LocalCluster

import saltus
from saltus import _base, _core


def cluster_of(workers: int) -> LocalCluster:
    return LocalCluster(
        n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    )


def scaling() -> None:
    search = partial(saltus.Classifier, recipe="best", trials=12)
    rows = Workload("20-3", "", 0, 4000).examples()
    times = in_turn(
        {f"Its own threads: {n}": partial(search(n_jobs=n).fit, *rows) for n in [1, 2]}, 1
    )
    for workers in [1, 2]:
        with cluster_of(workers) as cluster, Client(cluster) as client:
            client.run(lambda: __import__("saltus").__name__)
            with joblib.parallel_config(backend="dask"):
                times[f"Dask workers: {workers}"] = seconds(partial(search().fit, *rows))
    print_table(
        [["12 trials on 4,000 rows", "Seconds"], *([k, f"{t:.1f}"] for k, t in times.items())]
    )


def costs(count: int, client: Client) -> list[object]:
    """Takes the place of the back end for one round, and times each part of a fit."""
    figures: list[object] = [f"{count:,}"]

    def dispatch(work: _core.FitQueue) -> None:
        if len(figures) > 1:
            return
        start, rows, fit = time.perf_counter(), np.frombuffer(work.rows(), np.uint8), work.next()
        first, second = client.nthreads()
        held = client.submit(lambda rows: rows, rows, workers=first, pure=False)
        client.submit(len, held, workers=first, pure=False).result()
        sending = time.perf_counter() - start
        copying = seconds(client.submit(len, held, workers=second, pure=False).result)
        start, fitted = time.perf_counter(), _core.run_fit(rows, fit)
        fitting = time.perf_counter() - start
        work.deliver(fitted)
        figures.extend([f"{rows.nbytes / 1e6:.1f}", f"{sending:.2f}", f"{copying:.2f}"])
        figures.extend([f"{fitting:.2f}", f"{len(fitted) / 1e6:.2f}"])

    _base.Dispatch.if_chosen = lambda: dispatch
    model = saltus.Classifier(recipe="best", trials=1)
    model.fit(*Workload("20-3", "", 0, count).examples(), callback=lambda _: False)
    return figures


def main() -> None:
    warnings.simplefilter("ignore")
    scaling()
    header = [
        "Rows",
        "Table, MB",
        "To one worker, s",
        "To the next, s",
        "A fit, s",
        "Its result, MB",
    ]
    with cluster_of(2) as cluster, Client(cluster) as client:
        print_table([header, *(costs(count, client) for count in [10_000, 100_000, 1_000_000])])
