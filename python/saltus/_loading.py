"""Fitted estimators from model files and from scikit-learn's networks."""

import json
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from saltus import _core
from saltus._estimators import Classifier, Regressor
from saltus._mlp_network import engine_name
from saltus._options import Path
from saltus._tables import label_text, target_names
from saltus._values import values_of


def _estimator_for(model: _core.Model, classes: Any = None) -> Classifier | Regressor:
    kind = Regressor if model.task == "regression" else Classifier
    given = {**model.given, "random_state": model.given.get("seed", 0)}
    for name in ("category", "number"):  # a file's may name its targets
        given[name] = [column for column in given.get(name, []) if column in model.inputs] or None
    if given.get("group") not in model.inputs:  # as when `fit` was given groups
        given["group"] = None
    parameters = {name: given[name] for name in kind._get_param_names() if name in given}
    return kind(**parameters)._adopt(model, None if classes is None else values_of(classes))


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
