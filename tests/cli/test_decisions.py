"""Intervals, monotone columns, exposure, contributions, drift, groups and costs."""

import csv
import itertools
import math

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import saltus


def noisy(rng, rows):
    """The noise grows tenfold with b."""
    a, b = rng.uniform(size=(2, rows))
    return {"a": a, "b": b, "y": 5 * a + (0.1 + 0.9 * b) * rng.normal(size=rows)}


def bounds(cli, file, level):
    return [
        cli.numbers(file, "--interval", level, column=c) for c in ["lower", "prediction", "upper"]
    ]


@pytest.mark.parametrize("recipe", ["fast", "standard", "best --trials 2 --epochs 10"])
def test_intervals_have_their_level_and_follow_the_noise(cli, write, rng, recipe):
    name, *words = recipe.split()
    cli.train(write(**noisy(rng, 4000)), *words, recipe=name)
    new = noisy(rng, 4000)
    write("new.csv", **new)
    inner = None
    for level in [0.2, 0.5, 0.9, 0.99]:
        lower, prediction, upper = bounds(cli, "new.csv", level)
        covered = (lower <= new["y"]) & (new["y"] <= upper)
        for half in [new["b"] < 0.5, new["b"] >= 0.5]:
            assert covered[half].mean() == pytest.approx(level, abs=0.05)
        assert (lower <= prediction).all()
        assert (prediction <= upper).all()
        assert inner is None or (upper - lower > inner).all()
        inner = upper - lower
    assert inner[new["b"] > 0.8].mean() > 3 * inner[new["b"] < 0.2].mean()
    np.testing.assert_array_equal(prediction, cli.numbers("new.csv"))


def test_an_interval_reaches_a_value_that_many_rows_share(cli, write, rng):
    x = rng.uniform(size=3000)
    cli.train(
        write(x=x, y=rng.exponential(size=3000) * (rng.uniform(size=3000) < x / 2)), recipe="fast"
    )
    assert set(bounds(cli, "t.csv", 0.9)[0]) == {0}


def test_a_series_is_calibrated_on_its_later_rows(cli, write, rng):
    step = np.arange(3000)
    y = rng.normal(size=3000) * np.where(step < 2400, 0.1, 1)
    cli.train(write(day=step, x=rng.normal(size=3000), y=y), "--time", "day", recipe="fast")
    lower, _, upper = bounds(cli, write("new.csv", day=[3001] * 200, x=rng.normal(size=200)), 0.9)
    assert np.mean(upper - lower) == pytest.approx(3.3, rel=0.2)


@pytest.mark.parametrize(
    ("training", "level", "message"),
    [
        ("--recipe plain", 0.9, "has no intervals"),
        ("--target flag", 0.9, "for a regression"),
        ("", 1, "between 0 and 1"),
        ("", 0, "between 0 and 1"),
    ],
)
def test_an_interval_that_cannot_be_given_is_refused(cli, write, x, training, level, message):
    cli.train(write(x=x, y=x, flag=x > 0), *training.split(), recipe="fast")
    assert message in cli.error("predict", "m.saltus", "t.csv", "--interval", level, status=2)
    assert message in cli.error("export", "m.saltus", "-o", "m.h", "--interval", level, status=2)


