"""Whatever a function takes as its data, opened with its keyword arguments."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, channels_of, existing, to_json
from ._table import Table

Data: TypeAlias = Path | Table | Sequence[Path] | Sequence[Table]

READING = {"pattern", "classes", "rate", "resample", "allow_upsample", "skip_bad", "cache"}
MEASURING = READING | {"recipe", "features"}
LEARNING = MEASURING | {"reduce", "classifier", "normalise", "seed"}


def checked(options: Mapping[str, object], allowed: set[str]) -> dict[str, object]:
    for key in sorted(options.keys() - allowed):
        raise TypeError(f"unknown option {key!r}; the choices are {', '.join(sorted(allowed))}")
    classes = options.get("classes")
    if isinstance(classes, Iterable):
        names = classes.split(",") if isinstance(classes, str) else classes
        return {**options, "classes": [str(name) for name in names]}
    return dict(options)


def open_data(data: Data, settings: Mapping[str, object]) -> _native.Input:
    items = [data] if isinstance(data, str | os.PathLike | Table) else list(data)
    text = to_json({**settings, "library": _native.__file__})
    if tables := [item._pack() for item in items if isinstance(item, Table)]:
        if len(tables) == len(items):
            return _native.Input.of_tables(tables, text)
    elif all(isinstance(item, str | os.PathLike) for item in items):
        return _native.Input.of_paths(
            [existing(i) for i in items if not isinstance(i, Table)], text
        )
    raise TypeError("give a path or a bispec.Table, or a list of one of those for shards")


def open_signals(
    signals: Iterable[ArrayLike],
    names: Sequence[str] | None,
    settings: Mapping[str, object],
    *,
    mix: bool = False,
) -> _native.Input:
    def named(x: ArrayLike) -> list[tuple[str, Floats]]:
        channels = channels_of(x)
        if mix:
            channels = [np.mean(channels, axis=0)]
        if names is not None and (isinstance(names, str) or len(names) != len(channels)):
            raise ValueError(f"the signal has {len(channels)} channels, which {names} do not name")
        return list(zip(names or [""] * len(channels), channels, strict=True))

    return _native.Input.of_signals([named(x) for x in signals], to_json(settings))
