"""Scores, audits and models. Keyword arguments are the command's options."""

import json
import os
import pathlib
import tempfile
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Path, existing, warn
from ._input import LEARNING, READING, Data, checked, open_data, open_signals
from ._table import Table


def evaluate(
    data: Data,
    recipe: Path | None = None,
    *,
    cv: str | None = None,
    test: Data | None = None,
    **options: object,
) -> dict[str, Any]:
    """What `bispec evaluate --json` prints. Read its `findings` before you report its `uar`."""
    if cv is not None and test is not None:
        raise TypeError("pass cv or test, not both")
    settings = {"recipe": recipe, "cv": cv, **checked(options, LEARNING)}
    name = os.fspath(test) if isinstance(test, str | os.PathLike) else "test"
    other = None if test is None else (open_data(test, settings), name)
    return dict(json.loads(open_data(data, settings).evaluate(other)))


def audit(
    data: Data, recipe: Path | None = None, *, cv: str | None = None, **options: object
) -> list[dict[str, str]]:
    """The ways in which a score on `data` would mislead, each a `code` and a `message`."""
    settings = {"recipe": recipe, "cv": cv, **checked(options, LEARNING)}
    return list(json.loads(open_data(data, settings).audit()))


class Model:
    """A fitted recipe, from `train` or `load_model`."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        self._facts = json.loads(native.describe())
        self.classes: list[str] = self._facts["classes"]
        self.columns: list[str] = self._facts["columns"]

    def predict(
        self,
        data: Data | ArrayLike,
        rate: float | None = None,
        *,
        channels: Sequence[str] | None = None,
        one_speaker: bool = False,
        **options: object,
    ) -> list[dict[str, Any]]:
        """What `bispec predict --json` prints, for a path, a table, or one signal with its rate.

        A signal's channels are taken to be the model's, in order, unless `channels` names them.
        """
        settings = {"rate": rate, "predicting": True, **checked(options, READING - {"classes"})}
        first = data[0] if isinstance(data, list | tuple) and data else data
        if isinstance(first, str | os.PathLike | Table):
            source = open_data(cast(Data, data), settings)
        else:
            source = self._open_signal(cast(ArrayLike, data), channels, settings)
        predictions, notes = json.loads(self._native.predict(source, one_speaker))
        warn(filter(None, [self._facts["notice"], *(note["message"] for note in notes)]))
        return list(predictions)

    def _open_signal(
        self, x: ArrayLike, names: Sequence[str] | None, settings: dict[str, object]
    ) -> _native.Input:
        signal = (self._facts["extraction"] or {}).get("signal", {})
        own = signal.get("channels")
        is_audio = own == "average" and signal["rate"] >= 8000
        if is_audio and np.asarray(x).dtype.kind in "iu":
            raise TypeError(
                "this model takes audio as floats with full scale at ±1; divide 16-bit samples by 32768"
            )
        if names is None and isinstance(own, list):
            names = [name.split("|")[0].rstrip("*") for name in own]
        return open_signals([x], names, settings, mix=is_audio)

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


def train(data: Data, recipe: Path | None = None, **options: object) -> Model:
    """Fit a recipe on all of `data`. For its score, call `evaluate` with the same arguments."""
    model, notes = open_data(data, {"recipe": recipe, **checked(options, LEARNING)}).train()
    warn(note["message"] for note in json.loads(notes))
    return Model(model)


def load_model(path: Path, *, weights: Path | None = None) -> Model:
    """Read a saved model. `weights` is the folder of its encoder, if that has moved."""
    return Model(_native.Model.load(existing(path), None if weights is None else existing(weights)))
