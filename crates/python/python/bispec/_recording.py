"""Reading recordings."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from . import _native
from ._convert import Floats, Path, existing, warn


class Channel(NamedTuple):
    """One channel. Audio has full scale at ±1, and voltages are in volts."""

    name: str
    rate: float
    unit: str
    samples: Floats


class Annotation(NamedTuple):
    """An event or a span, in seconds from the recording's start."""

    onset: float
    duration: float
    text: str


@dataclass(frozen=True, eq=False)
class Recording:
    """A file's channels and annotations.

    `pieces` holds, for each stretch between gaps, its time and the time of its samples, in seconds.
    """

    channels: list[Channel]
    annotations: list[Annotation]
    pieces: list[tuple[float, float]]

    @property
    def rate(self) -> float:
        """The rate that all channels share."""
        rates = {channel.rate for channel in self.channels}
        if len(rates) != 1:
            raise ValueError(f"the channels' rates are {sorted(rates)}; choose some with channels=")
        return rates.pop()

    @property
    def samples(self) -> Floats:
        """The only channel's samples, or else channels by samples at their shared rate."""
        rate = self.rate
        rows = [channel.samples for channel in self.channels if channel.rate == rate]
        return rows[0] if len(rows) == 1 else np.stack(rows)


def read(
    path: Path, rate: float | None = None, *, channels: Sequence[str] | None = None
) -> Recording:
    """Read any recording. `rate` serves a file that states none. A missing sample is NaN."""
    names = (
        [channels] if isinstance(channels, str) else None if channels is None else list(channels)
    )
    text, samples = _native.read(existing(path), rate, names)
    found = json.loads(text)
    for x, (_, hertz, _), missing in zip(samples, found["channels"], found["missing"], strict=True):
        for span in missing:
            x[round(span["start"] * hertz) : round(span["end"] * hertz)] = np.nan
    warn(f"{path}: {note}" for note in found["notes"])
    return Recording(
        [
            Channel(name, hertz, unit, x)
            for (name, hertz, unit), x in zip(found["channels"], samples, strict=True)
        ],
        [Annotation(*annotation) for annotation in found["annotations"]],
        [(start, offset) for start, offset in found["pieces"]],
    )
