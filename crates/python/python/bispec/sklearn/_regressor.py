"""A scikit-learn regressor for any recipe."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin
from sklearn.utils.validation import assert_all_finite

from .._convert import Floats
from ._estimator import Items, RecipeEstimator


class RecipeRegressor(RegressorMixin, RecipeEstimator):
    """Fits a whole recipe to numbers, as `bispec.train` does. X is what `RecipeClassifier` takes.

    Pass `groups` to `fit`, so that its penalty and its intervals are set on whole held-out subjects.
    If the recipe cuts windows or beats, their values are averaged.

    After `fit`, `model_` is an ordinary `bispec.Model`, which can be saved or opened as a stream.
    """

    def fit(self, X: Items, y: ArrayLike, groups: ArrayLike | None = None) -> "RecipeRegressor":
        """`groups` says who each row of X is of."""
        X, targets = self._checked(X, y, groups)
        numbers = np.asarray(targets, dtype=float)
        assert_all_finite(numbers, input_name="y")
        if len(numbers) < 2:
            raise ValueError(f"y has {len(numbers)} sample, and a regressor needs two")
        self.model_ = self._train(X, [str(number) for number in numbers], groups, "numbers")
        return self

    def predict(self, X: Items) -> Floats:
        """The value of each of X."""
        return self._outputs(X, lambda decision: [decision["value"]])[:, 0]

    def predict_interval(self, X: Items) -> Floats:
        """A row for each of X, with the low and the high end of its 90% interval."""
        return self._outputs(X, lambda decision: [decision["low"], decision["high"]])
