"""Signals and corpora to features."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, warn
from ._input import Data, Mne, items_of, open_data, open_signals
from ._mne import is_mne
from ._options import Extracting, OfArrays, checked
from ._table import Table, extracted

if TYPE_CHECKING:
    from typing_extensions import Unpack


def extract(
    x: ArrayLike | Mne,
    rate: float | None = None,
    recipe: Path | None = None,
    *,
    channels: Iterable[str] | None = None,
    **options: Unpack[OfArrays],
) -> Floats:
    """The features of one signal: one value for each of `feature_names`.

    `x` is samples, or channels by samples, which `channels` names. From 8 kHz up it is taken to be
    audio: unnamed stereo is averaged, and the default recipe is `speech`, not `classic`. Integers
    are taken as they are, whereas audio files are read with full scale at ±1.

    A recipe that cuts windows or beats gives a row for each, and so do epochs by channels by samples.
    `extract_table` gives their times. MNE's Raw and Epochs need no rate.
    """
    if is_mne(x):
        source = open_data(cast(Mne, x), checked(options, OfArrays, recipe=recipe), channels)
        has_epochs = hasattr(x, "event_id")
    else:
        array = cast(ArrayLike, x)
        source = open_signals([array], channels, array_settings(rate, recipe, options))
        has_epochs = np.ndim(array) == 3
    values, width, has_windows, notes = source.values()
    warn(notes)
    rows = values.reshape(-1, width)
    return rows if has_windows or has_epochs else rows[0]


def feature_names(
    rate: float,
    recipe: Path | None = None,
    *,
    channels: Iterable[str] | None = None,
    **options: Unpack[OfArrays],
) -> list[str]:
    """The names of what `extract` gives for one channel, or for the named `channels`."""
    names = None if channels is None else list(channels)
    blank = [[0.0]] * len(names or [""])
    return open_signals([blank], names, array_settings(rate, recipe, options)).columns()


def extract_table(
    data: Data | ArrayLike,
    recipe: Path | None = None,
    *,
    channels: Iterable[str] | None = None,
    **options: Unpack[Extracting],
) -> Table:
    """What `bispec extract` writes for a recording, folder, zip or manifest, or for one signal.

    Given a table's path it reads that, and given all the shards of a table it joins them. A shard
    holds the recipe's degraded copies, and `augment` asks for that many in any table. With
    `utterances`, `turns` or `voice`, each utterance is a row, and its speaker is the subject.
    """
    settings = checked(options, Extracting, recipe=recipe)
    if items_of(data):
        return extracted(open_data(cast(Data, data), settings, channels))
    return extracted(
        open_signals([cast(ArrayLike, data)], channels, _with_default_recipe(settings))
    )


def array_settings(
    rate: float | None, recipe: Path | None, options: Mapping[str, object]
) -> dict[str, object]:
    return _with_default_recipe(checked(options, OfArrays, rate=rate, recipe=recipe))


def _with_default_recipe(settings: dict[str, object]) -> dict[str, object]:
    is_audio = cast(float, settings.get("rate", 0)) >= _native.AUDIO_RATE
    return {"recipe": "speech" if is_audio else "classic", **settings}
