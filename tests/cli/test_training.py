import os
import pty
import subprocess
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file
from sklearn import metrics

SMALL = ["--layers", "16", "--learning-rate", "0.02"]


@pytest.mark.parametrize(
    "words",
    [
        "--optimizer sgd --momentum 0.9 --nesterov",
        "--optimizer rmsprop --schedule plateau",
        "--optimizer adamw --schedule cosine --dropout 0.05 --clip 1",
        "--loss absolute --init he",
        "--loss huber --huber-delta 0.5 --init glorot --scaling robust",
        "--init uniform --activation tanh",
        "--init normal --activation prelu --no-shuffle",
    ],
)
def test_each_way_to_train_learns(cli, write, x, words):
    summary = cli.train(write(x=x, y=abs(x)), *SMALL, *words.split(), recipe="plain")
    assert summary["validation"]["r2"] > 0.95
    assert summary["baseline"]["r2"] <= 0


@pytest.mark.parametrize("recipe", ["standard", "plain"])
@pytest.mark.parametrize(
    ("context", "option"),
    [
        ("", "--optimizer rmsprop"),
        ("--optimizer sgd", "--momentum 0.5"),
        ("--optimizer sgd --momentum 0.9", "--nesterov"),
        ("", "--schedule cosine"),
        ("", "--dropout 0.3"),
        ("", "--clip 0.01"),
        ("", "--weight-decay 0.1"),
        ("", "--learning-rate 0.003"),
        ("", "--batch-size 16"),
        ("", "--loss absolute"),
        ("--loss huber", "--huber-delta 0.1"),
        ("--loss quantile", "--quantile 0.9"),
        ("", "--init glorot"),
        ("", "--scaling none"),
        ("", "--activation tanh"),
        ("--activation leaky_relu", "--leaky-slope 0.3"),
        ("", "--no-shuffle"),
        ("", "--members 2"),
        ("", "--seed 5"),
    ],
)
def test_an_option_changes_the_model(cli, write, x, recipe, context, option):
    def predictions(words):
        cli.train("t.csv", "--layers", 8, "--epochs", 3, *words.split(), recipe=recipe)
        return cli.numbers("t.csv")

    write(x=5 * x, y=abs(x) + 1)
    assert (predictions(context) != predictions(f"{context} {option}")).any()


def test_no_hidden_layer_is_linear_regression(cli, write, x):
    cli.train(write(x=x, y=3 * x + 1), "--layers", "none", "--learning-rate", "0.05")
    np.testing.assert_allclose(cli.numbers(write(x=[0, 2])), [1, 7], atol=0.01)


def test_quantile_and_poisson_losses_find_their_targets(cli, write, x, rng):
    y = x + rng.normal(size=400)
    cli.train(write(x=x, y=y), *SMALL, "--loss", "quantile", "--quantile", "0.9", "--validation", 0)
    assert np.mean(y < cli.numbers("t.csv")) == pytest.approx(0.9, abs=0.04)
    cli.train(write(x=x, y=rng.poisson(np.exp(1 + x / 2))), *SMALL, "--loss", "poisson")
    assert cli.numbers(write(x=[0]))[0] == pytest.approx(np.e, rel=0.2)
    assert "t.csv:3: column 'y' holds -1" in cli.error(
        "train", write(x=[1, 2], y=[1, -1]), "--target", "y", "--loss", "poisson"
    )


def test_several_targets(cli, write, x):
    write(x=x, u=(x > 0) * 1, v=np.where(abs(x) > 1, "yes", "no"), p=x * 1000, q=x**2)
    summary = cli.train("t.csv", *SMALL, "--target", "u,v", "--ignore", "p,q")
    assert (summary["task"], summary["validation"]["accuracy"] > 0.95) == ("multilabel", True)
    row = cli.predict(write("n.csv", x=[-2]))[0]
    assert list(row) == ["prediction_u", "prediction_v", "p_u", "p_v"]
    assert (row["prediction_u"], row["prediction_v"]) == ("0", "yes")
    assert (
        cli.train("t.csv", *SMALL, "--target", "p,q", "--ignore", "u,v")["validation"]["r2"] > 0.95
    )
    assert cli.numbers("n.csv", column="prediction_p")[0] == pytest.approx(-2000, rel=0.1)


@pytest.mark.parametrize(
    "labels",
    [
        ["-1", "+1"],
        ["3", "4", "5"],
        ["0", "2", "900"],
        ["False", "True"],
        ["да", "否"],
        ["007", "010"],
        ["1.0", "2.0"],
        ["100000000000000001", "100000000000000002"],
    ],
)
def test_labels_keep_their_spelling(cli, write, x, labels):
    y = np.array(labels)[np.digitize(x, [-0.4, 0.4][: len(labels) - 1])]
    cli.train(write(x=x, y=y), *SMALL, "--loss", "squared" if len(labels) == 3 else "cross_entropy")
    rows = cli.predict("t.csv")
    assert list(rows[0]) == ["prediction", *(f"p_{label}" for label in labels)]
    assert np.mean(y == [row["prediction"] for row in rows]) > 0.95


