import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

import saltus


@pytest.fixture
def homes(cli):
    """A table and its target, if there is a GPU to train on."""
    words = [cli.examples / "homes.csv", "--target", "price"]
    probe = [cli.path, "train", *words, "--epochs", "0", "--device", "cuda"]
    message = subprocess.run(probe, capture_output=True, text=True).stderr
    if "none was found" in message or "built without CUDA" in message:
        pytest.skip(message)
    return words


def test_an_absent_gpu_is_a_clear_error(cli, write, x):
    cli.train(write(x=x, y=x), "--epochs", 1)
    hidden = {**os.environ, "CUDA_VISIBLE_DEVICES": ""}
    for command in ["train t.csv --target y", "cv t.csv --target y", "predict m.saltus t.csv"]:
        assert "Use --device cpu" in cli.error(*command.split(), "--device", "cuda", env=hidden)
    assert not Path("t.saltus").exists()


@pytest.mark.parametrize("recipe", ["plain", "standard"])
def test_models_are_as_good_from_either_device_and_predict_on_the_other(cli, homes, recipe):
    scores, new = [], cli.examples / "homes_new.csv"
    for device in ["cpu", "cuda"]:
        scores.append(cli.train(*homes, "--device", device, recipe=recipe)["validation"]["rmse"])
        assert cli.numbers(new, "--device", "cuda") == pytest.approx(cli.numbers(new), rel=1e-5)
    assert scores[1] == pytest.approx(scores[0], rel=0.05)


def test_a_seed_repeats_and_a_checkpoint_resumes(cli, homes):
    words = [*homes, "--device", "cuda", "--schedule", "constant", "--epochs"]
    cli.train(*words, 6, "--threads", 1, recipe="standard")
    whole = Path("m.saltus").read_bytes()
    cli.train(*words, 3, "--checkpoint", "half", recipe="standard")
    cli.train(*words, 6, "--resume", "half", recipe="standard")
    assert Path("m.saltus").read_bytes() == whole


def test_cv_and_compare_agree_with_the_cpu(cli, homes):
    cpu, gpu = (cli.json("cv", *homes, "--device", device) for device in ["cpu", "cuda"])
    assert gpu["rmse"] == pytest.approx(cpu["rmse"], rel=0.03)
    cpu, gpu = (cli.json("compare", *homes, "--device", device) for device in ["cpu", "cuda"])
    losses = [{row["activation"]: row["loss"] for row in run["results"]} for run in (cpu, gpu)]
    assert losses[1] == pytest.approx(losses[0], rel=0.1)


@pytest.mark.usefixtures("homes")
def test_python_fits_and_predicts_on_the_gpu(rng):
    X = rng.normal(size=(40_000, 4))
    y = X[:, :3].argmax(1)
    model = saltus.Classifier(recipe="fast", device="cuda").fit(X, y).partial_fit(X, y)
    on_gpu = model.predict_proba(X)
    assert model.score(X, y) > 0.97
    np.testing.assert_allclose(model.set_params(device="cpu").predict_proba(X), on_gpu, atol=1e-4)
