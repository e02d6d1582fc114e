"""The library's options, as keyword arguments. None leaves an option to the recipe."""

import os
from collections.abc import Mapping
from dataclasses import make_dataclass
from numbers import Integral
from typing import TYPE_CHECKING, Any

import numpy as np
from sklearn.utils import check_random_state

from saltus import _core
from saltus._tables import label_text
from saltus._threads import thread_count

Path = str | os.PathLike[str]
LISTS = {name for name, _, is_list, _ in _core.options if is_list}
OWN_DEFAULTS = {"weights": None, "random_state": 0, "n_jobs": None, "verbose": None}


def _parameters(scope: str) -> type:
    """A base class whose parameters are the options of one kind of estimator, and of all."""
    defaults = {name: None for name, own, _, _ in _core.options if own in (scope, "all")}
    fields = [(name, Any, value) for name, value in (defaults | OWN_DEFAULTS).items()]
    return make_dataclass(f"{scope.title()}Options", fields, eq=False, repr=False, kw_only=True)


if TYPE_CHECKING:

    class ClassOptions:
        def __init__(self, **options: Any) -> None: ...

    RegressionOptions = ClassOptions
else:
    ClassOptions, RegressionOptions = _parameters("classes"), _parameters("regression")


def _native(name: str, value: Any) -> Any:
    if name == "class_weight" and isinstance(value, Mapping):
        return [f"{label_text(label)}={weight}" for label, weight in value.items()]
    if name in LISTS:
        items = list(value) if np.iterable(value) and not isinstance(value, str) else [value]
        return items if name == "layers" else [str(item) for item in items]
    if name == "memory":
        return str(value)
    if name == "positive":
        return label_text(value)
    if name == "weights":
        return [{key: np.asarray(part).tolist() for key, part in layer.items()} for layer in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def native_options(estimator: Any) -> dict[str, Any]:
    """In the names and forms that the library takes."""
    given = ((name, getattr(estimator, name)) for name in estimator.__dataclass_fields__)
    values = {name: _native(name, value) for name, value in given if value is not None}
    seed = estimator.random_state
    values["seed"] = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
    values["threads"] = thread_count(estimator.n_jobs)
    return values
