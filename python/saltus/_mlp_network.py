"""Between scikit-learn's lists of arrays and the engine's flat parameters and rows."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from saltus import _core
from saltus._threads import thread_count

PRELU_SLOPE = 0.25


def engine_name(activation: str) -> str:
    return "sigmoid" if activation == "logistic" else activation


def engine_rows(X: Any, dtype: Any) -> "_core._Rows":
    kind = _core.Rows32 if dtype == np.float32 else _core.Rows64
    if not sparse.issparse(X):
        return kind(X.shape[0], np.ascontiguousarray(X, dtype))
    X = X.tocsr()
    starts, columns = X.indptr.astype(np.int64), X.indices.astype(np.int32, copy=False)
    return kind(X.shape[0], X.data.astype(dtype, copy=False), starts, columns)


class Weights:
    """The fitted attributes that hold a network."""

    hidden_layer_sizes: int | Sequence[int]
    activation: str
    out_activation_: str
    coefs_: list[NDArray[Any]]
    intercepts_: list[NDArray[Any]]
    slopes_: list[NDArray[Any]]

    def _draw_weights(self, widths: list[int], random: np.random.RandomState, dtype: Any) -> None:
        """Glorot's rule, with the draws in scikit-learn's order."""
        self.coefs_, self.intercepts_ = [], []
        for inputs, units in itertools.pairwise(widths):
            limit = np.sqrt(
                (2 if engine_name(self.activation) == "sigmoid" else 6) / (inputs + units)
            )
            self.coefs_.append(random.uniform(-limit, limit, (inputs, units)).astype(dtype))
            self.intercepts_.append(random.uniform(-limit, limit, units).astype(dtype))
        hidden = widths[1:-1] if self.activation == "prelu" else []
        self.slopes_ = [np.full(units, PRELU_SLOPE, dtype) for units in hidden]

    def _shape(self) -> _core.Shape:
        widths = [len(self.coefs_[0]), *map(len, self.intercepts_)]
        return _core.Shape(widths, engine_name(self.activation), engine_name(self.out_activation_))

    def _packed(self, dtype: Any) -> NDArray[Any]:
        blends = [1 - slopes for slopes in getattr(self, "slopes_", [])]
        layers = itertools.zip_longest(self.coefs_, self.intercepts_, blends, fillvalue=())
        return np.concatenate([np.ravel(part) for layer in layers for part in layer], dtype=dtype)

    def _unpack(self, flat: NDArray[Any]) -> None:
        start = 0

        def take(like: NDArray[Any]) -> NDArray[Any]:
            nonlocal start
            start += like.size
            return flat[start - like.size : start].reshape(like.shape)

        coefs, intercepts, slopes = [], [], []
        for layer, (weights, biases) in enumerate(zip(self.coefs_, self.intercepts_, strict=True)):
            coefs.append(take(weights))
            intercepts.append(take(biases))
            if layer < len(getattr(self, "slopes_", [])):
                slopes.append(1 - take(biases))
        self.coefs_, self.intercepts_, self.slopes_ = coefs, intercepts, slopes

    def _outputs(self, X: Any) -> NDArray[Any]:
        dtype = np.result_type(X.dtype, self.coefs_[0].dtype)
        return engine_rows(X, dtype).forward(self._shape(), self._packed(dtype), thread_count())
