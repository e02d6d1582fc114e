"""The command line's options, as keyword arguments. None leaves an option to the recipe."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from saltus._tables import label_text
from saltus._threads import thread_count

Columns = str | Sequence[str] | None
Path = str | os.PathLike[str]


@dataclass(eq=False, repr=False, kw_only=True)
class Options:
    recipe: str | None = None
    scaling: str | None = None
    layers: int | Sequence[int] | None = None
    activation: str | Sequence[str] | None = None
    leaky_slope: float | None = None
    bias: bool | None = None
    init: str | None = None
    embeddings: bool | None = None
    embedding_steps: int | None = None
    embedding_frequency: float | None = None
    blend: bool | None = None
    members: int | None = None
    weights: Sequence[Mapping[str, Any]] | None = None
    loss: str | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    momentum: float | None = None
    nesterov: bool | None = None
    beta2: float | None = None
    schedule: str | None = None
    weight_decay: float | None = None
    dropout: float | None = None
    clip: float | None = None
    batch_size: int | None = None
    shuffle: bool | None = None
    epochs: int | None = None
    patience: int | None = None
    target_loss: float | None = None
    time_limit: float | None = None
    trials: int | None = None
    validation: float | None = None
    split: str | None = None
    group: str | None = None
    device: str | None = None
    checkpoint: Path | None = None
    resume: Path | None = None
    ignore: Columns = None
    category: Columns = None
    number: Columns = None
    missing: str | float | Sequence[str | float] | None = None
    decimal: str | None = None
    date_format: str | None = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None


def _listed(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def _native(name: str, value: Any) -> Any:
    if name in ("layers", "activation", "ignore", "category", "number"):
        return _listed(value)
    if name == "missing":
        return [str(item) for item in _listed(value)]
    if name == "class_weight" and isinstance(value, Mapping):
        return [f"{label_text(label)}={weight}" for label, weight in value.items()]
    if name == "class_weight":
        return _listed(value)
    if name == "positive":
        return label_text(value)
    if name == "weights":
        return [{key: np.asarray(part).tolist() for key, part in layer.items()} for layer in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.item() if isinstance(value, np.generic) else value


def native_options(options: Options) -> dict[str, Any]:
    """In the names and forms that the library takes."""
    given = ((field.name, getattr(options, field.name)) for field in fields(options))
    values = {name: _native(name, value) for name, value in given if value is not None}
    seed = options.random_state
    values["seed"] = seed if isinstance(seed, Integral) else check_random_state(seed).randint(2**31)
    values["threads"] = thread_count(options.n_jobs)
    return values
