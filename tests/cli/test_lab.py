import shlex

import numpy as np
import pytest


@pytest.fixture
def ring(write, rng):
    """t.csv: whether a point lies in a circle, beside a column of noise."""
    a, b, noise = rng.normal(size=(3, 800))
    return {"a": a, "b": b, "noise": noise, "y": (a * a + b * b < 1.4) * 1}


def kinds(result):
    return {finding["kind"] for finding in result["findings"]}


@pytest.mark.parametrize(
    ("kind", "scale", "words"),
    [
        ("dead_units", 1, "--layers 32,32 --learning-rate 3"),
        ("saturated_units", 1000, "--layers 32 --activation tanh --scaling none"),
        (
            "vanishing_gradient",
            1,
            "--layers 16,16,16,16,16,16,16,16 --activation sigmoid --optimizer sgd",
        ),
        (
            "exploding_gradient",
            1,
            "--layers 200,200,200,200,200,200,200,200 --init uniform --learning-rate 1e-9",
        ),
        ("no_better_than_constant", 1, "--layers none"),
        ("one_class_only", 1, "--layers 8 --threshold 1"),
    ],
)
def test_planted_faults_are_found(cli, write, ring, kind, scale, words):
    write(**{**ring, "a": ring["a"] * scale})
    assert kind in kinds(cli.train("t.csv", "--epochs", 10, *words.split(), recipe="plain"))
    assert kind in kinds(cli.json("inspect", "m.saltus", "t.csv"))
    assert (
        f"{kind}: "
        in cli.run(
            "train", "t.csv", "--target", "y", "--recipe", "plain", "--epochs", 10, *words.split()
        ).stdout
    )


def test_overfitting_is_found(cli, write, rng):
    def noise(name):
        return write(
            name, **{f"x{i}": rng.normal(size=100) for i in range(10)}, y=rng.integers(0, 2, 100)
        )

    cli.train(noise("t.csv"), "--validation", 0, "--epochs", 300)
    assert "overfitting" in kinds(cli.json("inspect", "m.saltus", noise("new.csv")))


@pytest.mark.parametrize("target", ["y", "a"])
def test_a_leak_is_named(cli, write, ring, target):
    told = np.where(ring["y"], "in", "out") if target == "y" else np.exp(ring["a"])
    summary = cli.train(write(**ring, told=told), "--target", target)
    assert (
        "--ignore told"
        in next(f for f in summary["findings"] if f["kind"] == "possible_leak")["remedy"]
    )


@pytest.mark.parametrize("recipe", ["plain", "fast", "standard"])
def test_a_healthy_model_has_no_findings_and_true_importances(cli, write, ring, recipe):
    assert cli.train(write(**ring), recipe=recipe)["findings"] == []
    result = cli.json("inspect", "m.saltus", "t.csv")
    assert result["findings"] == []
    *used, idle = result["importance"]
    assert (idle["name"], abs(idle["effect"]) < 0.1 < used[1]["effect"]) == ("noise", True)
    assert all(sum(layer["sums"]["histogram"]) == pytest.approx(1) for layer in result["layers"])
    assert [layer["units"] for layer in cli.json("inspect", "m.saltus")["layers"]] == [
        layer["units"] for layer in result["layers"]
    ]


def test_explanations_add_up_and_match_a_linear_model(cli, write, ring):
    write(**{**ring, "y": 3 * ring["a"] - ring["b"]})
    cli.train("t.csv", "--layers", "none", "--learning-rate", 0.05, "--validation", 0)
    effects = [
        cell["effect"] for cell in cli.json("explain", "m.saltus", "t.csv", "--row", 2)["columns"]
    ]
    a, b = (ring[name][1] - ring[name].mean() for name in "ab")
    np.testing.assert_allclose(effects, [3 * a, -b, 0], atol=0.02)
    cli.train(
        write(**ring, shop=[f"s{i % 40}" for i in range(800)]), "--layers", 16, recipe="standard"
    )
    result = cli.json("explain", "m.saltus", "t.csv", "--row", 5)
    assert result["output"] == cli.numbers("t.csv", column="p_1")[4]
    assert result["typical"] + sum(cell["effect"] for cell in result["columns"]) == pytest.approx(
        result["output"]
    )
    assert "no such row" in cli.error("explain", "m.saltus", "t.csv", "--row", 801, status=2)


def test_compare_ranks_and_recommends(cli, write, ring):
    words = [
        "compare",
        write(**ring),
        "--target",
        "y",
        "--layers",
        16,
        "--sample",
        600,
        "--activation",
        "identity,gelu,silu",
    ]
    result = cli.json(*words)
    *good, linear = result["results"]
    assert (linear["activation"], linear["ties_with_best"], good[0]["ties_with_best"]) == (
        "identity",
        False,
        True,
    )
    assert good[0]["loss"] <= good[1]["loss"] < linear["loss"] / 2
    assert [one["loss"] for one in cli.json(*words, "--threads", 1)["results"]] == [
        one["loss"] for one in result["results"]
    ]
    assert "A sample of 600 of the 800 rows" in cli.run(*words).stdout
    assert "standard" in result["recommendation"]
    trained = cli.json(*shlex.split(result["command"])[1:])
    assert trained["options"]["activation"] == [good[0]["activation"]]
    assert trained["validation"]["accuracy"] > 0.9


def test_the_catalogue(cli):
    assert "sigmoid(6) = 0.99753" in cli.run("activations", "sigmoid", "--at", 6).stdout
    assert (
        "(0.4566, 0.3383, 0.2052)"
        in cli.run("activations", "softmax", "--at", 1.2, 0.9, 0.4).stdout
    )
    assert cli.json("activations", "leaky_relu", "--at", -2, 3)["activations"][0]["values"] == [
        -0.02,
        3,
    ]
    entries = cli.json("activations")["activations"]
    assert len(entries) == 19
    assert all(
        entry[key] for entry in entries for key in ["formula", "derivative", "range", "flat", "use"]
    )
    assert "●" in cli.run("activations", "tanh").stdout
