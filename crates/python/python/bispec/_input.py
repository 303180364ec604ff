"""Whatever a function takes as its data, opened with its settings."""

import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import Floats, Path, channels_of, existing, floats, to_json
from ._mne import is_mne, signal_of
from ._table import Table


class Mne(Protocol):
    """MNE's Raw or Epochs."""

    @property
    def ch_names(self) -> list[str]: ...


# The options that name MNE's objects, and what each gives one of them.
NAMING = {"subjects": "subject", "sessions": "session"}

Modalities: TypeAlias = Mapping[str, Path]
Data: TypeAlias = Path | Table | Mne | Modalities | Sequence[Path] | Sequence[Table] | Sequence[Mne]


def items_of(data: object) -> list[Path | Table | Mne | Modalities]:
    """The paths, tables or MNE objects that `data` is, or none if it is something else.

    A mapping from modalities to their paths is one item.
    """
    if isinstance(data, Mapping) and all(
        isinstance(own, str | os.PathLike) for own in data.values()
    ):
        return [data]
    items: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    are_data = all(isinstance(item, str | os.PathLike | Table) or is_mne(item) for item in items)
    return items if are_data else []


def names_of(channels: Iterable[str] | None) -> list[str] | None:
    return [channels] if isinstance(channels, str) else None if channels is None else list(channels)


def without_names(settings: Mapping[str, object]) -> dict[str, object]:
    return {key: value for key, value in settings.items() if key not in NAMING}


def name_each(all_facts: list[dict[str, Any]], settings: Mapping[str, object]) -> None:
    """Give each object the subject and the session that `settings` list for it."""
    for option, key in NAMING.items():
        if option not in settings:
            continue
        given = cast(Iterable[object], settings[option])
        names = [given] * len(all_facts) if isinstance(given, str) else list(given)
        if len(names) != len(all_facts):
            raise ValueError(
                f"{option}= has {len(names)} names, and there are {len(all_facts)} objects"
            )
        for facts, name in zip(all_facts, names, strict=True):
            facts[key] = str(name)


def _opening_settings(settings: Mapping[str, object], channels: Iterable[str] | None) -> str:
    """`channels` chooses and renames, as the command's option does."""
    chosen = names_of(channels or cast(Iterable[str] | None, settings.get("channels")))
    return to_json({**without_names(settings), "channels": chosen, "library": _native.__file__})


def open_files(
    recordings: Sequence[Mapping[str, str]],
    modalities: Iterable[str],
    settings: Mapping[str, object],
    channels: Iterable[str] | None,
    labels: Sequence[str] | None = None,
    subjects: Sequence[str] | None = None,
) -> tuple[_native.Input, list[str]]:
    """The input, and each recording's id. A recording is its files, of which it may lack some."""
    names = list(dict.fromkeys(itertools.chain(modalities, *recordings)))
    listed = [
        (
            [(name, files.get(name)) for name in names],
            labels[index] if labels else None,
            subjects[index] if subjects else None,
        )
        for index, files in enumerate(recordings)
    ]
    return _native.Input.of_files(listed, _opening_settings(settings, channels))


def open_data(
    data: Data, settings: Mapping[str, object], channels: Iterable[str] | None = None
) -> _native.Input:
    text = _opening_settings(settings, channels)
    items = items_of(data)
    if NAMING.keys() & settings.keys() and not (items and all(map(is_mne, items))):
        raise TypeError("subjects= and sessions= name MNE's objects; for files, use a manifest")
    if isinstance(data, Mapping) and data and items:
        named = [f"{name}={existing(path)}" for name, path in data.items()]
        return _native.Input.of_paths(named, text)
    tables = [item._pack() for item in items if isinstance(item, Table)]
    signals = [signal_of(item) for item in items if is_mne(item)]
    if not items or len(tables) not in (0, len(items)) or len(signals) not in (0, len(items)):
        raise TypeError("give a path, a bispec.Table, MNE's Raw or Epochs, or a list of one kind")
    if tables:
        return _native.Input.of_tables(tables, text)
    if signals:
        name_each([facts for _, facts in signals], settings)
        return _native.Input.of_signals([(own, to_json(facts)) for own, facts in signals], text)
    return _native.Input.of_paths([existing(cast(Path, item)) for item in items], text)


def mixed(channels: list[Floats]) -> Floats:
    """Their mean, as of an audio file's channels; or the loudest, if they would cancel."""
    energies = np.sum(np.square(channels), axis=1)
    cancel = 2 * np.sum(np.square(np.sum(channels, axis=0))) < energies.sum()
    return channels[int(energies.argmax())] if cancel else np.mean(channels, axis=0)


def open_signals(
    signals: Iterable[ArrayLike],
    names: Iterable[str] | None,
    settings: Mapping[str, object],
    known: Iterable[Mapping[str, object]] | None = None,
) -> _native.Input:
    """`known` has each signal's `labels`, of which there is one, and any `subject`."""
    if "rate" not in settings:
        raise TypeError("an array states no sample rate; pass rate=")
    is_audio = cast(float, settings["rate"]) >= _native.AUDIO_RATE
    given = names_of(names)

    def named(x: ArrayLike) -> list[tuple[str, Floats]]:
        own = getattr(x, "columns", None) if given is None else given
        channels = channels_of(x, None if own is None else len(own))
        if own is not None and len(own) != len(channels):
            raise ValueError(
                f"the signal has {len(channels)} channels, and these are expected: {list(own)}; "
                "pass only those, or name all with channels="
            )
        if own is not None:
            return list(zip(map(str, own), channels, strict=True))
        if is_audio and len(channels) > 2:
            raise ValueError(
                f"audio of {len(channels)} channels may well be several clips; pass one at a time, or name the channels with channels="
            )
        return [("", mixed(channels))] if is_audio else [("", x) for x in channels]

    def described(x: ArrayLike, own: Mapping[str, object]) -> tuple[list[tuple[str, Floats]], str]:
        facts = {**own, "rate": settings["rate"]}
        if np.ndim(x) != 3:
            return named(x), to_json(facts)
        epochs = [
            np.array(channels_of(epoch, len(given) if given else None)) for epoch in floats(x)
        ]
        return named(np.hstack(epochs)), to_json({**facts, "labels": [None] * len(epochs)})

    if not (all_described := list(map(described, signals, known or itertools.repeat({})))):
        raise ValueError("there are no signals")
    return _native.Input.of_signals(all_described, to_json(settings))