def test_positive_and_threshold_are_kept_in_the_model(cli, write, x, rng):
    y = np.where(x + rng.normal(size=400) > 0, "fraud", "ok")
    cli.train(write(x=x, y=y), *SMALL, "--positive", "fraud", "--threshold", 0.2)
    for words, threshold in [([], 0.2), (["--threshold", 0.8], 0.8)]:
        for row in cli.predict("t.csv", *words):
            assert (row["prediction"] == "fraud") == (float(row["p_fraud"]) >= threshold)


@pytest.mark.parametrize("classes", [2, 3])
def test_scores_agree_with_scikit_learn(cli, write, x, rng, classes):
    y = np.digitize(x + rng.normal(size=400), [-0.4, 0.4][: classes - 1])
    cli.train(write(x=x.round(1), y=y), *SMALL)
    p = np.column_stack([cli.numbers("t.csv", column=f"p_{c}") for c in range(classes)])
    scores = cli.json("evaluate", "m.saltus", "t.csv")
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y, p))
    assert scores["auc"] == pytest.approx(
        metrics.roc_auc_score(y, p[:, 1] if classes == 2 else p, multi_class="ovr")
    )
    assert scores["confusion"] == metrics.confusion_matrix(y, p.argmax(1)).tolist()
    assert [c["precision"] or 0 for c in scores["classes"]] == pytest.approx(
        metrics.precision_score(y, p.argmax(1), average=None, zero_division=0)
    )
    if classes == 2:
        best = max(metrics.f1_score(y, p[:, 1] >= cut) for cut in set(p[:, 1]))
        assert metrics.f1_score(y, p[:, 1] >= scores["best_threshold"]) == pytest.approx(best)


@pytest.mark.parametrize(
    ("y", "task", "flag"),
    [
        (np.linspace(-50, 5000, 70), "regression", "--task multiclass"),
        (np.arange(70) % 5 + 1, "multiclass", "--task regression"),
    ],
)
def test_a_guessed_task_is_printed_with_its_flag(cli, write, x, y, task, flag):
    text = cli.run("train", write(x=x[:70], y=y), "--target", "y", "--epochs", 1).stdout
    assert task in text
    assert flag in text


def test_divergence_names_the_epoch_and_writes_nothing(cli, write, x):
    words = [
        "--recipe",
        "plain",
        "--activation",
        "identity",
        "--optimizer",
        "sgd",
        "--learning-rate",
        1,
    ]
    message = cli.error("train", write(x=x, y=3 * x), "--target", "y", *words)
    assert "diverged in epoch" in message
    assert "--learning-rate" in message
    assert os.listdir() == ["t.csv"]


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1, 1.7e9), (1e200, 0)])
def test_any_scale_is_learned_as_well_as_one(cli, write, x, scale, offset):
    usual = cli.train(write(x=x, y=np.sin(x)), *SMALL, "--epochs", 30)["validation"]["rmse"]
    odd = cli.train(write(x=x * scale + offset, y=np.sin(x)), *SMALL, "--epochs", 30)
    assert odd["validation"]["rmse"] == pytest.approx(usual, rel=0.05)


@pytest.mark.parametrize("recipe", ["plain", "fast", "standard"])
def test_tiny_and_degenerate_tables(cli, write, x, recipe):
    for rows in [2, 5, 11]:
        summary = cli.train(write(x=x[:rows], y=np.arange(rows) % 2), recipe=recipe)
        assert summary["validation"] is None
        assert "too few rows" in summary["warnings"][0]
    lone = cli.train(write(x=x[:41], y=["a", "b"] * 20 + ["c"]), recipe=recipe)
    assert any("one row" in warning for warning in lone["warnings"])
    assert "constant" in cli.train(write(x=x, y=[7.5] * 400), recipe=recipe)["warnings"][0]
    assert set(cli.numbers("t.csv")) == {7.5}
    assert "only one class" in cli.error("train", write(x=x, y=["a"] * 400), "--target", "y")


def test_a_model_that_predicts_one_class_is_called_out(cli, write, x):
    summary = cli.train(write(x=x, y=(np.arange(400) % 33 == 0) * 1))
    assert "one_class_only" in [finding["kind"] for finding in summary["findings"]]
    assert summary["best_epoch"] > 1  # accuracy is flat from the first epoch; the loss is not


