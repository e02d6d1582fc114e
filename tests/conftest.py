import csv
import io
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parent.parent
BUILD = Path(os.environ.get("SALTUS_BUILD", ROOT / "build")).resolve()
RECIPE = os.environ.get("SALTUS_RECIPE", "standard")  # a sanitized build is too slow for that


class Cli:
    """Runs saltus in the test's own folder."""

    path = str(BUILD / "saltus")
    examples = ROOT / "examples"

    def run(self, *words, status=0, **options):
        result = subprocess.run(
            [self.path, *map(str, words)], capture_output=True, text=True, timeout=120, **options
        )
        assert result.returncode == status, result.stderr
        return result

    def error(self, *words, status=1, **options):
        return self.run(*words, status=status, **options).stderr

    def json(self, *words):
        return json.loads(self.run(*words, "--json").stdout)

    def train(self, file, *words, recipe=RECIPE):
        """Trains m.saltus on the column y, and returns the summary."""
        target = [] if "--target" in words else ["--target", "y"]
        return self.json("train", file, "-o", "m.saltus", "--recipe", recipe, *target, *words)

    def predict(self, file, *words):
        text = self.run("predict", "m.saltus", file, *words).stdout
        return list(csv.DictReader(io.StringIO(text)))

    def numbers(self, file, *words, column="prediction"):
        return np.array([float(row[column]) for row in self.predict(file, *words)])


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{BUILD}{os.pathsep}{os.environ['PATH']}")
    return Cli()


@pytest.fixture
def write(tmp_path):
    """Writes columns, given by keyword, as a CSV file."""

    def write_columns(name="t.csv", **columns):
        with (tmp_path / name).open("w", newline="") as file:
            csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])
        return name

    return write_columns


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def x(rng):
    return rng.normal(size=400)
