"""How many threads a call may use. The library itself keeps within affinity and quotas."""

import os
import threading
import weakref

from joblib.parallel import get_active_backend

from saltus import _core

ALL = 0
_LOCKS: weakref.WeakKeyDictionary[object, threading.Lock] = weakref.WeakKeyDictionary()


def lock_of(estimator: object) -> threading.Lock:
    """For updates from several threads. It is kept apart, so that the estimator still pickles."""
    return _LOCKS.setdefault(estimator, threading.Lock())


def thread_count(n_jobs: int | None = None) -> int:
    if n_jobs == 0:
        raise ValueError("`n_jobs` must not be 0. Leave it as None to use the cores allowed.")
    if n_jobs is not None:
        return n_jobs if n_jobs > 0 else max(1, _core.allowed_cores() + 1 + n_jobs)
    # This variable is how joblib and Dask tell a worker process its share of the cores.
    share = os.environ.get("OMP_NUM_THREADS", "")
    if share.isdigit():
        return int(share)
    return 1 if get_active_backend()[0].nesting_level else ALL
