"""The library's options, as keyword arguments. None leaves an option to the recipe."""

import os
import textwrap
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
# The parameters that are not the library's options, with their defaults and help.
OWN = {
    "weights": (None, 'Starting weights: a {"weights": ..., "biases": ...} for each layer'),
    "random_state": (0, "The seed of all random choices"),
    "n_jobs": (None, "Most threads to use (default: the cores allowed)"),
    "verbose": (None, "Whether to show progress"),
}


def _declared(scope: str) -> dict[str, tuple[Any, str]]:
    """The default and help of the options of one kind of estimator, and of all."""
    return {
        name: (None, text) for name, own, _, text in _core.options if own in (scope, "all")
    } | OWN


def parameters_doc(scope: str) -> str:
    """A section for the end of a class's docstring, in NumPy's style."""
    lines = ["", "Parameters", "----------"]
    for name, (default, text) in _declared(scope).items():
        lines += [
            f"{name} : default={default}",
            *(f"    {line}" for line in textwrap.wrap(f"{text}.", 88)),
        ]
    return "\n".join(lines)


def _parameters(scope: str) -> type:
    """A base class whose parameters are those options."""
    fields = [(name, Any, default) for name, (default, _) in _declared(scope).items()]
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
    if name == "monotone" and isinstance(value, Mapping):
        return [f"{column}={sign}" for column, sign in value.items()]
    if name == "monotone" and np.asarray(value).dtype.kind in "iu":  # one for each column
        return [f"{position}={sign}" for position, sign in enumerate(value, 1)]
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
