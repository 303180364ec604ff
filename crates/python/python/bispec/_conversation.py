"""Following each speaker through recordings of talk, and one voice frame by frame."""

from __future__ import annotations

import io
import json
import os
import wave
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, channels_of, data_frame, refuse_integer_audio, to_json, warn
from ._input import Data, items_of, names_of, open_data, open_signals
from ._learning import Model, load_model
from ._options import Listening, NamedFiles, OfArrays, checked, named_files
from ._results import ending, framed, with_probability_columns

if TYPE_CHECKING:
    import pandas as pd
    from typing_extensions import Unpack


class Conversation(dict[str, Any]):
    """What `bispec conversation --json` prints. A notebook shows it as the report.

    A copy or a pickle of it is a plain dictionary.
    """

    def __init__(self, native: _native.Conversation, lists: dict[str, Any]) -> None:
        super().__init__(lists)
        self._native = native

    def to_frame(self) -> pd.DataFrame:
        """A row for each utterance, with a column `p.CLASS` for each of a model's probabilities."""
        rows = [{"overlap": False, **utterance} for utterance in self["utterances"]]
        return data_frame([with_probability_columns(row) for row in rows])

    def save(self, path: Path, *, audio: bool = False) -> None:
        """Write the utterances as .csv, everything as .json, or the report as .html.

        With `audio`, the report holds the sound, and a click on a moment plays it.
        """
        if ending(path) == ".html":
            _native.save_report(self._native.html(audio), os.fspath(path))
        elif audio:
            raise ValueError(f"{path}: only a report holds sound, so the name must end in .html")
        else:
            self._native.save(os.fspath(path))

    def _repr_html_(self) -> str:
        return framed(self._native.html(False))

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (list(self.items()),)


def conversation(
    data: Data | ArrayLike,
    rate: float | None = None,
    *,
    model: Model | Path | None = None,
    channels: Iterable[str] | None = None,
    same_speakers: bool = False,
    calm: NamedFiles | None = None,
    baseline: str | None = None,
    **options: Unpack[Listening],
) -> Conversation:
    """Each speaker's utterances, talk time, pitch and arousal, for paths or one signal with its rate.

    Speakers are told by their channels, by the file `turns`, or by `voice`, which maps each name to
    a sample. `channels` names a file's channels, as in `["client=ch1", "counsellor=ch2"]`, or an array's.
    A named speaker is one person in all the recordings, and with `same_speakers` so is `ch1`.

    A `model` adds each emotion's share. `calm` maps names to files of calm speech, which are the zero
    of their arousal. With `baseline`, the model is also adapted to each, taking that speech as this class.
    """
    settings = checked(options, Listening, rate=rate)
    sources = [open_data(item, settings, channels) for item in items_of(data)]
    if not sources:
        sources = [_open_sound(cast(ArrayLike, data), names_of(channels), settings)]
    if model is not None and not isinstance(model, Model):
        model = load_model(model)
    request = {
        "same_speakers": same_speakers,
        "calm": named_files(calm or {}),
        "baseline": baseline,
    }
    native = _native.Conversation(
        sources, None if model is None else model._native, to_json(request)
    )
    lists, findings = json.loads(native.json())
    warn(finding["message"] for finding in findings)
    return Conversation(native, lists)


def _open_sound(
    x: ArrayLike, names: list[str] | None, settings: dict[str, object]
) -> _native.Input:
    """An array is given as a WAV file is, so that its channels can be both mixed and parted."""
    if "rate" not in settings:
        raise TypeError("an array states no sample rate; pass rate=")
    refuse_integer_audio(x)
    frames = np.column_stack(channels_of(x, len(names) if names else None))
    if not np.isfinite(frames).all():
        raise ValueError("the signal has NaN or infinite samples; fill those in")
    full_scale = np.iinfo(np.int32).max / np.abs(frames).max(initial=1.0)
    file = io.BytesIO()
    with wave.open(file, "wb") as sound:
        sound.setparams((frames.shape[1], 4, round(cast(float, settings["rate"])), 0, "NONE", ""))
        sound.writeframes((frames * full_scale).astype("<i4").tobytes())
    channels = [f"{name}=ch{number}" for number, name in enumerate(names or [], start=1)]
    return _native.Input.of_sound(file.getvalue(), to_json({**settings, "channels": channels}))


def contours(
    data: Path | ArrayLike,
    rate: float | None = None,
    *,
    channels: Iterable[str] | None = None,
    **options: Unpack[OfArrays],
) -> dict[str, Floats]:
    """The columns that `bispec contours` writes, for a path or one signal with its rate.

    There is a frame every 10 ms. A measure that a frame lacks is NaN.
    """
    settings = checked(options, OfArrays, rate=rate, recipe="speech")
    if items_of(data):
        source = open_data(cast(Path, data), settings, channels)
    else:
        refuse_integer_audio(cast(ArrayLike, data))
        source = open_signals([cast(ArrayLike, data)], channels, settings)
    return {name: np.array(values) for name, values in _native.voice_contours(source)}
