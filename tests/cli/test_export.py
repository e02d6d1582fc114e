import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

import saltus

ACTIVATIONS = saltus._core.hidden_activations
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
COMPILERS = [
    ["gcc", "-std=c99", "-xc"],
    ["clang", "-std=c99", "-xc"],
    ["g++", "-xc++"],
    ["clang++", "-xc++"],
]
TASKS = {
    "binary": "--target flag --positive no --threshold 0.3",
    "multiclass": "--target kind",
    "multilabel": "--target flag,tag",
    "regression": "--target y",
    "two targets": "--target y,count",
    "poisson": "--target count --loss poisson",
}
TARGETS = {"flag", "kind", "tag", "y", "count"}


def features(rng, rows):
    return {
        "x": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
        "stamp": 1.7e9 + rng.integers(0, 50, rows),
        "when": 1.6e9 + rng.integers(0, 10**8, rows),
        "colour": rng.choice(["blue", "green", "red"], rows).astype(object),
        "shop": rng.choice(["", *(f"s{i}" for i in range(30))], rows).astype(object),
    }


def as_cells(columns):
    return {**columns, "when": columns["when"].astype("datetime64[s]")}


@pytest.fixture
def new(write, rng):
    """Writes t.csv to train on and new.csv to predict, and returns the columns of new.csv."""
    columns = features(rng, 2500)
    y = np.nan_to_num(columns["x"]) + (columns["colour"] == "red") + columns["stamp"] % 2
    targets = {"y": y, "count": rng.poisson(abs(y)), "tag": (y > 2) * 1}
    write(
        **as_cells(columns),
        **targets,
        flag=np.where(y > 1, "yes", "no"),
        kind=np.digitize(y, [0, 1]),
    )
    columns = features(rng, 12)
    columns["colour"][:5] = ["blue", "red", "mauve", "", "NA"]
    columns["shop"][:4] = ["s0", "s9", "", "elsewhere"]
    columns["x"][:4] = [np.nan, -999, 7, -7]
    columns["stamp"][4] = np.nan
    write("new.csv", **as_cells(columns))
    return columns


def train(cli, task, *words, recipe="plain"):
    chosen = TASKS[task].split()
    ignored = ",".join(TARGETS - set(chosen[1].split(",")))
    cli.train(
        "t.csv",
        *chosen,
        "--ignore",
        ignored,
        "--missing",
        -999,
        "--epochs",
        2,
        *words,
        recipe=recipe,
    )


def by_onnx(cli, columns, *words):
    cli.run("export", "m.saltus", "-o", "m.onnx", *words)
    onnx.checker.check_model("m.onnx", full_check=True)
    session = onnxruntime.InferenceSession("m.onnx")
    metadata = session.get_modelmeta().custom_metadata_map
    if "numbers" in metadata:
        numbers = [columns[name] for name in json.loads(metadata["numbers"])]
        columns = columns | {"numbers": np.column_stack(numbers)}
    outputs = session.run(None, {given.name: columns[given.name] for given in session.get_inputs()})
    return np.column_stack(outputs), metadata


def by_c(cli, columns, targets, classes, *words):
    cli.run("export", "m.saltus", "-o", "m.h", *words)
    lines = ['#include <stdio.h>\n#include "m.h"\nint main(void) {\nm_input in; m_output out;']
    for row in range(len(columns["x"])):
        for name, cells in columns.items():
            text = (
                f'm_{name}_from_text("{cells[row]}")'
                if cells.dtype == object
                else str(cells[row]).upper()
            )
            lines.append(f"in.{name} = {text};")
        results = [f"prediction[{t}]" for t in range(targets)] if targets > 1 else ["prediction"]
        results += [
            r.replace("prediction", s) for s in ["lower", "upper"] if words for r in results
        ]
        results += [f"probabilities[{c}]" for c in range(classes)]
        lines += [
            "m_predict(&in, &out);",
            *(f'printf("%.17g ", (double)out.{r});' for r in results),
        ]
    Path("main.c").write_text("\n".join([*lines, "return 0;}\n"]))
    subprocess.run([*COMPILERS[0], *STRICT, "main.c", "-lm"], check=True)
    return np.array(subprocess.check_output("./a.out").split(), float).reshape(
        len(columns["x"]), -1
    )


