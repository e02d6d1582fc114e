"""A model saved by any release must open, and predict as it did. Never rewrite these files."""

import shutil
from pathlib import Path

import numpy as np
import pytest

SAVED = sorted((Path(__file__).parent.parent / "saved").glob("*.saltus"))


@pytest.mark.parametrize("model", SAVED, ids=lambda path: path.stem)
def test_a_saved_model_predicts_as_it_did(cli, model):
    shutil.copy(model, "m.saltus")
    wanted = np.genfromtxt(model.with_suffix(".csv"), delimiter=",", names=True)
    words = ["--interval", 0.9] if "lower" in wanted.dtype.names else []
    for name in wanted.dtype.names:
        found = cli.numbers(model.parent / "rows.csv", *words, column=name)
        np.testing.assert_allclose(found, wanted[name], rtol=1e-4, atol=1e-6)