@pytest.mark.parametrize(
    ("words", "share"),
    [
        ("--sample-weight w --batch-size 1", 0.5),
        ("--ignore w --class-weight balanced --batch-size 8", 0.5),
        ("--ignore w --class-weight 1=9 --batch-size 8", 0.75),
    ],
)
def test_weights_count(cli, write, words, share):
    write(x=[0, 0, 0, 0, 1, 1, 1, 1] * 10, y=[0, 0, 0, 1] * 20, w=[0, 1, 2, 3] * 20)
    cli.train(
        "t.csv", *SMALL, "--validation", 0, "--schedule", "cosine", *words.split(), recipe="plain"
    )
    np.testing.assert_allclose(cli.numbers("t.csv", column="p_1"), share, atol=0.03)


def test_a_negative_weight_names_its_line(cli, write):
    write(x=[1, 2, 3], y=[0, 1, 0], w=[1, -2, 1])
    assert "t.csv:3" in cli.error("train", "t.csv", "--target", "y", "--sample-weight", "w")


@pytest.mark.parametrize(
    ("words", "ending"),
    [
        ("--epochs 3", "epochs"),
        ("--patience 2", "patience"),
        ("--target-loss 0.05", "target_loss"),
        ("--epochs 2000000000 --patience 0 --time-limit 0.1", "time_limit"),
    ],
)
def test_each_way_of_stopping(cli, write, x, words, ending):
    summary = cli.train(write(x=x, y=abs(x)), *SMALL, "--history", "h.csv", *words.split())
    assert summary["ending"] == ending
    assert len(Path("h.csv").read_text().splitlines()) == summary["epochs"] + 1


def test_schedules_change_the_rate(cli, write, x, rng):
    write(x=x, y=rng.normal(size=400))
    rates = {}
    for schedule in ["constant", "cosine", "plateau"]:
        cli.train(
            "t.csv",
            *SMALL,
            "--epochs",
            60,
            "--patience",
            0,
            "--schedule",
            schedule,
            "--history",
            "h.csv",
        )
        rates[schedule] = np.genfromtxt("h.csv", delimiter=",", names=True)["learning_rate"] / 0.02
    assert set(rates["constant"]) == {1}
    np.testing.assert_allclose(rates["cosine"], (1 + np.cos(np.pi * np.arange(60) / 60)) / 2)
    assert {1, 0.5} <= set(rates["plateau"])


def test_a_validation_file_is_scored_as_evaluate_scores_it(cli, write, x):
    write("v.csv", y=abs(x[300:]), X=x[300:])
    summary = cli.train(write(x=x[:300], y=abs(x[:300])), *SMALL, "--validation", "v.csv")
    assert summary["validation"]["rmse"] == cli.json("evaluate", "m.saltus", "v.csv")["rmse"]


def test_resuming_gives_the_weights_of_one_run(cli, write, x):
    words = [write(x=x, y=abs(x)), "--dropout", 0.1, "--schedule", "plateau"]
    cli.train(*words, "--epochs", 10)
    whole = Path("m.saltus").read_bytes()
    cli.train(*words, "--epochs", 5, "--checkpoint", "c")
    assert cli.train(*words, "--epochs", 10, "--resume", "c")["epochs"] == 10
    assert Path("m.saltus").read_bytes() == whole
    assert "other rows or settings" in cli.error(
        "train", *words, "--target", "y", "--resume", "c", "--seed", 1
    )


@pytest.mark.parametrize("recipe", ["plain", "fast", "standard"])
def test_a_seed_repeats_on_any_threads(cli, write, x, recipe):
    def weights(*words):
        cli.train(write(x=x, y=abs(x)), "--epochs", 3, *words, recipe=recipe)
        return load_file("m.saltus")["network0.layer0.weight"].tobytes()

    assert weights("--threads", 1) == weights("--threads", 2) != weights("--seed", 1)


@pytest.mark.parametrize(
    "words",
    [
        "--layers 4,x", "--layers -3", "--activation swoosh", "--activation softmax", "--dropout 1",
        "--learning-rate nan", "--epochs -1", "--quantile 0.2", "--threshold 0.3", "--nope",
        "--loss cross_entropy --task regression", "--ignore absent",
        "--layers 4 --activation relu,tanh",
    ],
)  # fmt: skip
def test_a_wrong_call_exits_with_2(cli, write, x, words):
    message = cli.error("train", write(x=x, y=x), "--target", "y", *words.split(), status=2)
    assert message.startswith("saltus: ")
    assert message.count("\n") == 1


def test_without_a_target_the_columns_are_listed(cli, write, x):
    assert "'left', 'right'" in cli.error("train", write(left=x, right=x), status=2)


def test_a_terminal_gets_a_progress_bar(cli, write, x):
    screen, terminal = pty.openpty()
    command = [cli.path, "train", write(x=x, y=x), "--target", "y", "--epochs", "3", *SMALL]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, check=True)
    shown = os.read(screen, 10_000).decode()
    assert all(part in shown for part in ["1/3", "loss", "left"])
    assert cli.run(*command[1:], "--force").stderr == ""