def wavy(rng, rows):
    """The truth is not monotone, and has a ratio and a group that training would like to derive."""
    X = pd.DataFrame({"up": rng.normal(size=rows), "down": rng.integers(1, 9, rows) * 1.0})
    X["free"] = np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows))
    X["shop"] = rng.choice([f"s{i}" for i in range(20)], rows)
    y = (
        X.up
        + np.sin(4 * X.up)
        + 2 * X.up / X.down
        - X.down / 4
        + X.down % 2
        + X.free.fillna(0) ** 2
    )
    return X, y


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"recipe": "fast"},
        {"recipe": "best", "trials": 4, "epochs": 8},
        {"recipe": "plain", "epochs": 30},
        {"recipe": "plain", "layers": []},
        {"recipe": "plain", "activation": "tanh", "batch_size": 8, "epochs": 5},
        {"recipe": "fast", "activation": "sine"},
    ],
    ids=str,
)
@pytest.mark.parametrize("has_classes", [False, True])
@pytest.mark.filterwarnings("ignore")
def test_a_monotone_column_never_reverses(rng, options, has_classes):
    X, y = wavy(rng, 2500)
    kind, y = (saltus.Classifier, y > 1) if has_classes else (saltus.Regressor, y)
    model = kind(monotone={"up": 1, "down": -1}, **options).fit(X, y)
    assert model.score(X, y) > (0.7 if has_classes else 0.35)
    grid = np.sort(
        [*np.linspace(-4, 10, 150), *(s * 10.0**p for s in (-1, 1) for p in range(1, 7))]
    )
    rows = wavy(rng, 60)[0]
    rows.loc[:9, ["free", "shop"]] = [40, "unseen"]
    for _ in range(2):
        for column, sign in [("up", 1), ("down", -1)]:
            many = rows.loc[rows.index.repeat(len(grid))].assign(**{column: np.tile(grid, 60)})
            outputs = model.predict_proba(many)[:, 1] if has_classes else model.predict(many)
            outputs = outputs.reshape(60, -1)
            assert (sign * np.diff(outputs) >= -1e-6 * np.maximum(1, abs(outputs[:, 1:]))).all()
            assert np.ptp(outputs, axis=1).mean() > 0.05
        if options.get("recipe") != "best":
            model.partial_fit(X, y)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--monotone shop=+", "is a category"),
        ("--monotone x", "COLUMN=+"),
        ("--monotone x=+,x=-", "another part"),
        ("--monotone z=+", "not a column"),
        ("--monotone x=+ --target shop", "two classes"),
        ("--monotone x=+ --recipe plain --activation gelu", "never falls"),
        ("--exposure shop", "column of numbers"),
        ("--exposure y", "neither the target"),
        ("--tweedie-power 1.2", "--loss tweedie"),
    ],
)
def test_a_constraint_that_cannot_hold_is_refused(cli, write, rng, x, words, message):
    write(x=x, shop=rng.choice(["a", "b", "c"], 400), y=abs(x))
    target = [] if "--target" in words else ["--target", "y"]
    assert message in cli.error("train", "t.csv", *target, *words.split(), status=2)


@pytest.mark.parametrize(("loss", "power"), [("poisson", 1), ("tweedie", 1.5), ("gamma", 2)])
@pytest.mark.parametrize("more", ["", "--memory 50MB"])  # in which only a sample fits
def test_a_prediction_is_proportional_to_its_exposure(cli, write, rng, loss, power, more):
    x, years = rng.uniform(size=25_000), rng.uniform(0.1, 3, 25_000)
    rate = np.exp(2 * x - 1)
    y = rng.poisson(rate * years) if power < 2 else rng.gamma(4 * years, rate / 4)
    cli.train(
        write(x=x, years=years, y=y),
        "--exposure",
        "years",
        "--loss",
        loss,
        *more.split(),
        recipe="fast",
    )
    totals = cli.numbers("t.csv")
    assert np.mean(abs(totals / years / rate - 1)) < 0.07
    np.testing.assert_allclose(cli.numbers(write("twice.csv", x=x, years=2 * years)), 2 * totals)
    scores = cli.json("evaluate", "m.saltus", "t.csv")
    wanted = metrics.mean_tweedie_deviance(
        y / years, totals / years, sample_weight=years, power=power
    )
    assert scores["loss"] == pytest.approx(wanted, rel=1e-3)
    assert scores["rmse"] == pytest.approx(metrics.root_mean_squared_error(y, totals))


