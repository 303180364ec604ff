"""What scikit-learn's classifier and regressor for any recipe share."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import (
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from .. import _native
from .._convert import Floats, Path, existing, rows_of, warn
from .._input import open_data, open_files, open_signals
from .._learning import Model
from .._options import Learning, checked
from .._table import Table

Items = Any
Rows = list[list[float]]
Read = Callable[[dict[str, Any]], list[float]]


class RecipeEstimator(BaseEstimator):
    """Turns X into an input, trains on it, and gathers the decisions on each of its items."""

    model_: Model

    def __init__(
        self,
        recipe: Path | None = None,
        rate: float | None = None,
        *,
        channels: Sequence[str] | None = None,
        features: str | None = None,
        reduce: str | None = None,
        classifier: str | None = None,
        augment: int | None = None,
        cache: Path | None = None,
        seed: int = 0,
    ) -> None:
        self.recipe = recipe
        self.rate = rate
        self.channels = channels
        self.features = features
        self.reduce = reduce
        self.classifier = classifier
        self.augment = augment
        self.cache = cache
        self.seed = seed

    def _checked(
        self, X: Items, y: ArrayLike, groups: ArrayLike | None
    ) -> tuple[Items, NDArray[Any]]:
        """X and y, as scikit-learn wants them checked before a fit."""
        for earlier in ("n_features_in_", "feature_names_in_"):
            if hasattr(self, earlier):
                delattr(self, earlier)
        if self._is_matrix(X):
            _refuse_uneven_rows(X)
            X, y = validate_data(self, X, y, ensure_all_finite=self._needs_finite())
        targets = column_or_1d(y, warn=True)
        check_consistent_length(X, targets, groups)
        return X, targets

    def _train(self, X: Items, labels: list[str], groups: ArrayLike | None, task: str) -> Model:
        subjects = None if groups is None else [str(name) for name in column_or_1d(groups)]

        keywords = self.get_params()
        del keywords["channels"]
        settings = checked({}, Learning, task=task, **keywords)
        if self._is_matrix(X):
            # scikit-learn requires an estimator to fit any X, so a label among it is only a warning.
            settings["trust_features"] = True
            native, notes = _native.Model.train(
                open_data(self._table(X, labels, subjects), settings)
            )
        elif _are_paths(X):
            files = [_files(item) for item in X]
            source, _ = open_files(files, [], settings, self.channels, labels, subjects)
            native, notes = _native.Model.train(source)
        else:
            known = [
                {"labels": [label], "subject": subjects[index] if subjects else None}
                for index, label in enumerate(labels)
            ]
            is_audio = (self.rate or 0) >= _native.AUDIO_RATE
            settings.setdefault("recipe", "speech" if is_audio else "classic")
            native, notes = _native.Model.train(
                open_signals(_signals(X), self.channels, settings, known)
            )
        warn(
            note["message"].replace("See pattern=.", "Pass groups= to fit.")
            for note in json.loads(notes)
        )
        return Model(native)

    def _outputs(self, X: Items, read: Read) -> Floats:
        """For each of X, the mean over its decisions of what `read` takes from each."""
        check_is_fitted(self)
        settings = checked({}, Learning, rate=self.rate, cache=self.cache)
        if self._is_matrix(X):
            X = validate_data(self, X, reset=False, ensure_all_finite=self._needs_finite())
            rows = self._rows(open_data(self._table(X), settings), read)
            return _means([rows[str(index)] for index in range(len(X))])
        if not _are_paths(X):
            signals = _signals(X)
            rows = self._rows(self.model_._open_signals(signals, self.channels, settings), read)
            return _means([rows[f"signal {index}"] for index in range(len(signals))])
        recordings = [_files(item) for item in X]
        modalities = self.model_._modalities()
        if modalities and (unknown := set().union(*recordings) - {*modalities}):
            raise ValueError(f"the model has no modality {min(unknown)!r}, only {modalities}")
        # A recording that X repeats is measured once.
        keys = [frozenset(files.items()) for files in recordings]
        distinct = dict(zip(keys, recordings, strict=True))
        source, ids = open_files(list(distinct.values()), modalities, settings, self.channels)
        id_of = dict(zip(distinct, ids, strict=True))
        if repeated := [name for name, count in Counter(ids).items() if count > 1]:
            raise ValueError(f"X pairs {repeated[0]} with several sets of other files; keep one")
        rows = self._rows(source, read)
        return _means([rows[id_of[key]] for key in keys])

    def _rows(self, source: _native.Input, read: Read) -> defaultdict[str, Rows]:
        """What `read` takes from each recording's decisions, by its id."""
        predicted = self.model_._native.predict([source], '{"utterances": false}')
        decisions, _, notes = json.loads(predicted.json())
        warn(notes, depth=1)
        rows: defaultdict[str, Rows] = defaultdict(list)
        for decision in decisions:
            rows[decision.get("recording", decision["id"])].append(read(decision))
        return rows

    def _is_matrix(self, X: Items) -> bool:
        return self.rate is None and not _are_paths(X)

    def _needs_finite(self) -> bool | str:
        """A recipe, or `reduce`, may fill in missing values."""
        return True if self.recipe is None and self.reduce is None else "allow-nan"

    def _table(
        self, X: Floats, labels: list[str] | None = None, subjects: list[str] | None = None
    ) -> Table:
        return Table(
            X.astype(float), labels, subjects, columns=getattr(self, "feature_names_in_", None)
        )


def _are_paths(X: Items) -> bool:
    is_flat = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
    return is_flat and any(isinstance(item, str | os.PathLike | Mapping) for item in X)


def _refuse_uneven_rows(X: Items) -> None:
    if isinstance(X, list | tuple) and len({np.shape(row) for row in X}) > 1:
        raise ValueError("the rows of X differ in length; if they are signals, pass rate=")


def _signals(X: Items) -> list[ArrayLike]:
    signals = rows_of(X)
    if any(np.ndim(signal) > 2 for signal in signals):
        raise ValueError("each row of X must be one signal: samples, or channels by samples")
    return signals


def _means(each: list[Rows]) -> Floats:
    if empty := [index for index, rows in enumerate(each) if not rows]:
        raise ValueError(f"these rows of X hold no window or beat to classify: {empty}")
    return np.array([np.mean(rows, axis=0) for rows in each])


def _files(item: Path | Mapping[str, Path]) -> dict[str, str]:
    """One recording's files by modality. A lone file goes under `path`."""
    named = item if isinstance(item, Mapping) else {"path": item}
    if not any(named.values()):
        raise ValueError("each row of X needs at least one file")
    return {name: os.path.abspath(existing(path)) for name, path in named.items() if path}
