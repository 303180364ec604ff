"""Scores, audits and models. Keyword arguments are the command's options."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Path, existing, warn
from ._input import Data, items_of, open_data, open_signals
from ._options import Learning, Reading, checked

if TYPE_CHECKING:
    from typing_extensions import Unpack


def evaluate(
    data: Data,
    recipe: Path | None = None,
    *,
    cv: str | None = None,
    test: Data | None = None,
    by: str | None = None,
    episodes: str | Iterable[str] = (),
    permutations: int | None = None,
    stress: bool = False,
    adapt: bool | int = False,
    adapt_labels: bool = False,
    **options: Unpack[Learning],
) -> dict[str, Any]:
    """What `bispec evaluate --json` prints. Read its `findings` before you report its `uar`.

    A list of paths or tables is several corpora, unless they are shards. Each is then left out in
    turn, or as `test`, is tested in turn, and their results are listed under `tests`.

    `adapt` adapts to each held-out person on some of their recordings, and scores the rest. It is
    True, or the number of those recordings. With `adapt_labels`, their labels are used too.

    `episodes` names the classes whose windows are also merged into episodes and scored as those.
    """
    if cv is not None and test is not None:
        raise TypeError("pass cv or test, not both")
    if adapt_labels and not adapt:
        raise TypeError("adapt_labels needs adapt")
    if adapt < 0:
        raise ValueError(f"adapt must be True or a number of recordings, not {adapt}")
    settings = checked(
        options, Learning, recipe=recipe, cv=cv, by=by, permutations=permutations, stress=stress
    )
    settings["episodes"] = episodes.split(",") if isinstance(episodes, str) else [*episodes]
    if adapt:
        count = 0 if isinstance(adapt, bool | np.bool_) else adapt
        settings |= checked({}, Learning, adapt=count, adapt_labels=adapt_labels)
    other = None if test is None else open_data(test, settings)
    return dict(json.loads(open_data(data, settings).evaluate(other)))


def audit(
    data: Data, recipe: Path | None = None, *, cv: str | None = None, **options: Unpack[Learning]
) -> list[dict[str, str]]:
    """The ways in which a score on `data` would mislead, as `code`, `severity` and `message`."""
    settings = checked(options, Learning, recipe=recipe, cv=cv)
    return list(json.loads(open_data(data, settings).audit()))


class Model:
    """A fitted recipe, from `train` or `load_model`."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        self._facts = json.loads(native.describe())
        self.classes: list[str] = self._facts["classes"]
        self.columns: list[str] = self._facts["columns"]
        self.adapted: bool = self._facts["adapted"]

    def predict(
        self,
        data: Data | ArrayLike,
        rate: float | None = None,
        *,
        channels: Iterable[str] | None = None,
        one_speaker: bool = False,
        per_subject: bool = False,
        episodes: bool = False,
        utterances: bool | None = None,
        **options: Unpack[Reading],
    ) -> list[dict[str, Any]]:
        """What `bispec predict --json` prints, for paths, tables, or one signal with its rate.

        A signal's channels are taken to be the model's, in order, unless `channels` or a data
        frame names them. For files and MNE's objects, `channels` chooses and renames. A fused
        model takes a manifest, or one recording as a dict from modalities to files.

        `utterances` says whether to classify each utterance, or each recording whole. By default,
        only speech that is far longer than the training clips is cut. With `episodes`, neighbouring
        windows of one class are merged.
        """
        sources = self._open(data, channels, checked(options, Reading, rate=rate))
        predicted = self._native.predict(sources, one_speaker, per_subject, episodes, utterances)
        predictions, _, notes = json.loads(predicted)
        warn(note["message"] for note in notes)
        return list(predictions)

    def sleep_statistics(
        self,
        data: Data | ArrayLike,
        rate: float | None = None,
        *,
        channels: Iterable[str] | None = None,
        **options: Unpack[Reading],
    ) -> dict[str, dict[str, Any]]:
        """Stage each night in `data`, which `predict` would take, and give its statistics."""
        sources = self._open(data, channels, checked(options, Reading, rate=rate))
        _, nights, notes = json.loads(self._native.predict(sources, False, False, False, None))
        if not nights:
            raise ValueError("this model does not give stages of sleep for windows of a recording")
        warn(note["message"] for note in notes)
        return dict(nights)

    def adapt(
        self,
        data: Data | ArrayLike,
        rate: float | None = None,
        *,
        channels: Iterable[str] | None = None,
        labels: bool = True,
        **options: Unpack[Reading],
    ) -> Model:
        """A model for the one person whose recordings are `data`, which `predict` would take.

        Any labels that they have are used, unless `labels` is False. If they do not span the
        classes, it warns, and the result is the same as this model.
        """
        sources = self._open(data, channels, checked(options, Reading, rate=rate))
        personal, notes = self._native.adapt(sources, labels)
        warn(note["message"] for note in json.loads(notes))
        return Model(personal)

    def _open(
        self, data: Data | ArrayLike, channels: Iterable[str] | None, settings: dict[str, object]
    ) -> list[_native.Input]:
        return [open_data(item, settings, channels) for item in items_of(data)] or [
            self._open_signal(cast(ArrayLike, data), channels, settings)
        ]

    def _open_signal(
        self, x: ArrayLike, names: Iterable[str] | None, settings: dict[str, object]
    ) -> _native.Input:
        signal = (self._facts["extraction"] or {}).get("signal", {})
        own = signal.get("channels")
        if (
            own == "average"
            and signal["rate"] >= _native.AUDIO_RATE
            and np.asarray(x).dtype.kind in "iu"
        ):
            raise TypeError(
                "this model takes audio as floats with full scale at ±1; "
                "divide 16-bit samples by 32768"
            )
        if names is None and isinstance(own, list) and not hasattr(x, "columns"):
            names = own
        return open_signals([x], names, settings)

    def save(self, path: Path) -> None:
        """Write the file that `bispec predict` and `load_model` read."""
        self._native.save(os.fspath(path))

    def __reduce__(self) -> tuple[object, tuple[bytes]]:
        with tempfile.TemporaryDirectory() as folder:
            self.save(path := pathlib.Path(folder, "model.json"))
            return _unpickle, (path.read_bytes(),)


def _unpickle(saved: bytes) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        (path := pathlib.Path(folder, "model.json")).write_bytes(saved)
        return load_model(path)


def train(data: Data, recipe: Path | None = None, **options: Unpack[Learning]) -> Model:
    """Fit a recipe on all of `data`. For its score, call `evaluate` with the same arguments."""
    model, notes = open_data(data, checked(options, Learning, recipe=recipe)).train()
    warn(note["message"] for note in json.loads(notes))
    return Model(model)


def load_model(path: Path, *, weights: Path | None = None) -> Model:
    """Read a saved model. `weights` is the folder of its encoder, if that has moved."""
    return Model(_native.Model.load(existing(path), None if weights is None else existing(weights)))