def test_a_bad_exposure_or_target_is_named(cli, write, x):
    train = ["train", "t.csv", "--target", "y", "--exposure", "e"]
    for first, message in [
        (-1, "exposure in column 'e' is -1"),
        ("", "is missing"),
        (0, "exposure is 0"),
    ]:
        write(x=x, e=[first] + [1] * 399, y=abs(x) + 1)
        assert f"t.csv:2: the {'target is' if first == 0 else 'exposure'}" in cli.error(*train)
        assert message in cli.error(*train)
    write(x=x, e=[0] + [1] * 399, y=[0, *abs(x[1:])])
    assert "above 0" in cli.error(*train, "--loss", "gamma")
    cli.train("t.csv", "--exposure", "e", recipe="fast")
    assert cli.numbers("t.csv")[0] == 0
    assert "is -2" in cli.error("predict", "m.saltus", write("new.csv", x=[1], e=[-2]))


def test_contributions_are_close_to_exact_shapley_values(rng):
    X = rng.normal(size=(3000, 8))
    X[0] = 0
    y = X[:, 0] * X[:, 1] * X[:, 2] + np.maximum(X[:, 3], X[:, 4]) * X[:, 5] + X[:, 6]
    model = saltus.Regressor(scaling="standard").fit(X, y)  # whose typical row is the mean
    rows = rng.normal(size=(40, 8))
    masks = np.array(list(itertools.product([False, True], repeat=8)))
    values = model.predict(np.where(masks, rows[:, None], X.mean(0)).reshape(-1, 8)).reshape(40, -1)
    weights = np.array([1 / (8 * math.comb(7, min(size, 7))) for size in masks.sum(1)])
    exact = [
        (values[:, masks[:, c]] - values[:, ~masks[:, c]]) @ weights[~masks[:, c]] for c in range(8)
    ]
    shares = model.contributions(rows)
    np.testing.assert_allclose(shares[:, -1], values[:, 0], atol=1e-4)
    assert np.corrcoef(shares[:, :-1].ravel(), np.transpose(exact).ravel())[0, 1] > 0.99


@pytest.mark.parametrize("target", ["y", "flag", "kind"])
def test_reasons_add_up_and_match_explain(cli, write, rng, target):
    X, y = wavy(rng, 600)
    labels = {"y": np.maximum(y, 0), "flag": y > 1, "kind": np.digitize(y, [0, 2])}
    cli.train(write(id=range(600), **X, y=labels[target]), recipe="fast")
    cli.run("explain", "m.saltus", "t.csv", "--keep", "id", "-o", "reasons.csv")
    reasons = pd.read_csv("reasons.csv", index_col="id")
    assert list(reasons) == [*X, "base"]
    outputs = pd.DataFrame(cli.predict("t.csv")).filter(regex="^p_").astype(float)
    wanted = {
        "y": lambda: cli.numbers("t.csv"),
        "flag": lambda: outputs.p_True,
        "kind": lambda: outputs.max(axis=1),
    }
    np.testing.assert_allclose(reasons.sum(axis=1), wanted[target](), atol=1e-9)
    one = cli.json("explain", "m.saltus", "t.csv", "--row", 8)
    np.testing.assert_allclose(
        [cell["effect"] for cell in one["columns"]], reasons.iloc[7, :-1], atol=1e-6
    )
    cli.run("explain", "m.saltus", "t.csv", "-o", "reasons.parquet")
    np.testing.assert_allclose(pd.read_parquet("reasons.parquet"), reasons)


def test_effects_follow_the_truth(cli, write, rng):
    a, colour = rng.uniform(-2, 2, 2000), rng.choice(["red", "blue"], 2000)
    cli.train(write(a=a, colour=colour, y=a**2 + (colour == "red")), recipe="fast")
    for file in ["t.csv", write("new.csv", a=a, colour=colour)]:
        curve, bars = cli.json("inspect", "m.saltus", file)["effects"]
        assert np.ptp(np.subtract(curve["means"][0], np.square(curve["values"]))) < 0.35
        means = dict(zip(bars["categories"], bars["means"][0], strict=True))
        assert means["red"] - means["blue"] == pytest.approx(1, abs=0.1)


