"""One row's backward pass, against the worked example and against finite differences."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pytest

import saltus


def test_the_step_is_that_of_the_worked_example(cli):
    subprocess.run(["sh", cli.examples / "one_step.sh"], check=True)
    row = cli.examples / "one_step.csv"
    hidden, output = cli.json("explain", "after_0.saltus", row, "--backward")["backward"]["layers"]
    assert output["errors"] == pytest.approx([-0.3000108])
    cli.run("export", "after_1.saltus", "-o", "after.json")
    trained = json.loads(Path("after.json").read_text())["layers"]
    for layer, after in zip([hidden, output], trained, strict=True):
        stepped = np.add(layer["weights"]["weights"], layer["changes"]["weights"])
        np.testing.assert_allclose(stepped, after["weights"], atol=1e-7)
    text = cli.run("explain", "after_0.saltus", row, "--backward").stdout
    assert "error = (0.099989 − 0.4) × 1 = -0.30001" in text
    assert "so 0.3 becomes 0.37275" in text


ACTIVATIONS = {
    "tanh": np.tanh,
    "softplus": lambda z: np.log1p(np.exp(z)),
    "identity": lambda z: z,
    "exp": np.exp,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "softmax": lambda z: np.exp(z) / np.exp(z).sum(),
}
LOSSES = {
    "identity": lambda y, t: (y - t) ** 2 / 2,
    "exp": lambda y, t: y - t + t * np.log(t / y),
    "sigmoid": lambda y, t: -np.log(np.where(t, y, 1 - y)),
    "softmax": lambda y, t: -t * np.log(y),
}


@pytest.mark.parametrize("output", LOSSES)
def test_the_gradients_are_the_losss_finite_differences(rng, output):
    X = rng.normal(size=(200, 3))
    options = {
        "recipe": "plain",
        "layers": [4, 3],
        "activation": ["tanh", "softplus"],
        "epochs": 40,
    }
    model, y = {
        "identity": (saltus.Regressor(**options), X[:, 0] * 5),
        "exp": (saltus.Regressor(loss="poisson", **options), np.exp(X[:, 0])),
        "sigmoid": (saltus.Classifier(**options), X[:, 0] > 0),
        "softmax": (saltus.Classifier(**options), np.digitize(X[:, 0], [-0.5, 0.5])),
    }[output]
    step = model.set_params(learning_rate=0.02).fit(X, y).explain(X, 7, y=y)["backward"]
    layers = step["layers"]

    def loss():
        values = layers[0]["inputs"]
        for layer in layers:
            weights, biases = layer["weights"]["weights"], layer["weights"]["biases"]
            values = ACTIVATIONS[layer["activation"]](np.dot(values, weights) + biases)
        return LOSSES[output](values, np.array(step["targets"])).sum()

    assert step["loss"] == pytest.approx(loss(), abs=1e-5)
    for layer in layers:
        rows = [*layer["weights"]["weights"], layer["weights"]["biases"]]
        for row, slopes in zip(
            rows, [*layer["gradients"]["weights"], layer["errors"]], strict=True
        ):
            for unit, slope in enumerate(slopes):
                row[unit] += 1e-5
                above = loss()
                row[unit] -= 2e-5
                assert slope == pytest.approx((above - loss()) / 2e-5, abs=1e-5)
                row[unit] += 1e-5


def test_it_needs_one_network_and_a_target(cli, write, x):
    cli.train(write(x=x, y=x), recipe="fast")
    assert "--recipe plain" in cli.error("explain", "m.saltus", "t.csv", "--backward", status=2)
    cli.train("t.csv", recipe="plain")
    assert "no column 'y'" in cli.error("explain", "m.saltus", write("new.csv", x=x), "--backward")
