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
    for name in wanted.dtype.names:
        np.testing.assert_allclose(
            cli.numbers(model.parent / "rows.csv", column=name), wanted[name], rtol=1e-4, atol=1e-6
        )
