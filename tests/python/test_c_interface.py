"""The shared library's C interface, called as a foreign language would call it."""

import ctypes as ct
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest

import saltus

ROOT = Path(__file__).parent.parent.parent
BUILD = Path(os.environ.get("SALTUS_BUILD", ROOT / "build")).resolve()
POINTER, TEXT, SIZE = ct.c_void_p, ct.c_char_p, ct.c_size_t


@pytest.fixture(scope="module")
def c():
    library = ct.CDLL(str(BUILD / "libsaltus.so"))
    for name, (result, *arguments) in {
        "last_error": [TEXT],
        "load": [POINTER, TEXT],
        "save": [ct.c_int, POINTER, TEXT],
        "train_file": [POINTER, TEXT, TEXT],
        "train_arrow": [POINTER, POINTER, TEXT],
        "feature": [TEXT, POINTER, SIZE],
        "label": [TEXT, POINTER, SIZE, SIZE],
        "predict_file": [POINTER, POINTER, TEXT],
        "predict_arrow": [POINTER, POINTER, POINTER],
        "predict_numbers": [POINTER, POINTER, POINTER, SIZE],
        "rows": [SIZE, POINTER],
        "probabilities": [ct.POINTER(ct.c_double), POINTER, ct.POINTER(SIZE)],
        "warning": [TEXT, POINTER, SIZE],
        "free_model": [None, POINTER],
        "free_predictions": [None, POINTER],
    }.items():
        function = getattr(library, f"saltus_{name}")
        function.restype, function.argtypes = result, arguments
        setattr(library, name, function)
    return library


def stream_of(table):
    stream = (POINTER * 5)()
    table.to_reader()._export_to_c(ct.addressof(stream))
    return stream


def test_every_way_in_gives_pythons_predictions(c, cli, write, rng):
    X = rng.normal(size=(300, 2))
    columns = {"a": X[:, 0], "b": X[:, 1], "y": np.where(X[:, 0] > 0, "up", "down")}
    options = json.dumps({"target": "y", "recipe": "fast", "layers": 8, "missing": ["-9"]}).encode()
    model = c.train_arrow(stream_of(pa.table(columns)), options)
    assert [c.feature(model, f) for f in range(3)] == [b"a", b"b", None]
    assert [c.label(model, 0, 1), c.label(model, 0, 2), c.label(model, 1, 0)] == [b"up", None, None]
    assert c.save(model, "é.saltus".encode()) == 0
    wanted = saltus.load("é.saltus").predict_proba(X)
    file = write(**columns).encode()
    for own in [model, c.load("é.saltus".encode()), c.train_file(file, options)]:
        for result in [
            c.predict_numbers(own, X.ctypes.data, 300),
            c.predict_file(own, file),
            c.predict_arrow(own, stream_of(pa.table(columns))),
        ]:
            classes = SIZE()
            chances = c.probabilities(result, classes)
            np.testing.assert_array_equal(
                np.ctypeslib.as_array(chances, (c.rows(result), classes.value)), wanted
            )
            assert c.warning(result, 0) is None
            c.free_predictions(result)
        c.free_model(own)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (b"target=y", "a JSON object"),
        (b'{"target": "z"}', "not a column"),
        (b'{"target": "y", "epoch": 3}', "no option 'epoch'"),
        (b'{"target": "y", "epochs": 2.5}', "cannot be 2.5"),
        (b'{"target": "y", "recipe": "quick"}', "standard"),
        (None, "is null"),
    ],
)
def test_a_failure_is_a_message_and_releases_the_stream(c, options, message):
    stream = stream_of(pa.table({"x": [1, 2, 3], "y": [1.5, 2, 3]}))
    assert c.train_arrow(stream, options) is None
    assert message in c.last_error().decode()
    assert c.train_arrow(stream, b'{"target": "y"}') is None
    assert "released" in c.last_error().decode()


def test_null_and_absent_things_fail_cleanly(c, cli):
    assert c.load(b"absent") is None
    assert "cannot read absent" in c.last_error().decode()
    assert (c.save(None, b"m"), c.predict_file(None, b"t.csv"), c.rows(None)) == (-1, None, 0)
    c.free_model(None)


def test_the_examples_run(cli):
    source = [
        ROOT / "examples" / "c" / "homes.c",
        f"-I{ROOT / 'include'}",
        f"-L{BUILD}",
        "-lsaltus",
    ]
    subprocess.run(["cc", "-std=c99", "-Wall", "-pedantic", "-Werror", *source], check=True)
    linked = os.environ | {"LD_LIBRARY_PATH": str(BUILD)}
    price = subprocess.check_output(["./a.out", cli.examples / "homes.csv"], env=linked)
    assert 300_000 < float(price) < 450_000
    shutil.copy("homes.saltus", "m.saltus")
    new = cli.examples / "homes_new.csv"
    ruby = ["ruby", ROOT / "examples" / "c" / "homes.rb", "m.saltus", new]
    prices = np.array(subprocess.check_output(ruby, env=linked).split(), float)
    np.testing.assert_array_equal(prices, cli.numbers(new))
