from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias

from numpy.typing import NDArray

_Array: TypeAlias = NDArray[Any]
_Options: TypeAlias = dict[str, Any]
_Path: TypeAlias = str | PathLike[str]

version: str
hidden_activations: list[str]

def allowed_cores() -> int: ...

class Table:
    rows: int
    def __init__(self, named: bool, /) -> None: ...
    def add_numbers(
        self, names: Sequence[str], matrix: _Array, kind: str, declared: bool
    ) -> None: ...
    def add_texts(self, name: str, cells: list[Any], declared: bool, /) -> None: ...
    def add_labels(
        self, name: str, labels: Sequence[str], codes: _Array, numeric: bool, /
    ) -> None: ...
    def interpret(self, options: _Options, /) -> None: ...

class Model:
    task: str
    targets: list[str]
    inputs: list[str]
    named: bool
    missing: list[str]
    options: _Options
    summary: dict[str, Any]
    has_numeric_labels: bool
    def labels(self, target: int, /) -> list[str]: ...
    def predict(
        self, table: Table, threshold: float | None, threads: int
    ) -> tuple[_Array, _Array, list[str]]: ...
    def hidden(self, table: Table, layer: int, /) -> _Array: ...
    def save(self, path: _Path, /) -> None: ...

def load(path: _Path, /) -> Model: ...
def import_json(text: str, name: str, /) -> Model: ...
def train(
    table: Table,
    options: _Options,
    validation: Table | None,
    callback: Callable[[dict[str, Any]], bool | None] | None,
) -> Model: ...
def begin_fit(table: Table, options: _Options, classes: Sequence[str], /) -> Model: ...
def continue_fit(model: Model, table: Table, options: _Options, /) -> Model: ...

class Shape:
    def __init__(self, widths: Sequence[int], hidden: str, output: str, /) -> None: ...

class Objective:
    def __init__(self, loss: str, report_scale: float, penalty: float, /) -> None: ...

class Descent:
    def __init__(
        self,
        optimizer: str,
        momentum: float,
        nesterov: bool,
        beta2: float,
        epsilon: float,
        batch: int,
        /,
    ) -> None: ...

class _Session:
    def restore(self, parameters: _Array, first: _Array, second: _Array, steps: int, /) -> None: ...
    def moments(self) -> tuple[_Array, _Array, int]: ...
    def parameters(self) -> _Array: ...
    def train(self, order: _Array, rate: float, dropout: float, seed: int, /) -> float: ...
    def loss(self, rows: _Array, /) -> float: ...
    def gradient(self, rows: _Array, /) -> tuple[float, _Array]: ...

class _Rows:
    def __init__(
        self,
        count: int,
        values: _Array,
        starts: _Array | None = None,
        columns: _Array | None = None,
    ) -> None: ...
    def forward(self, shape: Shape, parameters: _Array, threads: int, /) -> _Array: ...
    def session(
        self,
        targets: _Array,
        weights: _Array | None,
        shape: Shape,
        objective: Objective,
        descent: Descent,
        threads: int,
    ) -> _Session: ...

class Rows32(_Rows): ...
class Rows64(_Rows): ...
