"""A scikit-learn classifier for any recipe."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from .._convert import Floats
from ._estimator import Items, RecipeEstimator


class RecipeClassifier(ClassifierMixin, RecipeEstimator):
    """Fits a whole recipe, as `bispec.train` does: its features, copies, steps, search and classifier.

    X is one of these:

    - paths of recordings, or for a recipe with modalities, a dictionary of paths for each;
    - with `rate`, signals of any lengths, or an array with one in each row;
    - else a matrix of features, for which only the recipe's steps and classifier are used.

    Pass `groups` to `fit`, so that its search and calibration hold out whole subjects. If the recipe
    cuts windows or beats, each has its recording's label, and their probabilities are averaged.

    After `fit`, `model_` is an ordinary `bispec.Model`, which can be saved or opened as a stream.
    """

    def fit(self, X: Items, y: ArrayLike, groups: ArrayLike | None = None) -> "RecipeClassifier":
        """`groups` says who each row of X is of."""
        X, targets = self._checked(X, y, groups)
        check_classification_targets(targets)
        self.classes_, codes = np.unique(targets, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has only one class, and a classifier needs two")
        labels = [str(self.classes_[code]) for code in codes]
        self.model_ = self._train(X, labels, groups, "classes")
        if own := set(self.model_.classes) - set(labels):
            raise ValueError(
                f"these recordings have annotations, such as {min(own)!r}, which label their windows in "
                'place of y; use bispec.train, or set label_from = "recording" in the recipe'
            )
        if lost := set(labels) - set(self.model_.classes):
            raise ValueError(
                f"the classes {sorted(lost)} gave no rows, or differ from others only in spelling; "
                f"the model has {self.model_.classes}"
            )
        return self

    def predict_proba(self, X: Items) -> Floats:
        """A row for each of X, and a column for each of `classes_`."""
        return self._outputs(
            X, lambda decision: [decision["probabilities"][str(name)] for name in self.classes_]
        )

    def predict(self, X: Items) -> NDArray[Any]:
        """The most probable class of each of X."""
        most_probable = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[most_probable])
