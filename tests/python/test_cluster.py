import os
import pickle
import signal

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster

import saltus

SEARCH = {"recipe": "best", "trials": 12, "members": 3, "epochs": 6}


@pytest.fixture(scope="module")
def rows():
    X = np.random.default_rng(0).normal(size=(1500, 5))
    return X, (X[:, 0] * X[:, 1] > 0) + (X[:, 2] > 1) * 1


def model_bytes(rows, **more):
    return pickle.dumps(saltus.Classifier(**SEARCH).fit(*rows, **more)._model)


@pytest.fixture(scope="module")
def local(rows):
    return model_bytes(rows)


@pytest.mark.parametrize("backend", ["threading", "loky", "multiprocessing"])
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_any_back_end_gives_the_same_model(rows, local, backend):
    with joblib.parallel_config(backend=backend, n_jobs=2):
        assert model_bytes(rows) == local


def test_a_callback_ends_or_breaks_a_search(rows):
    for backend in ["loky", "threading"]:  # the first is the default, and so the library's threads
        with joblib.parallel_config(backend=backend):
            model = saltus.Classifier(**SEARCH).fit(*rows, callback=lambda done: done["epoch"] < 9)
            assert model.summary_["ending"] == "callback"
            with pytest.raises(ZeroDivisionError):
                model.fit(*rows, callback=lambda done: 1 / 0)


def test_a_search_is_an_ordinary_model(rows, tmp_path):
    model = saltus.Classifier(**SEARCH).fit(*rows)
    winners = model.summary_["search"]["winners"]
    assert model.hidden(rows[0]).shape[1] == 3 * sum(winner["layers"][-1] for winner in winners)
    model.save(tmp_path / "m")
    loaded = saltus.load(tmp_path / "m")
    assert (loaded.recipe, loaded.trials, loaded.layers) == ("best", 12, None)
    np.testing.assert_array_equal(loaded.predict_proba(rows[0]), model.predict_proba(rows[0]))
    assert loaded.partial_fit(*rows).score(*rows) >= model.score(*rows) - 0.01


@pytest.mark.slow
@pytest.mark.parametrize("kills", [False, True])
def test_a_dask_cluster_gives_the_same_model(rows, local, kills):
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        pids = client.run(os.getpid)

        def kill_the_first_holder_of_the_rows(done):
            if kills and done["epoch"] == 4:
                logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
                os.kill(pids[min(pids, key=lambda worker: len(logs[worker]))], signal.SIGKILL)

        with joblib.parallel_config(backend="dask"):
            assert model_bytes(rows, callback=kill_the_first_holder_of_the_rows) == local
        if kills:
            assert set(client.run(os.getpid).values()) != set(pids.values())
            return
        work = client.run(
            lambda dask_worker: (
                dask_worker.state.executed_count,
                len(dask_worker.transfer_incoming_log),
            )
        )
        assert min(fits for fits, _ in work.values()) > 3
        assert sum(fetches for _, fetches in work.values()) == 1  # the rows, from one to the other
