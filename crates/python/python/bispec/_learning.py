"""A fitted recipe."""

from __future__ import annotations

import json
import os
import pathlib
import tempfile
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from numpy.typing import ArrayLike

from . import _native
from ._convert import Path, existing, refuse_integer_audio, to_json, warn
from ._input import Data, items_of, names_of, open_data, open_signals, without_names
from ._options import Listening, Reading, checked
from ._results import Predictions
from ._stream import Stream
from ._table import leading_plan

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Model:
    """A fitted recipe, from `train` or `load_model`."""

    def __init__(self, native: _native.Model) -> None:
        self._native = native
        self._facts = json.loads(native.describe())
        self.task: str = self._facts["task"]
        self.target: str | None = self._facts["target"]
        self.classes: list[str] = self._facts["classes"]
        self.columns: list[str] = self._facts["columns"]
        self.adapted: bool = self._facts["adapted"]
        self.operating_point: dict[str, Any] | None = self._facts["operating_point"]

    def __repr__(self) -> str:
        return (
            f"<Model of {len(self.columns)} features, for {', '.join(self.classes) or 'a number'}>"
        )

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
        timeline: bool = False,
        window: float | None = None,
        step: float | None = None,
        save_utterances: Path | None = None,
        abstain: float | None = None,
        average: int | None = None,
        explain: bool = False,
        **options: Unpack[Listening],
    ) -> Predictions:
        """What `bispec predict --json` prints, for paths, tables, or one signal with its rate.

        A signal's channels are taken to be the model's, in order, unless `channels` or a data
        frame names them. For files and MNE's objects, `channels` chooses and renames. A fused
        model takes a manifest, or one recording as a dict from modalities to files.

        `utterances` says whether to classify each utterance, or each recording whole. By default,
        only speech that is far longer than the training clips is cut. `save_utterances` is a new folder
        for their sound. `timeline` classifies windows, of `window` seconds and `step` apart if those
        are given. With `episodes`, neighbouring windows or utterances of one class are merged.
        `turns` and `voice` say who speaks, as they do for `conversation`.

        A model of numbers gives `value`, `low` and `high` in place of `label` and `probabilities`.

        With `abstain`, the label is None where a row is unfamiliar, or less sure than that. With
        `explain`, each decision has an `explanation`.
        """
        sources = self._open(data, channels, checked(options, Listening, rate=rate))
        request = {
            "one_speaker": one_speaker,
            "per_subject": per_subject,
            "episodes": episodes,
            "utterances": utterances,
            "timeline": timeline,
            "window": window,
            "step": step,
            "save_utterances": save_utterances,
            "abstain": abstain,
            "average": average,
            "explain": explain,
        }
        native = self._native.predict(sources, to_json(request))
        rows, _, notes = json.loads(native.json())
        warn(notes)
        return Predictions(native, rows)

    def stream(
        self,
        rate: float,
        channels: int | Iterable[str] | None = None,
        *,
        timeline: bool = False,
        window: float | None = None,
        step: float | None = None,
        classes: str | Iterable[str | int] | None = None,
        allow_upsample: bool = False,
        abstain: float | None = None,
        average: int | None = None,
        explain: bool = False,
    ) -> Stream:
        """Open a stream that is pushed samples at `rate`, and returns decisions.

        Its channels are the model's in order, or one of audio, unless `channels` counts or names
        those that the device gives. Speech is cut into utterances, unless a timeline is asked for.
        """
        settings = checked({}, Reading, rate=rate, classes=classes, allow_upsample=allow_upsample)
        if channels is None:
            channels = self._channel_names() or ["ch1"]
        if isinstance(channels, Iterable):
            names = names_of(channels) or []
        else:
            names = [f"ch{number + 1}" for number in range(channels)]
        request = to_json(
            {
                "timeline": timeline,
                "window": window,
                "step": step,
                "abstain": abstain,
                "average": average,
                "explain": explain,
            }
        )
        native = self._native.stream(names, request, to_json(settings))
        return Stream(native, names, self._takes_audio())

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
        _, nights, notes = json.loads(
            self._native.predict(sources, to_json({"statistics": True})).json()
        )
        if not nights:
            raise ValueError(
                "this model gives no windows of a recording, so it has no statistics of sleep"
            )
        warn(notes)
        return dict(nights)

    def adapt(
        self,
        data: Data | ArrayLike,
        rate: float | None = None,
        *,
        channels: Iterable[str] | None = None,
        labels: bool = True,
        baseline: str | None = None,
        **options: Unpack[Reading],
    ) -> Model:
        """A model for the one person whose recordings are `data`, which `predict` would take.

        Any labels that they have are used, unless `labels` is False. If they do not span the
        classes, it warns, and the result is the same as this model. With `baseline`, they are
        all of that class instead, such as ten seconds of neutral speech.

        A model of numbers needs their labels, and moves its values towards those.
        """
        settings = checked(options, Reading, rate=rate, models_target=self.target)
        sources = self._open(data, channels, settings)
        personal, notes = self._native.adapt(sources, labels, baseline)
        warn(note["message"] for note in json.loads(notes))
        return Model(personal)

    def _open(
        self, data: Data | ArrayLike, channels: Iterable[str] | None, settings: dict[str, object]
    ) -> list[_native.Input]:
        if settings != without_names(settings):
            return [open_data(cast(Data, data), settings, channels)]
        return [open_data(item, settings, channels) for item in items_of(data)] or [
            self._open_signals([cast(ArrayLike, data)], channels, settings)
        ]

    def _open_signals(
        self, signals: list[ArrayLike], names: Iterable[str] | None, settings: dict[str, object]
    ) -> _native.Input:
        if self._takes_audio():
            for x in signals:
                refuse_integer_audio(x)
        if names is None and not any(hasattr(x, "columns") for x in signals):
            names = self._channel_names()
        return open_signals(signals, names, settings)

    def _signal(self) -> dict[str, Any]:
        extraction = self._facts["extraction"]
        return dict(leading_plan(extraction)["signal"]) if extraction else {}

    def _channel_names(self) -> list[str] | None:
        own = self._signal().get("channels")
        return [name.split("|")[0] for name in own] if isinstance(own, list) else None

    def _modalities(self) -> list[str]:
        return list((self._facts["extraction"] or {}).get("modalities", {}))

    def _takes_audio(self) -> bool:
        signal = self._signal()
        return signal.get("channels") == "average" and signal["rate"] >= _native.AUDIO_RATE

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


def load_model(path: Path, *, weights: Path | None = None) -> Model:
    """Read a saved model. `weights` is the folder of its encoder, if that has moved."""
    return Model(_native.Model.load(existing(path), None if weights is None else existing(weights)))
