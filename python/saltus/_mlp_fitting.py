"""scikit-learn's parameters, row order and stopping rules, round the engine's epoch."""

import warnings
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from sklearn.base import BaseEstimator, is_classifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state
from sklearn.utils.validation import _check_sample_weight
from typing_extensions import Self

from saltus import _core
from saltus._mlp_network import Weights, engine_rows
from saltus._threads import thread_count

NO_MOMENTS: NDArray[Any] = np.empty(0)


@dataclass
class OptimizerState:
    learning_rate: float
    moments: tuple[NDArray[Any], NDArray[Any], int] = (NO_MOMENTS, NO_MOMENTS, 0)


@dataclass
class Problem:
    X: Any
    y: NDArray[Any]  # [rows, outputs]
    weights: NDArray[Any] | None
    random: np.random.RandomState
    training: NDArray[np.uint32] = field(init=False)
    validation: NDArray[np.uint32] = field(init=False)


@dataclass(eq=False, repr=False, kw_only=True)
class Perceptron(Weights, BaseEstimator):
    """What MLPClassifier and MLPRegressor share."""

    solver: str = "adam"
    alpha: float = 0.0001
    batch_size: int | str = "auto"
    learning_rate: str = "constant"
    learning_rate_init: float = 0.001
    power_t: float = 0.5
    max_iter: int = 200
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = None
    tol: float = 0.0001
    verbose: bool | int = False
    warm_start: bool = False
    momentum: float = 0.9
    nesterovs_momentum: bool = True
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: float = 10
    max_fun: int = 15000
    dropout: float = 0.0

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains anew, or from the present weights with `warm_start`."""
        return self._fit(X, y, sample_weight, incremental=False)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _prepare(self, X: Any, y: Any, *, first: bool) -> tuple[Any, NDArray[Any]]:
        """Checks the data, sets `out_activation_`, and gives y as [rows, outputs]."""
        raise NotImplementedError

    def _score(self, y: NDArray[Any], outputs: NDArray[Any], weights: Any) -> float:
        raise NotImplementedError

    def _row_weights(self, y: NDArray[Any], weights: NDArray[Any] | None) -> NDArray[Any] | None:
        return weights

    def _is_stochastic(self) -> bool:
        if self.solver == "lbfgs":
            raise AttributeError("partial_fit is only available for the solvers sgd and adam.")
        return True

    def _fit(self, X: Any, y: Any, sample_weight: Any, *, incremental: bool) -> Self:
        self._validate_params()
        hidden = np.atleast_1d(self.hidden_layer_sizes).tolist()
        if any(units <= 0 for units in hidden):
            raise ValueError(f"hidden_layer_sizes must be > 0, got {hidden}.")
        if self.early_stopping and incremental:
            raise ValueError("partial_fit does not support early_stopping=True")
        if self.dropout and self.solver == "lbfgs":
            raise ValueError("dropout needs the solver sgd or adam.")
        first = not hasattr(self, "coefs_") or not (self.warm_start or incremental)
        X, y = self._prepare(X, y, first=first)
        if sample_weight is not None:
            sample_weight = _check_sample_weight(sample_weight, X, ensure_non_negative=True)
        problem = Problem(
            X, y, self._row_weights(y, sample_weight), check_random_state(self.random_state)
        )
        self.n_outputs_ = y.shape[1]
        if first:
            self._begin([X.shape[1], *hidden, y.shape[1]], problem)
        if self.solver == "lbfgs":
            self._fit_lbfgs(problem)
        else:
            self._fit_epochs(problem, incremental)
        has_diverged = not np.isfinite(self.loss_) and not self.early_stopping
        if has_diverged or not np.isfinite(self._packed(np.float64)).all():
            raise ValueError(
                "Solver produced non-finite parameter weights. The input data may contain large "
                "values and need to be preprocessed."
            )
        return self

    def _begin(self, widths: list[int], problem: Problem) -> None:
        self._draw_weights(widths, problem.random, problem.X.dtype)
        self.n_layers_, self.n_iter_, self.t_ = len(widths), 0, 0
        self.__dict__.pop("_optimizer", None)
        if self.solver != "lbfgs":
            self._begin_curves()

    def _begin_curves(self) -> None:
        validates = self.early_stopping
        self.loss_curve_: list[float] = []
        self.validation_scores_: Any = [] if validates else None
        self.validation_loss_curve_: Any = [] if validates else None
        self.best_validation_score_: Any = -np.inf if validates else None
        self.best_loss_: Any = None if validates else np.inf
        self._no_improvement_count = 0

    def _session(self, problem: Problem, dtype: Any, batch: int, alpha: float) -> "_core._Session":
        output, y = self.out_activation_, problem.y
        loss = {"identity": "squared", "exp": "poisson"}.get(output, "cross_entropy")
        is_sgd = self.solver == "sgd"
        settings = _core.MlpSettings(
            loss=loss,
            # scikit-learn reports the squared error's mean over outputs, but descends their sum.
            report_scale=1 / y.shape[1] if loss == "squared" else 1,
            penalty=alpha,
            optimizer="sgd" if is_sgd else "adam",
            momentum=self.momentum if is_sgd else self.beta_1,
            nesterov=bool(self.nesterovs_momentum),
            beta2=self.beta_2,
            epsilon=self.epsilon,
            batch_size=batch,
            threads=thread_count(),
        )
        targets = np.ascontiguousarray(y.argmax(1) if output == "softmax" else y, dtype)
        weights = None if problem.weights is None else np.ascontiguousarray(problem.weights, dtype)
        return engine_rows(problem.X, dtype).session(targets, weights, self._shape(), settings)

    def _fit_lbfgs(self, problem: Problem) -> None:
        rows = np.arange(len(problem.y), dtype=np.uint32)
        session = self._session(problem, np.float64, len(rows), self.alpha)

        def loss_and_gradient(parameters: NDArray[Any]) -> tuple[float, NDArray[Any]]:
            session.restore(parameters, NO_MOMENTS, NO_MOMENTS, 0)
            return session.gradient(rows)

        limits = {"maxfun": self.max_fun, "maxiter": self.max_iter, "gtol": self.tol}
        start = self._packed(np.float64)
        result = minimize(loss_and_gradient, start, method="L-BFGS-B", jac=True, options=limits)
        self._unpack(result.x)
        self.n_iter_, self.loss_ = min(result.nit, self.max_iter), result.fun
        if result.status != 0:
            message = (
                f"lbfgs failed to converge after {self.n_iter_} iteration(s) "
                f"(status={result.status}): {result.message}. Raise max_iter, or scale the data."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _split(self, problem: Problem) -> None:
        problem.training = rows = np.arange(len(problem.y), dtype=np.uint32)
        if not self.early_stopping:
            return
        strata = problem.y if is_classifier(self) and self.n_outputs_ == 1 else None
        problem.training, problem.validation = train_test_split(
            rows, test_size=self.validation_fraction, random_state=problem.random, stratify=strata
        )
        if len(problem.validation) < 2:
            raise ValueError(
                "The validation set is too small. Raise validation_fraction, or add rows."
            )

    def _batch(self, rows: int) -> int:
        if isinstance(self.batch_size, str):
            return min(200, rows)
        if self.batch_size > rows:
            message = (
                "Got `batch_size` less than 1 or larger than sample size. It is going to be clipped"
            )
            warnings.warn(message, stacklevel=5)
        return min(self.batch_size, rows)

    def _fit_epochs(self, problem: Problem, incremental: bool) -> None:
        self._split(problem)
        if not hasattr(self, "loss_curve_") or (self.best_loss_ is None) != bool(
            self.early_stopping
        ):
            self._begin_curves()
        if not incremental or not hasattr(self, "_optimizer"):
            self._optimizer = OptimizerState(self.learning_rate_init)
        dtype = np.result_type(problem.X.dtype, self.coefs_[0].dtype)
        session = self._session(problem, dtype, self._batch(len(problem.training)), self.alpha)
        self._best = self._packed(dtype)
        session.restore(self._best, *self._optimizer.moments)
        self.n_iter_, self.loss_ = 0, getattr(self, "loss_", 0.0)
        try:
            if (
                not self._run_epochs(session, problem, 1 if incremental else self.max_iter)
                and not incremental
            ):
                message = (
                    f"Stochastic Optimizer: Maximum iterations ({self.max_iter}) reached and the "
                    "optimization hasn't converged yet."
                )
                warnings.warn(message, ConvergenceWarning, stacklevel=4)
        except KeyboardInterrupt:
            warnings.warn("Training interrupted by user.", stacklevel=4)
        self._optimizer.moments = session.moments()
        self._unpack(self._best if self.early_stopping else session.parameters())
        del self._best

    def _run_epochs(self, session: "_core._Session", problem: Problem, epochs: int) -> bool:
        """True if training converged."""
        order = problem.training.astype(np.intp)  # the type that NumPy shuffles fastest
        judge = (
            self._session(problem, self._best.dtype, len(order), 0) if self.early_stopping else None
        )
        for _ in range(epochs):
            if self.shuffle:
                problem.random.shuffle(order)
            seed = problem.random.randint(2**31) + self.t_ if self.dropout else 0
            self.loss_ = session.train(
                order.astype(np.uint32), self._optimizer.learning_rate, self.dropout, seed
            )
            self.n_iter_ += 1
            self.t_ += len(order)
            self.loss_curve_.append(self.loss_)
            self._say(f"Iteration {self.n_iter_}, loss = {self.loss_:.8f}")
            stalled = self._validate(session, judge, problem) if judge else self._follow_loss()
            self._no_improvement_count = self._no_improvement_count + 1 if stalled else 0
            if self.solver == "sgd" and self.learning_rate == "invscaling":
                self._optimizer.learning_rate = (
                    self.learning_rate_init / (self.t_ + 1) ** self.power_t
                )
            if self._no_improvement_count > self.n_iter_no_change and not self._lower_rate():
                return True
        return False

    def _follow_loss(self) -> bool:
        """True if the epoch gained less than `tol`."""
        stalled = bool(self.loss_ > self.best_loss_ - self.tol)
        self.best_loss_ = min(self.best_loss_, self.loss_)
        return stalled

    def _validate(
        self, session: "_core._Session", judge: "_core._Session", problem: Problem
    ) -> bool:
        """The same on the validation rows. `judge` scores them without the penalty."""
        rows, parameters = problem.validation, session.parameters()
        judge.restore(parameters, NO_MOMENTS, NO_MOMENTS, 0)
        self.validation_loss_curve_.append(judge.loss(rows))
        outputs = engine_rows(problem.X[rows], parameters.dtype).forward(
            self._shape(), parameters, thread_count()
        )
        weights = None if problem.weights is None else problem.weights[rows]
        score = (
            self._score(problem.y[rows], outputs, weights) if np.isfinite(outputs).all() else np.nan
        )
        self.validation_scores_.append(score)
        self._say(f"Validation score: {score:f}")
        stalled = bool(score < self.best_validation_score_ + self.tol)
        if score > self.best_validation_score_:
            self.best_validation_score_, self._best = score, parameters
        return stalled

    def _lower_rate(self) -> bool:
        """After a stall: True if the adaptive schedule goes on at a lower rate."""
        measure = "Validation score" if self.early_stopping else "Training loss"
        stall = (
            f"{measure} did not improve more than tol={self.tol:f} "
            f"for {self.n_iter_no_change} consecutive epochs."
        )
        adapts = self.solver == "sgd" and self.learning_rate == "adaptive"
        if not adapts or self._optimizer.learning_rate <= 1e-6:
            self._say(f"{stall} Stopping.")
            return False
        self._optimizer.learning_rate /= 5
        self._no_improvement_count = 0
        self._say(f"{stall} Setting learning rate to {self._optimizer.learning_rate:f}")
        return True

    def _say(self, line: str) -> None:
        if self.verbose:
            print(line)
