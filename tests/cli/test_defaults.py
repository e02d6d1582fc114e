"""Default settings give no silent wrong result, flattering score or leaked row."""

import gzip
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pandas as pd
import pytest

import saltus


def described(cli, file, *words):
    return {column["name"]: column for column in cli.json("describe", file, *words)["columns"]}


def test_a_record_of_blanks_gets_a_prediction(cli, write, x):
    cli.train(write(a=x, b=x**2, y=x))
    Path("new.csv").write_text("a,b\n1,1\n,\n-1,1\n")
    np.testing.assert_allclose(cli.numbers("new.csv")[[0, 2]], [1, -1], atol=0.2)


def test_bytes_after_a_gzip_member_are_an_error(cli):
    Path("t.csv.gz").write_bytes(gzip.compress(b"a,b\n1,2\n3,4\n") + b"5,6\n")
    assert "gzip" in cli.error("describe", "t.csv.gz")


def test_the_last_character_of_a_stateful_encoding_is_read(cli):
    Path("t.csv").write_bytes(b"n,word\n1,ab\n2,ab\n3,cd\n4,cd")
    assert "2 values" in described(cli, "t.csv", "--encoding", "cp1258")["word"]["detail"]


def test_an_output_replaces_only_a_file_of_its_own_kind(cli, write, x):
    cli.train(write(x=x, y=x), "--epochs", 1, recipe="plain")
    Path("notes.csv").write_text("precious\n")
    predict = ["predict", "m.saltus", "t.csv", "-o"]
    assert "--force" in cli.error(*predict, "notes.csv", status=2)
    assert Path("notes.csv").read_text() == "precious\n"
    assert "format" in cli.error(*predict, "p.ods", status=2)
    cli.run(*predict, "notes.csv", "--force")
    cli.run(*predict, "notes.csv")
    for name in ("m.onnx", "m.h", "m.json") * 2:
        cli.run("export", "m.saltus", "-o", name)
    for _ in range(2):
        cli.train("t.csv", "--epochs", 1, "--report", "r.html", "--history", "h.csv")


def test_a_descriptor_is_appended_to(cli, write, x):
    cli.train(write(x=x, y=x), "--epochs", 1)
    Path("log").write_text("earlier\n")
    subprocess.run("saltus predict m.saltus t.csv -o /dev/fd/1 >> log", shell=True, check=True)
    assert Path("log").read_text().startswith("earlier\nprediction\n")


@pytest.mark.parametrize("recipe", ["standard", "fast"])
def test_copies_of_rows_do_not_flatter_the_score(cli, write, rng, recipe):
    columns = {name: rng.normal(size=300) for name in "abcdefgh"}
    columns["y"] = rng.choice(["heads", "tails"], 300)
    order = rng.permutation(1200) % 300
    summary = cli.train(write(**{k: v[order] for k, v in columns.items()}), recipe=recipe)
    assert summary["validation"]["accuracy"] < 0.62
    assert summary["copies"] == 900
    assert cli.json("cv", "t.csv", "--target", "y", "--recipe", "fast")["accuracy"] < 0.62


def test_rows_that_chance_repeats_are_not_copies(cli, write, rng):
    a, b = rng.integers(0, 3, (2, 900))
    assert cli.train(write(a=a, b=b, y=(a + b) % 2), "--epochs", 1)["copies"] == 0


def test_a_target_that_is_never_negative_is_never_predicted_so(cli, write, x):
    cli.train(write(x=x, y=np.maximum(0, x - 0.5)), recipe="fast")
    assert cli.numbers("t.csv").min() == 0
    cli.run("export", "m.saltus", "-o", "m.onnx")
    assert onnxruntime.InferenceSession("m.onnx").run(None, {"x": x})[0].min() == 0


@pytest.mark.parametrize("cuts", [[3.0], [2.6, 3.6]])
def test_class_weights_move_decisions_and_not_probabilities(rng, cuts):
    x = rng.normal(size=(6000, 2))
    y = np.digitize(x[:, 0] + rng.logistic(size=6000), cuts)
    model = saltus.Classifier(recipe="fast", class_weight="balanced").fit(x, y)
    assert model.predict_proba(x)[:, 0].mean() == pytest.approx((y == 0).mean(), abs=0.02)
    assert (model.predict(x)[y > 0] > 0).mean() > 0.5
    assert "constant" not in json.dumps(model.summary_["findings"])


