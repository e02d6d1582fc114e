"""Runs a search's fits on the active joblib back end. The library plans and combines them."""

import warnings
from typing import Any

import numpy as np
from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from saltus import _core


def _run(rows: Any, fit: bytes) -> bytes:
    # A future arrives as it is if the cluster has just shrunk to one thread.
    return _core.run_fit(rows if isinstance(rows, np.ndarray) else rows.result(), fit)


def _held(rows: Any) -> Any:
    return rows


class Dispatch:
    """Called with each queue of fits in one search."""

    def __init__(self, backend: Any, n_jobs: int) -> None:
        self._backend, self._n_jobs = backend, n_jobs
        self._rows: Any = None
        self._future: Any = None

    @classmethod
    def if_chosen(cls) -> "Dispatch | None":
        """None if the user has chosen no back end, so that the library's threads do the work."""
        backend, n_jobs = get_active_backend()
        is_default = isinstance(backend, LokyBackend) and n_jobs in (None, 1)
        is_in_worker = backend.nesting_level and getattr(backend, "uses_threads", False)
        return None if is_default or is_in_worker else cls(backend, n_jobs or -1)

    def __call__(self, work: _core.FitQueue) -> None:
        if self._rows is None:
            self._rows = np.frombuffer(work.rows(), np.uint8)
        rows = self._shared()
        streams = self._backend.supports_return_generator
        parallel = Parallel(
            self._n_jobs,
            batch_size=1,
            pre_dispatch="1.5 * n_jobs",
            return_as="generator_unordered" if streams else "list",
        )
        for fitted in parallel(delayed(_run)(rows, fit) for fit in iter(work.next, None)):
            work.deliver(fitted)

    def _shared(self) -> Any:
        """Local processes map an array from one file. Dask's workers each fetch a future once."""
        client = getattr(self._backend, "client", None)
        if client is None or effective_n_jobs(self._n_jobs) == 1:  # joblib then works right here
            return self._rows
        if self._future is None:
            # Unlike scattered data, a task's result comes back if the worker that holds it dies.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._future = client.submit(_held, self._rows, pure=False)
        return self._future