@pytest.mark.parametrize("seed", range(6))
def test_every_interface_agrees_on_a_random_table_with_messy_spellings(cli, write, seed):
    rng = np.random.default_rng(seed)
    rows = rng.integers(40, 200)
    styles = [str, str, str.upper, str.title, "{} ".format, " {}".format, lambda _: ""]
    columns = {"x": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows).round(3))}
    for name in "abc"[: rng.integers(1, 4)]:
        words = [f"{name}{letter}ton" for letter in "bcdfghjklmnp"[: rng.integers(2, 13)]]
        cells = [styles[rng.integers(len(styles))](rng.choice(words)) for _ in range(rows)]
        columns[name] = np.array([*cells[:-2], "", cells[0]], dtype=object)
    columns["x"][-2] = np.nan
    cli.train(write(**columns, y=rng.normal(size=rows)), "--epochs", 2, "--members", 2)
    frame = pd.DataFrame(columns)
    frame.to_csv("new.csv", index=False)
    wanted = cli.numbers("new.csv")
    assert len(wanted) == rows
    model = saltus.load("m.saltus")
    for X in (frame, frame.to_numpy()):
        np.testing.assert_allclose(model.predict(X), wanted, rtol=1e-5, atol=1e-6)
    assert_exports_agree(cli, columns)


