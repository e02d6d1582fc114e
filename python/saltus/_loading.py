"""Fitted estimators from model files and from scikit-learn's networks."""

import json
from dataclasses import fields
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from saltus import _core
from saltus._estimators import Classifier, Regressor
from saltus._mlp_network import engine_name
from saltus._options import Path
from saltus._tables import label_text, target_names


def _estimator_for(model: _core.Model, classes: Any = None) -> Classifier | Regressor:
    kind = Regressor if model.task == "regression" else Classifier
    stored = {**model.options, "missing": model.missing, "random_state": model.options["seed"]}
    # Each of these is an error beside any other loss, even at its default.
    for name, loss in [("huber_delta", "huber"), ("quantile", "quantile")]:
        stored[name] = stored[name] if stored["loss"] == loss else None
    # A new search must be free to draw these again.
    for winner in json.loads(model.summary).get("search", {}).get("winners", [])[:1]:
        stored.update(dict.fromkeys(winner.keys() - {"loss"}))
    given = {field.name: stored.get(field.name) for field in fields(kind)}
    kept = {
        name: value for name, value in given.items() if name == "layers" or value not in ("", [])
    }
    return kind(**kept)._adopt(model, classes)


def load(path: Path) -> Classifier | Regressor:
    """Opens a model file from Python, C++ or the command line."""
    return _estimator_for(_core.load(path))


def import_json(path: Path) -> Classifier | Regressor:
    """Makes a model from a network in JSON, exported or written by hand."""
    return _estimator_for(_core.import_model(path))


def from_sklearn(mlp: Any) -> Classifier | Regressor:
    """Turns a fitted MLPClassifier or MLPRegressor, scikit-learn's or ours, into a Saltus model."""
    check_is_fitted(mlp, "coefs_")
    named = hasattr(mlp, "feature_names_in_")
    names = (
        list(mlp.feature_names_in_)
        if named
        else [f"column_{i + 1}" for i in range(mlp.n_features_in_)]
    )
    layers = [
        {"activation": engine_name(mlp.activation), "weights": w.tolist(), "biases": b.tolist()}
        for w, b in zip(mlp.coefs_, mlp.intercepts_, strict=True)
    ]
    for layer, slopes in zip(layers, getattr(mlp, "slopes_", []), strict=False):
        layer["blend"] = (1 - slopes).tolist()
    layers[-1]["activation"] = engine_name(mlp.out_activation_)
    task, classes = "regression", None
    if mlp.out_activation_ == "logistic" and mlp.n_outputs_ > 1:
        task, labels = "multilabel", {"labels": ["0", "1"], "numeric": True}
    elif hasattr(mlp, "classes_"):
        task, classes = "binary" if mlp.n_outputs_ == 1 else "multiclass", np.asarray(mlp.classes_)
        labels = {
            "labels": [label_text(c) for c in classes],
            "numeric": classes.dtype.kind in "fiu",
        }
    else:
        labels = {}
    targets = target_names(None, mlp.n_outputs_ if classes is None else 1, names)
    document = {
        "task": task,
        "header": named,
        "scaling": "none",
        "inputs": [{"name": name} for name in names],
        "targets": [{"name": name, **labels} for name in targets],
        "layers": layers,
    }
    return _estimator_for(_core.import_json(json.dumps(document), "the MLP"), classes)
