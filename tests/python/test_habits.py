"""What users of scikit-learn and of boosted trees expect of an estimator."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.metrics import log_loss, root_mean_squared_error

import saltus


@pytest.fixture
def X(rng):
    return rng.normal(size=(1000, 6))


def test_groups_stay_on_one_side(rng):
    groups = rng.integers(0, 100, 2000)
    X, y = (
        rng.normal(size=(100, 8))[groups],
        rng.normal(size=100)[groups] + rng.normal(size=2000) / 9,
    )
    model = saltus.Regressor(recipe="fast")
    assert model.fit(X, y).summary_["validation"]["r2"] > 0.8
    with pytest.warns(UserWarning, match="no better"):
        assert model.fit(X, y, groups=groups.astype(str)).summary_["validation"]["r2"] < 0.1
    assert model.n_features_in_ == 8
    assert model.predict(X).shape == (2000,)


def test_out_of_fold_predictions_give_the_printed_score(X, rng):
    y = np.where(rng.random(1000) < 0.05, np.nan, X[:, 0] + rng.normal(size=1000))
    with pytest.warns(UserWarning, match="missing target"):
        model = saltus.Regressor(recipe="fast").fit(X, y)
    known = ~np.isnan(y)
    assert np.isnan(model.oof_predictions_[~known]).all()
    error = root_mean_squared_error(y[known], model.oof_predictions_[known])
    assert error == pytest.approx(model.summary_["validation"]["rmse"])

    labels = np.array(["10", "9", "x"], object)[np.digitize(X[:, 0], [-1, 0])]
    model = pickle.loads(pickle.dumps(saltus.Classifier(recipe="fast").fit(X, labels)))
    loss = log_loss(labels, model.oof_predictions_, labels=model.classes_)
    assert loss == pytest.approx(model.summary_["validation"]["log_loss"], rel=1e-3)
    assert not hasattr(
        model.set_params(recipe="plain", validation=0).fit(X, labels), "oof_predictions_"
    )


def test_out_of_fold_predictions_of_a_sample_are_in_their_rows(rng):
    X = rng.normal(size=(30_000, 2))
    found = saltus.Regressor(recipe="fast", memory="50MB").fit(X, X[:, 0]).oof_predictions_
    assert 0 < np.isfinite(found).sum() < len(found) == 30_000
    assert np.nanmean(abs(found - X[:, 0])) < 0.2


def test_importances_serve_feature_selection(X, tmp_path):
    y = X[:, 1] * X[:, 4] + X[:, 2]
    X[:, 0] = 1
    model = saltus.Regressor(recipe="fast")
    assert list(RFE(model, n_features_to_select=3).fit(X, y).get_support(indices=True)) == [1, 2, 4]
    assert list(SelectFromModel(model).fit(X, y).get_support(indices=True)) == [1, 2, 4]
    model.fit(X, y).save(tmp_path / "m")
    shares = saltus.load(tmp_path / "m").feature_importances_
    assert (shares[0], shares.sum()) == (0, pytest.approx(1))
    np.testing.assert_array_equal(shares, model.feature_importances_)


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_input_gives_the_dense_model(X, kind):
    X[abs(X) < 1] = 0
    model = saltus.Regressor(recipe="fast", epochs=3)
    wanted = model.fit(X, X[:, 0]).predict(X)
    np.testing.assert_array_equal(model.fit(kind(X), X[:, 0]).predict(kind(X)), wanted)
    with pytest.raises(ValueError, match="past the limit"):
        model.predict(kind((100_000, 100_000)))


@pytest.mark.parametrize("kind", [saltus.Classifier, saltus.Regressor])
def test_every_parameter_is_in_the_docstring(kind):
    for name in kind().get_params():
        assert f"\n{name} : default=" in kind.__doc__


@pytest.mark.parametrize("library", [pd, pl])
def test_contributions_come_as_the_frame_that_was_given(X, library):
    frame = library.DataFrame({"b": X[:, 0], "same": np.ones(1000), "a": X[:, 1]})
    model = saltus.Regressor(recipe="fast").fit(frame, 3 * X[:, 0])
    reasons = model.contributions(frame[["a", "b", "same"]])
    assert (type(reasons), list(reasons.columns)) == (library.DataFrame, ["a", "b", "same", "base"])
    np.testing.assert_allclose(reasons.to_numpy().sum(1), model.predict(frame), atol=1e-9)
    assert np.corrcoef(reasons["b"], X[:, 0])[0, 1] > 0.99
    assert not reasons["same"].to_numpy().any()


def test_intervals_have_a_pair_for_each_target(X):
    model = saltus.Regressor(recipe="fast", monotone=[1, 0, 0, 0, 0, 0])
    assert model.fit(X, X[:, 0]).predict_interval(X[:5]).shape == (5, 2)
    Y = np.column_stack([X[:, 0], X[:, 0] + 100 * X[:, 5]])
    widths = np.diff(
        model.fit(X[:, :5].repeat([1, 1, 1, 1, 2], 1), Y).predict_interval(X[:, [0, 1, 2, 3, 4, 4]])
    )
    assert widths.shape == (1000, 2, 1)
    assert widths[:, 0].mean() < 3 < 250 < widths[:, 1].mean()
    with pytest.raises(ValueError, match="has no intervals"):
        model.partial_fit(X, Y).predict_interval(X)


def test_evaluate_takes_groups_by_name_or_by_value(X):
    frame = pd.DataFrame({"x": X[:, 0], "side": np.where(X[:, 1] > 0, "left", "right")})
    model = saltus.Classifier(recipe="fast", ignore="side").fit(frame, X[:, 0] > 0)
    named = model.evaluate(frame, X[:, 0] > 0, by="side", costs=(1, 2))
    assert named == model.evaluate(frame, X[:, 0] > 0, by=frame.side, costs=[1, 2])
    assert [group["rows"] for group in named["groups"]] == [sum(X[:, 1] > 0), sum(X[:, 1] <= 0)]