@pytest.mark.parametrize(
    ("task", "words"),
    [("regression", "--monotone x=+,when=-"), ("two targets", ""), ("poisson", "--exposure stamp")],
)
def test_exports_carry_intervals(cli, new, write, task, words):
    new["stamp"][4] = 0
    write("new.csv", **as_cells(new))
    train(cli, task, *words.split(), recipe="fast")
    rows = pd.DataFrame(cli.predict("new.csv", "--interval", 0.8)).astype(float)
    wanted = np.column_stack([rows.filter(like=name) for name in ["prediction", "lower", "upper"]])
    level = ["--interval", 0.8]
    for got in [by_onnx(cli, new, *level)[0], by_c(cli, new, rows.shape[1] // 3, 0, *level)]:
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-4)
    subprocess.run("cc -DSALTUS_SELF_TEST -x c m.h -lm && ./a.out", shell=True, check=True)


def test_the_onnx_graph_does_not_grow_with_the_columns(cli, write, rng):
    sizes = []
    for count in [4, 40]:
        columns = {f"x{i}": rng.normal(size=300) for i in range(count)}
        cli.train(write(**columns, y=columns["x0"]), "--epochs", 1, "--no-derive", recipe="fast")
        cli.run("export", "m.saltus", "-o", "m.onnx")
        sizes.append(len(onnx.load("m.onnx").graph.node))
    assert sizes[0] == sizes[1]


def assert_exports_agree(cli, columns):
    rows = cli.predict("new.csv")
    names = [name for name in rows[0] if name.startswith("prediction")]
    from_onnx, metadata = by_onnx(cli, columns)
    if "labels" in metadata:
        labels = json.loads(metadata["labels"])
        for name, own in zip(names, labels if len(names) > 1 else [labels], strict=True):
            rows = [{**row, name: own.index(row[name])} for row in rows]
    wanted = np.array([list(row.values()) for row in rows], float)
    from_matrix = by_onnx(cli, columns, "--inputs", "matrix")[0]
    for got in [
        from_onnx,
        from_matrix,
        by_c(cli, columns, len(names), wanted.shape[1] - len(names)),
    ]:
        np.testing.assert_allclose(got, wanted, rtol=1e-4, atol=1e-5)


def assert_json_reads_back(cli):
    wanted = cli.predict("new.csv")
    cli.run("export", "m.saltus", "-o", "m.json")
    cli.run("import", "m.json", "-o", "m.saltus")
    assert cli.predict("new.csv") == wanted


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_every_activation(cli, new, activation):
    train(
        cli,
        "regression",
        "--layers",
        "9,6",
        "--activation",
        activation,
        "--leaky-slope",
        0.037,
        "--init",
        "uniform",
    )
    assert_exports_agree(cli, new)
    assert_json_reads_back(cli)


@pytest.mark.parametrize("recipe", ["plain", "fast", "standard"])
@pytest.mark.parametrize("task", TASKS)
def test_every_task_and_recipe(cli, new, task, recipe):
    train(cli, task, "--layers", "10", recipe=recipe)
    assert_exports_agree(cli, new)
    if recipe == "plain":
        assert_json_reads_back(cli)
    else:
        assert "--recipe plain" in cli.error("export", "m.saltus", "-o", "m.json")


def test_the_unlike_networks_of_a_search(cli, new):
    train(cli, "multiclass", "--members", 2, "--trials", 9, recipe="best")
    winners = cli.json("inspect", "m.saltus")["search"]["winners"]
    assert len({(*winner["layers"], *winner["activation"]) for winner in winners}) > 1
    assert_exports_agree(cli, new)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_the_self_test_passes_until_a_weight_is_changed(cli, new, compiler):
    def self_test():
        subprocess.run([*compiler, *STRICT, "-O2", "-DSALTUS_SELF_TEST", "m.h", "-lm"], check=True)
        return subprocess.run("./a.out").returncode

    train(cli, "multiclass", "--layers", "96,7", recipe="standard")
    summary = cli.run("export", "m.saltus", "-o", "m.h").stdout
    assert all(part in summary for part in ["flash", "stack", "spelled"])
    assert self_test() == 0
    Path("m.h").write_text(Path("m.h").read_text().replace("mean[i] /= ", "mean[i] /= 1.01f * "))
    assert self_test() == 1


@pytest.mark.parametrize("level", ["-O2", "-O3", "-Os"])
def test_the_optimiser_finds_nothing_to_warn_of(cli, new, level):
    train(cli, "two targets", recipe="fast")
    cli.run("export", "m.saltus", "-o", "m.h")
    subprocess.run([*COMPILERS[0], *STRICT, level, "-DSALTUS_SELF_TEST", "m.h", "-lm"], check=True)
    subprocess.run("./a.out", check=True)


def test_hostile_names_stay_text_and_two_models_share_a_program(cli, write, rng):
    texts = [
        "*/ int x; /*",
        'q"\\',
        "??/",
        "東京",
        "Москва",
        "missing",
        "a b",
        "a_b",
        "line\nbreak",
    ]
    names = ["int", "class", "NAN", "9 lives", "prediction", "_0", "input", *texts]
    columns = {
        name: rng.choice(texts, 200) if i % 2 else rng.normal(size=200)
        for i, name in enumerate(names)
    }
    cli.train(
        write(**columns, y=rng.choice(texts, 200)),
        "--layers",
        3,
        "--epochs",
        1,
        "--no-bias",
        "--scaling",
        "none",
    )
    for name in ["1st.h", "class.h"]:
        cli.run("export", "m.saltus", "-o", name)
    Path("both.c").write_text(
        '#include "1st.h"\n#include "class.h"\n#include "1st.h"\nint main(void) { return 0; }\n'
    )
    for compiler in COMPILERS:
        subprocess.run([*compiler, *STRICT, "-fsyntax-only", "both.c"], check=True)
    subprocess.run([*COMPILERS[0], *STRICT, "-DSALTUS_SELF_TEST", "1st.h", "-lm"], check=True)
    subprocess.run("./a.out", check=True)
    columns = {
        name: cells.astype(object) if cells.dtype.kind == "U" else cells
        for name, cells in columns.items()
    }
    outputs, metadata = by_onnx(cli, {**columns, "input_prediction": columns["prediction"]})
    labels = np.array(json.loads(metadata["labels"]))[outputs[:, 0].astype(int)]
    assert labels.tolist() == [
        row["prediction"] for row in cli.json("predict", "m.saltus", "t.csv")
    ]


@pytest.mark.parametrize(
    ("old", "new_text", "named"),
    [
        ('"task": "binary",', "", "'task' is missing"),
        ('"threshold"', '"treshold"', "'treshold'"),
        ("0.6", "6", "'threshold'"),
        ("[0.2], [0.2]", "[0.2]", "'layers[0].weights'"),
        ("[0.3]", '["x"]', "'layers[0].weights[0]'"),
        ("[0.3]", "[0.3, 1]", "'layers[0].weights[0]'"),
        ('"sigmoid"', '"relu"', "'layers[0].activation'"),
        ('"sigmoid"', '"swoosh"', "'layers[0].activation'"),
        ('"x2"', '"x1"', "'inputs[1].name'"),
        ("}]\n}", "", "not JSON"),
    ],
)
def test_malformed_json_names_the_key(cli, old, new_text, named):
    Path("n.json").write_text((cli.examples / "neuron.json").read_text().replace(old, new_text))
    assert named in cli.error("import", "n.json", "-o", "m.saltus")
    assert not Path("m.saltus").exists()