def test_a_weighted_model_is_scored_by_its_weighted_loss(cli, write, x, rng):
    counts = rng.random(400) < 0.3
    write(x=x, w=np.where(counts, 1, 1e-4), y=np.where(counts, x, -x))
    summary = cli.train("t.csv", "--sample-weight", "w", recipe="standard")
    assert summary["validation"]["loss"] < 0.1 * summary["baseline"]["loss"]
    assert "constant" not in json.dumps(summary["findings"])


def test_north_america_is_not_missing(cli, write, x):
    region = np.array(["APAC", "EU", "NA"])[np.digitize(x, [-0.4, 0.4])]
    assert "--category" in cli.error("train", write(x=x, y=region), "--target", "y")
    assert cli.train("t.csv", "--category", "y", "--epochs", 1)["rows"] == 400
    region[::4] = ""
    assert (
        cli.train(write(r=region, y=region == "NA"), recipe="fast")["validation"]["accuracy"] == 1
    )


def test_each_target_learns_from_the_rows_that_have_it(rng):
    x = rng.normal(size=(2000, 1))
    y = np.column_stack([x**2, np.where(x < 0, x, np.nan)])
    assert abs(saltus.Regressor(recipe="fast").fit(x, y).predict(x)[:, 0] - y[:, 0]).mean() < 0.1


def test_a_series_in_another_order_than_its_frame_is_refused(x):
    frame = pd.DataFrame({"x": x})
    with pytest.raises(ValueError, match="index"):
        saltus.Regressor().fit(frame, frame.x[::-1])
    with pytest.raises(ValueError, match="index"):
        saltus.Regressor().fit(frame, frame.x, sample_weight=frame.x.abs()[::-1])


@pytest.mark.parametrize("odd", [-999, 600_000_000])
def test_a_placeholder_in_the_target_stops_training(cli, write, x, odd):
    y = 50 + x
    y[12::100] = odd
    error = cli.error("train", write(x=x, y=y), "--target", "y")
    assert "t.csv:14" in error
    assert f"--missing {odd}" in error
    assert cli.train("t.csv", "--missing", odd)["validation"]["r2"] > 0.95
    assert cli.train("t.csv", "--keep-extremes", "--epochs", 1)["rows"] == 400


def test_a_heavy_tail_is_no_placeholder(cli, write, x):
    assert cli.train(write(x=x, y=np.exp(3 * x)), "--epochs", 1)["rows"] == 400


def test_counts_are_a_regression_and_a_day_counter_is_an_input(cli, write, x, rng):
    assert cli.train(write(x=x, y=rng.poisson(np.exp(0.6 + x / 2))))["task"] == "regression"
    day = np.arange(1, 401)
    write(day=day, x=x, y=np.sin(day / 60))
    assert cli.train("t.csv", recipe="fast")["validation"]["r2"] > 0.9


@pytest.mark.parametrize(
    ("spell", "low", "high"),
    [
        (lambda v: f"{v} bhp", 61, 2000),
        (lambda v: "".join(chr(ord(d) + 0xFEE0) for d in str(v)) if v < 200 else v, 61, 2000),
        (lambda v: f"{v * 1000:,} mi.", 61_000, 2e6),
        (lambda v: f"{v / 1000}M" if v >= 1000 else f"{v}k", 61_000, 2e6),
        (lambda v: f"{v * 10:,}+", 610, 20_000),
        (lambda v: f"{v - 2}-{v + 2}", 61, 2000),
        (lambda v: f"{v // 60}h {v % 60}m", 3660, 120_000),
        (lambda v: f"{v // 60}:{v % 60:02}:00", 3660, 120_000),
        (lambda v: f"{v // 1440} days {v // 60 % 24:02}:{v % 60:02}:00", 3660, 120_000),
    ],
)
def test_a_quantity_is_a_number(cli, write, rng, spell, low, high):
    values = [61, 2000, *rng.integers(61, 2000, 300).tolist()]
    column = described(cli, write(cell=map(spell, values), y=values))["cell"]
    assert column["kind"] == "number"
    assert [float(n) for n in re.findall(r"[\d.][\d.e+]*", column["detail"])[:2]] == [low, high]


def test_the_model_is_told_which_unit_a_cell_has(cli, write, rng):
    size, is_far = rng.integers(10, 90, 600), rng.random(600) < 0.5
    cells = [f"{s} {'km' if far else 'mi'}" for s, far in zip(size, is_far, strict=True)]
    cli.train(write(way=cells, y=size * np.where(is_far, 1, 1.6)), recipe="standard")
    np.testing.assert_allclose(cli.numbers(write(way=["50 km", "50 mi"])), [50, 80], atol=3)


