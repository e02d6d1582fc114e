import re
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file


def run(cli, name, *words):
    return subprocess.check_output([cli.examples / name, *words], text=True)


@pytest.mark.parametrize(
    "activations", [["sigmoid"], ["tanh"], ["relu"], ["leaky_relu"], ["tanh", "tanh"]]
)
def test_high_jump_nears_its_floor(cli, activations):
    assert "cannot settle" in run(cli, "high_jump.sh", *activations)
    rmse = cli.json("evaluate", "high_jump.saltus", cli.examples / "high_jump.csv")["rmse"]
    assert 0.25 - 1e-6 <= 7 * rmse**2 <= 0.27


def test_one_neuron(cli):
    text = run(cli, "neuron.sh")
    assert "3.160" in text
    assert "0.9593, which reaches the threshold of 0.6, so the prediction is 'yes'" in text
    header, fires, rests = (line.split(",") for line in text.split()[:3])
    assert header == ["prediction", "p_no", "p_yes"]
    assert (fires[0], round(float(fires[2]), 4)) == ("yes", 0.9593)
    assert rests[0] == "no"
    assert 0.5 < float(rests[2]) < 0.6


def test_one_step(cli):
    before = float(run(cli, "one_step.sh").splitlines()[2])
    assert before == pytest.approx(0.0999892, abs=1e-7)
    weights = load_file("after_1.saltus")
    close = {"atol": 1e-7, "rtol": 0}
    np.testing.assert_allclose(
        weights["network0.layer1.weight"].ravel(), [0.3727533, -0.0317294], **close
    )
    np.testing.assert_allclose(
        weights["network0.layer0.weight"][0], [0.1056201, -0.2018600], **close
    )


def test_the_demo_learns_and_explains_itself(cli):
    text = run(cli, "homes.sh")
    for part in ["regression", "'id'", "a constant guess", "saltus predict homes.saltus"]:
        assert part in text
    assert re.search(r"id,price,prediction\n3001,", text)
    assert cli.json("evaluate", "homes.saltus", cli.examples / "homes_new.csv")["r2"] > 0.95
