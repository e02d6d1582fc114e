import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file


def limit(kind, amount):
    return lambda: resource.setrlimit(kind, (amount, amount))


@pytest.fixture
def model(cli, write, x):
    cli.train(write(x=x, y=x), "--layers", 4, "--epochs", 1)
    return Path("m.saltus").read_bytes()


def test_no_output_replaces_an_input(cli, model):
    os.symlink("t.csv", "link")
    os.link("t.csv", "twin")
    before = Path("t.csv").read_bytes()
    for name in ["t.csv", "./t.csv", "link", "twin"]:
        for flag in ["-o", "--history", "--checkpoint"]:
            cli.error("train", "t.csv", "--target", "y", flag, name, status=2)
        cli.error("predict", "m.saltus", "t.csv", "-o", name, status=2)
    cli.error("predict", "m.saltus", "t.csv", "-o", "m.saltus", status=2)
    assert (Path("t.csv").read_bytes(), Path("m.saltus").read_bytes()) == (before, model)


def test_the_default_model_file_is_replaced_only_by_force(cli, model):
    words = ["train", "t.csv", "--target", "y", "--epochs", 1]
    cli.run(*words)
    assert "--force" in cli.error(*words)
    os.chmod("t.saltus", 0o600)
    cli.run(*words, "--force")
    assert os.stat("t.saltus").st_mode & 0o777 == 0o600


def test_a_failed_write_leaves_what_was_there(cli, model):
    words = ["train", "t.csv", "--target", "y", "--epochs", 1, "-o"]
    full = limit(resource.RLIMIT_FSIZE, 1000)
    assert "cannot write m.saltus" in cli.error(*words, "m.saltus", preexec_fn=full)
    assert "cannot write" in cli.error(
        "predict", "m.saltus", "t.csv", "-o", "p.csv", preexec_fn=full
    )
    assert "No space left" in cli.error("predict", "m.saltus", "t.csv", "-o", "/dev/full")
    assert "No such file" in cli.error(*words, "absent/m.saltus")
    assert sorted(os.listdir()) == ["m.saltus", "t.csv"]
    assert Path("m.saltus").read_bytes() == model


def test_ctrl_c_stops_training_and_the_checkpoint_resumes(cli, model):
    words = [
        "train",
        "t.csv",
        "--target",
        "y",
        "-o",
        "m.saltus",
        "--patience",
        "0",
        "--epochs",
        "10000000",
    ]
    process = subprocess.Popen(
        [cli.path, *words, "--checkpoint", "c"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not Path("c").exists() and process.poll() is None:
        time.sleep(0.01)
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == -signal.SIGINT
    assert Path("m.saltus").read_bytes() == model
    assert cli.json(*words, "--resume", "c", "--time-limit", 0.001)["epochs"] >= 2


@pytest.mark.slow
def test_200_kills_never_leave_a_damaged_model(cli, write, x, rng):
    # A large network on few rows, so that much of the time goes on writing it.
    words = [write(x=x[:8], y=x[:8]), "--layers", "1000,1000", "--epochs", "1"]
    cli.train(*words, "--seed", 1, recipe="plain")
    old = Path("m.saltus").read_bytes()
    start = time.perf_counter()
    cli.train(*words, recipe="plain")
    seconds, new = time.perf_counter() - start, Path("m.saltus").read_bytes()
    command = [cli.path, "train", *words, "--target", "y", "--recipe", "plain", "-o", "m.saltus"]
    for delay in rng.uniform(0, 1.2 * seconds, 200):
        Path("m.saltus").write_bytes(old)
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        ) as process:
            time.sleep(delay)
            process.kill()
        assert Path("m.saltus").read_bytes() in (old, new)


@pytest.mark.capped
def test_input_past_a_limit_is_refused_under_a_memory_cap(cli, write, x):
    def refusal(*words, status=1):
        return cli.error(*words, status=status, preexec_fn=limit(resource.RLIMIT_AS, 512 << 20))

    write(x=x, y=x)
    assert "limit of 100,000,000" in refusal(
        "train", "t.csv", "--target", "y", "--layers", "90000,90000", status=2
    )
    write(x=np.arange(30_000) % 7, y=[f"class {i}" for i in range(30_000)])
    assert "limit of 10,000 classes" in refusal("train", "t.csv", "--target", "y")
    Path("wide.csv").write_text(("x," * 2_000_000 + "x\n") * 3)
    assert "limit of 100,000 columns" in refusal("describe", "wide.csv")
    Path("long.csv").write_text('a,b\n1,"' + "x" * 50_000_000)
    assert "1,048,576 bytes" in refusal("describe", "long.csv")
    with open("huge.saltus", "wb") as file:
        file.truncate(3 << 30)
    assert "limit" in refusal("predict", "huge.saltus", "t.csv")


@pytest.mark.parametrize("recipe", ["plain", "fast", "standard"])
def test_many_categories_do_not_blow_up_the_network(cli, write, rng, recipe):
    shops = np.tile(np.arange(100_000), 3)
    cli.train(
        write(shop=[f"s{i}" for i in shops], y=rng.normal(size=300_000)),
        "--epochs",
        1,
        "--layers",
        8,
        recipe=recipe,
    )
    weights = load_file("m.saltus")
    assert sum(weights[name].nbytes for name in weights if name.startswith("network")) < 500_000


def test_a_damaged_model_gets_a_clear_error(cli, model):
    for content, message in [
        (model[:-4], "damaged"),
        (model[:100], "cut short"),
        (b"a,b\n1,2\n3,4\n", "not a saltus model"),
    ]:
        Path("bad").write_bytes(content)
        assert message in cli.error("predict", "bad", "t.csv")