def test_unreadable_cells_get_one_message(cli, write, x):
    cells = [f"about {i}x?" if i % 40 == 9 else f"{v:.3f}" for i, v in enumerate(x)]
    error = cli.error("describe", write(a=cells, y=x))
    assert "10 cells" in error
    assert "--number a" in error
    assert described(cli, "t.csv", "--number", "a")["a"]["missing"] == 10


@pytest.mark.parametrize("form", ["%Y%m%d", "%Y%m%dT%H%M%SZ", "%d/%m/%y"])
def test_dates_are_found_and_not_in_the_future(cli, write, form):
    born = pd.date_range("1940-01-13", "1999-12-31", periods=200)
    column = described(cli, write(born=born.strftime(form), y=born.month))["born"]
    assert column["kind"] == "date"
    assert column["detail"].startswith("1940-01-13")


@pytest.mark.parametrize("cells", [["09:00-17:00", "08:00-12:00"], ["3-5-2", "4-4-2", "4-3-3"]])
def test_shifts_and_formations_are_categories(cli, write, cells):
    assert described(cli, write(a=cells * 20, b=cells * 20))["a"]["kind"] == "category"


@pytest.mark.parametrize("form", ["%Y-%m-%d %Z", "%G-W%V"])
def test_a_date_format_that_would_be_misread_is_refused(cli, write, form):
    write(a=pd.date_range("2020-01-01", periods=9, tz="UTC").strftime(form), y=range(9))
    assert "%" in cli.error("describe", "t.csv", "--date-format", form, status=2)


@pytest.mark.parametrize(
    ("text", "name"),
    [('{"a": 1, "b": 2}\n' * 3, "JSON"), ('[{"a": 1}]', "JSON"), ("@relation r\n@data\n", "ARFF")],
)
def test_another_format_is_never_read_as_csv(cli, text, name):
    assert name in cli.error("describe", "-", input=text)


def test_what_only_one_row_has_stays_out_of_models_and_reports(cli, write, x, rng):
    y, size = rng.integers(10**10, 10**11, (2, 400))
    write(x=x, size=size, ward=["private note", *rng.choice(["east", "west"], 399)], y=y)
    cli.train("t.csv", "--report", "r.html", recipe="fast")
    cli.run("inspect", "m.saltus", "t.csv", "--report", "i.html")
    cli.run("export", "m.saltus", "-o", "m.h")
    secrets = [b"private note", *(str(v).encode() for v in [*y, *size])]
    secrets += [np.float64(v).tobytes() for v in size]
    for name in ("m.saltus", "m.h", "r.html", "i.html"):
        data = Path(name).read_bytes()
        assert not [secret for secret in secrets if secret in data], name
    assert cli.json("inspect", "m.saltus")["text"] == {"ward": ["east", "west"]}


def test_runs_far_apart_with_few_seeds_are_no_tie(cli, write, x):
    write(x=x, y=np.sin(3 * x))
    words = [
        "--target",
        "y",
        "--activation",
        "relu,tanh,gelu,elu,selu",
        "--seeds",
        2,
        "--epochs",
        8,
    ]
    assert "Too few seeds to tell" in cli.run("compare", "t.csv", *words).stdout


def test_a_report_has_the_threshold_of_its_scores(cli, write, x, rng):
    cli.train(write(x=x, y=x + rng.normal(size=400) > 0))
    words = ["evaluate", "m.saltus", "t.csv", "--threshold", 0.9, "--report", "r.html"]
    confusion = json.dumps(cli.json(*words)["confusion"], separators=(",", ":"))
    assert set(re.findall(r'"confusion":(\[\[.*?\]\])', Path("r.html").read_text())) == {confusion}


def test_the_c_header_does_not_compile_under_fast_math(cli, write, x):
    cli.train(write(x=x, y=x), "--epochs", 1)
    cli.run("export", "m.saltus", "-o", "m.h")
    done = subprocess.run(["gcc", "-ffast-math", "-fsyntax-only", "m.h"], capture_output=True)
    assert done.returncode != 0
    assert b"fast" in done.stderr


def test_onnx_keeps_a_tiny_centre(cli, write, x):
    tiny = (5 + x) * 1e-50
    cli.train(write(x=tiny, y=x))
    cli.run("export", "m.saltus", "-o", "m.onnx")
    exported = onnxruntime.InferenceSession("m.onnx").run(None, {"x": tiny})[0]
    np.testing.assert_allclose(exported, cli.numbers("t.csv"), atol=1e-4)
