"""Cleaning one recording, and keeping it whole."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from numpy.typing import ArrayLike

from . import _native
from ._convert import Path, warn
from ._input import Mne, items_of, open_data, open_signals
from ._options import Resampling, checked
from ._recording import Annotation, Channel, Recording
from ._results import ending, framed

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Cleaned(dict[str, Any]):
    """What `bispec clean --json` prints. A notebook shows it as the report.

    A copy or a pickle of it is a plain dictionary.
    """

    def __init__(self, native: _native.Cleaned) -> None:
        super().__init__(json.loads(native.json()))
        self._native = native

    def to_recording(self) -> Recording:
        """The cleaned recording in memory, as `read` gives one, and not rounded to 16 bits."""
        text, samples = self._native.recording()
        channels, annotations, pieces = json.loads(text)
        return Recording(
            [Channel._make([*facts, x]) for facts, x in zip(channels, samples, strict=True)],
            list(map(Annotation._make, annotations)),
            [(start, offset) for start, offset in pieces],
        )

    def save(self, path: Path) -> None:
        """Write the recording as .edf, or the report as .html."""
        if ending(path) == ".html":
            _native.save_report(self._native.html(), os.fspath(path))
        else:
            warn(f"{path}: {note}" for note in self._native.save(os.fspath(path)))

    def _repr_html_(self) -> str:
        return framed(self._native.html())

    def __reduce__(self) -> tuple[type, tuple[object]]:
        return dict, (list(self.items()),)


def clean(
    data: Path | Mne | ArrayLike,
    rate: float | None = None,
    *,
    recipe: Path | None = None,
    output: Path | None = None,
    report: Path | None = None,
    channels: Iterable[str] | None = None,
    **options: Unpack[Resampling],
) -> Cleaned:
    """Remove the blinks from a path, MNE's Raw, or channels by samples with their rate.

    A `recipe` gives the channels, the rate and the steps instead. `output` is an .edf to write, and
    `report` an .html. `channels` chooses among a recording's channels, or names an array's.
    """
    settings = checked(options, Resampling, rate=rate)
    if report is not None and ending(report) != ".html":
        raise ValueError(f"{report}: the name must end in .html")
    if items_of(data):
        source = open_data(cast(Path, data), settings, channels)
    else:
        source = open_signals([cast(ArrayLike, data)], channels, settings)
    named, written = (None if path is None else os.fspath(path) for path in (recipe, output))
    cleaned = Cleaned(_native.Cleaned(source, named, written))
    if cleaned["warning"] is not None:
        warn([cleaned["warning"]])
    for path in (output, report):
        if path is not None:
            cleaned.save(path)
    return cleaned