def customers(rng, rows):
    return {
        "income": rng.lognormal(10, 1, rows).round(),
        "age": rng.integers(18, 80, rows),
        "claims": rng.exponential(900, rows).round() * (rng.random(rows) < 0.08),
        "height": np.where(rng.random(rows) < 0.03, np.nan, rng.normal(size=rows)),
        "plan": rng.choice(["basic", "plus", "gold"], rows, p=[0.7, 0.25, 0.05]),
        "town": [f"t{n}" for n in rng.zipf(1.3, rows)],
    }


def test_drift_is_named_and_a_fresh_sample_is_quiet(cli, write, rng):
    cli.train(write(**customers(rng, 3000), y=rng.normal(size=3000)), "--epochs", 1, recipe="fast")

    def drift(columns):
        found = cli.json("inspect", "m.saltus", write("new.csv", **columns))["findings"]
        return [finding["message"] for finding in found if finding["kind"] == "drift"]

    for rows in [1, 5, 30, 200, 2000, 30_000]:
        assert drift(customers(rng, rows)) == []
    new = customers(rng, 2000)
    for name, cells, words in [
        ("income", new["income"] / 100, "changed scale: its values are about 0.01 times"),
        ("claims", new["claims"] / 100, "changed scale"),
        ("age", new["age"] + 12, "has moved"),
        ("height", [""] * 2000, "gone blank"),
        ("plan", rng.choice(["basic", "plus"], 2000), "has moved: 'plus' is"),
        ("town", [f"{town}-x" for town in new["town"]], "unknown categories are 100%"),
    ]:
        (message,) = drift(new | {name: cells})
        assert message.startswith(f"Column '{name}'")
        assert words in message


def test_spellings_of_one_category_are_one_group(cli, write, rng):
    x, town = rng.normal(size=60), ["Old\xa0Town", "OLD TOWN", *["Old Town"] * 28, *["Bay"] * 30]
    cli.train(write(x=x, town=town, y=x), "--epochs", 1, recipe="plain")
    groups = cli.json("evaluate", "m.saltus", "t.csv", "--by", "town")["groups"]
    assert [(group["group"], group["rows"]) for group in groups] == [("Bay", 30), ("Old Town", 30)]


def test_groups_and_costs_are_scored(cli, write, rng):
    x, region = rng.normal(size=20_000), rng.choice(["north", "south", ""], 20_000)
    y = rng.random(20_000) < 1 / (1 + np.exp(1 - 2 * x))
    cli.train(write(x=x, region=region, y=y), "--ignore", "region", "--epochs", 2, recipe="fast")
    chances = cli.numbers("t.csv", column="p_True")
    scores = cli.json("evaluate", "m.saltus", "t.csv", "--by", "region", "--costs", "1,4")
    assert {group["group"] for group in scores["groups"]} == set(region)
    for group in scores["groups"]:
        own = region == group["group"]
        assert group["auc"] == pytest.approx(metrics.roc_auc_score(y[own], chances[own]))
        assert (group["mean_actual"], group["mean_predicted"]) == pytest.approx(
            (y[own].mean(), chances[own].mean())
        )

    def cost(threshold):
        return np.sum((chances >= threshold) & ~y) + 4 * np.sum((chances < threshold) & y)

    costs = scores["costs"]
    assert (costs["now"], costs["least"]) == (cost(0.5), cost(costs["threshold"]))
    assert costs["least"] <= min(map(cost, np.linspace(0, 1, 200)))
    assert "two numbers" in cli.error("evaluate", "m.saltus", "t.csv", "--costs", "1", status=2)
    assert "1,000 values" in cli.error("evaluate", "m.saltus", "t.csv", "--by", "x", status=2)


def test_the_names_of_reasons_stay_text(cli, write, x):
    cli.train(write(**{"=cmd": x, "base": x**2, "y": x}), recipe="fast")
    cli.run("explain", "m.saltus", "t.csv", "-o", "reasons.csv")
    with open("reasons.csv") as file:
        assert next(csv.reader(file)) == ["'=cmd", "base", "base_"]
