"""A scikit-learn transformer from signals to features."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin

from .._convert import Floats, Path, rows_of
from .._features import array_settings, feature_names
from .._input import open_signals
from .._table import Table, extracted


class FeatureExtractor(TransformerMixin, BaseEstimator):
    """Gives a row for each signal, as `bispec.extract` does. It learns nothing, so it cannot leak.

    X is a list of signals of any lengths, or an array with one in each row. Only the recipe's
    features are used, and not its steps or classifier.
    """

    def __init__(
        self,
        rate: float = 16_000,
        recipe: Path | None = None,
        *,
        features: str | None = None,
        channels: Sequence[str] | None = None,
    ) -> None:
        self.rate = rate
        self.recipe = recipe
        self.features = features
        self.channels = channels

    def fit(self, X: Iterable[ArrayLike], y: object = None) -> "FeatureExtractor":
        """Check the settings."""
        if hasattr(X, "toarray"):
            raise TypeError("sparse input is not supported; give each signal as a dense array")
        self.get_feature_names_out()
        return self

    def transform(self, X: Iterable[ArrayLike]) -> Floats:
        """Measure the signals, in parallel."""
        signals = rows_of(X)
        settings = array_settings(self.rate, self.recipe, {"features": self.features})
        table = extracted(open_signals(signals, self.channels, settings), every_window=True)
        if table._is_segmented() and not _is_one_window_each(table, self.rate):
            raise ValueError(
                "the recipe cuts these signals into other than one row each; "
                "pass one window in each, or use bispec.extract"
            )
        if table.columns != list(self.get_feature_names_out()):
            raise ValueError("signals of several channels need those named with channels=")
        return table.values

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The names of the columns."""
        names = feature_names(
            self.rate, self.recipe, channels=self.channels, features=self.features
        )
        return np.array(names, dtype=object)

    def __sklearn_tags__(self) -> Any:  # noqa: ANN401
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        # Signals may have any lengths, so X is no matrix to be validated.
        tags.no_validation = True
        return tags


def _is_one_window_each(table: Table, rate: float) -> bool:
    (origin,) = table._origin.values()
    rows = [name.partition("#t=") for name in table.ids]
    # An id gives its window's end to the millisecond.
    return len(rows) == len({name for name, _, _ in rows}) == len(origin["recordings"]) and all(
        not span
        or origin["recordings"][name]["seconds"] < float(span.split(",")[1]) + 1e-3 + 1 / rate
        for name, _, span in rows
    )
