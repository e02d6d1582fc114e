from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

SMALL = ["--layers", "32,32"]


def test_the_default_is_an_ensemble_scored_out_of_fold(cli, write, x):
    summary = cli.json("train", write(x=x, y=np.sin(3 * x)), "--target", "y", *SMALL)
    assert (summary["options"]["recipe"], summary["validation"]["rows"]) == ("standard", 400)
    assert summary["validation"]["r2"] > 0.9
    assert (
        len({name.split(".")[0] for name in load_file("t.saltus") if name.startswith("network")})
        == summary["options"]["members"]
        > 1
    )


@pytest.mark.parametrize("rows", [14, 400])
def test_noise_is_neither_learned_nor_flattered(cli, write, rng, rows):
    def noise(name, count):
        return write(
            name, **{f"x{i}": rng.normal(size=count) for i in range(8)}, y=np.arange(count) % 2
        )

    summary = cli.train(noise("t.csv", rows), *SMALL, recipe="standard")
    assert summary["validation"]["log_loss"] > (0.65 if rows > 100 else 0.3)
    assert cli.json("evaluate", "m.saltus", noise("new.csv", 2000))["log_loss"] < 0.85


def test_calibration_brings_probabilities_to_frequencies(cli, write, rng):
    x = rng.normal(size=3000)
    write(x=x, y=(rng.random(3000) < 1 / (1 + np.exp(-2 * x))) * 1)
    hardly = ["t.csv", "--layers", "none", "--epochs", 1, "--learning-rate", 0.001]
    sure = {}
    for answer in ["no", "yes"]:
        cli.train(*hardly, "--calibrate", answer, recipe="standard")
        sure[answer] = cli.numbers(write("one.csv", x=[1]), column="p_1")[0]
    assert sure["no"] < 0.6 < sure["yes"] < 0.9


@pytest.mark.parametrize("recipe", ["fast", "standard"])
def test_many_valued_categories_are_embedded(cli, write, rng, recipe):
    shop = rng.integers(0, 300, 6000)
    summary = cli.train(
        write(shop=[f"s{i}" for i in shop], y=np.sin(shop) + 10),
        *SMALL,
        "--activation",
        "gelu",
        "--no-derive",
        recipe=recipe,
    )
    assert summary["validation"]["r2"] > 0.95
    assert load_file("m.saltus")["network0.layer0.weight"].shape == (8, 32)
    assert cli.numbers(write(shop=["unseen"]))[0] == pytest.approx(10, abs=0.7)


@pytest.mark.parametrize("rows", [20_000, 100_000])
def test_a_fast_model_of_30_columns_has_under_200_kb_of_weights(cli, write, rng, rows):
    columns = {f"x{i}": rng.normal(size=rows).round(3) for i in range(30)}
    cli.train(write(**columns, y=columns["x0"]), "--epochs", 1, "--no-derive", recipe="fast")
    tensors = load_file("m.saltus")
    own = [name for name in tensors if name.startswith(("network", "feature"))]
    assert sum(tensors[name].nbytes for name in own) < 200_000


@pytest.mark.parametrize("words", ["--validation 0", "--validation t.csv", "--split ordered"])
def test_without_folds_members_differ_by_seed(cli, write, x, words):
    summary = cli.train(write(x=x, y=abs(x)), *SMALL, *words.split(), recipe="standard")
    weights = load_file("m.saltus")
    assert not np.array_equal(weights["network0.layer0.weight"], weights["network1.layer0.weight"])
    assert (summary["validation"] or summary["training"])["r2"] > 0.98


def test_an_ensemble_resumes_exactly(cli, write, x):
    words = [write(x=x, y=(x > 0) * 1), *SMALL, "--epochs", 30]
    cli.train(*words, recipe="standard")
    whole = Path("m.saltus").read_bytes()
    assert (
        cli.train(*words, "--target-loss", 0.3, "--checkpoint", "c", recipe="standard")["epochs"]
        < 30
    )
    cli.train(*words, "--resume", "c", recipe="standard")
    assert Path("m.saltus").read_bytes() == whole


def test_cv_with_groups_or_order_does_not_leak(cli, write, rng):
    person = np.arange(400) // 10
    y = rng.normal(size=40)[person] + rng.normal(0, 0.01, 400)
    write(person=person, trait=rng.normal(size=40)[person], y=y)
    words = ["cv", "t.csv", "--target", "y", "--recipe", "fast", "--folds", 4]
    leaky = cli.json(*words)
    assert [fold["rows"] for fold in leaky["folds"]] == [100] * 4
    assert leaky["rmse"] == pytest.approx(np.mean([fold["rmse"] for fold in leaky["folds"]]))
    assert leaky["r2"] > 0.8
    assert cli.json(*words, "--group", "person")["r2"] < 0.3
    assert cli.json(*words, "--split", "ordered")["r2"] < 0.3
