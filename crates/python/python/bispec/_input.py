"""Whatever a function takes as its data, opened with its settings."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, channels_of, existing, to_json
from ._table import Table

Data: TypeAlias = Path | Table | Sequence[Path] | Sequence[Table]


def items_of(data: object) -> list[Path | Table]:
    """The paths or tables that `data` is, or none if it is something else."""
    items: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    return items if all(isinstance(item, str | os.PathLike | Table) for item in items) else []


def open_data(data: Data, settings: Mapping[str, object]) -> _native.Input:
    items, text = items_of(data), to_json({**settings, "library": _native.__file__})
    tables = [item._pack() for item in items if isinstance(item, Table)]
    if not items or 0 < len(tables) < len(items):
        raise TypeError("give a path or a bispec.Table, or a list of one of those for shards")
    if tables:
        return _native.Input.of_tables(tables, text)
    return _native.Input.of_paths([existing(cast(Path, item)) for item in items], text)


def open_signals(
    signals: Iterable[ArrayLike], names: Iterable[str] | None, settings: Mapping[str, object]
) -> _native.Input:
    if "rate" not in settings:
        raise TypeError("an array states no sample rate; pass rate=")
    is_audio = cast(float, settings["rate"]) >= _native.AUDIO_RATE
    given = [names] if isinstance(names, str) else None if names is None else list(names)

    def named(x: ArrayLike) -> list[tuple[str, Floats]]:
        own = getattr(x, "columns", None) if given is None else given
        channels = channels_of(x, None if own is None else len(own))
        if own is not None and len(own) != len(channels):
            raise ValueError(f"the signal has {len(channels)} channels, and {len(own)} are named")
        if own is not None:
            return list(zip(map(str, own), channels, strict=True))
        if is_audio and len(channels) > 2:
            raise ValueError(
                f"audio of {len(channels)} channels may well be several clips; pass one at a time, or name the channels with channels="
            )
        return [("", np.mean(channels, axis=0))] if is_audio else [("", x) for x in channels]

    if not (all_named := [named(x) for x in signals]):
        raise ValueError("there are no signals")
    return _native.Input.of_signals(all_named, to_json(settings))
