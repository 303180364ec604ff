"""A live signal to decisions."""

import json
from collections import deque
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._convert import floats, refuse_integer_audio, warn
from ._results import Decisions

# A large block is pushed in pieces, between which Ctrl-C takes effect.
PIECE_FRAMES = 16_384


class Stream:
    """Is pushed samples, and returns each decision as soon as it can be made. See `Model.stream`.

    `delay` is the most seconds of signal that a decision waits for. Push from one thread at a time.
    """

    def __init__(self, native: _native.Stream, names: list[str], takes_audio: bool) -> None:
        self._native = native
        self._names = names
        self._channels = len(names)
        self._takes_audio = takes_audio
        # What an interrupted call decided is returned by the next.
        self._undelivered: deque[str] = deque()
        self.delay: float = native.delay() or 0.0

    def push(self, block: ArrayLike) -> Decisions:
        """Take frames by channels, as a device gives them, and return the decisions that are new.

        A flat array is samples of one channel, or whole frames end to end. NaN marks a missing sample.
        A data frame's columns are matched by name.
        """
        if self._takes_audio:
            refuse_integer_audio(block)
        frames = floats(self._in_order(block))
        if frames.ndim > 2 or (frames.ndim == 2 and frames.shape[1] != self._channels):
            raise ValueError(
                f"a block is frames by {self._channels} channels, not of shape {frames.shape}; "
                "transpose it, or open the stream with channels="
            )
        samples = np.ravel(frames)
        size = PIECE_FRAMES * self._channels
        for start in range(0, len(samples), size):
            self._undelivered.append(self._native.push(samples[start : start + size]))
        return self._deliver()

    def skip(self, seconds: float) -> Decisions:
        """Pass over time for which no samples came. No window spans it."""
        self._undelivered.append(self._native.skip(seconds))
        return self._deliver()

    @property
    def seconds(self) -> float:
        """The time of the next frame, in seconds from the first. It is NaN once it has finished."""
        seconds = self._native.seconds()
        return float("nan") if seconds is None else seconds

    def cue(self, text: str | int, seconds: float | None = None) -> Decisions:
        """Mark a cue at the next frame, or at `seconds` from the first, up to ten seconds ago.

        Its decision comes from the first call that finds its epoch complete, which may be this one.
        """
        time = self.seconds if seconds is None else seconds
        self._undelivered.append(self._native.cue(time, str(text)))
        return self._deliver()

    def finish(self) -> Decisions:
        """End the stream, and return the decisions that were waiting for more signal."""
        self._undelivered.append(self._native.finish())
        return self._deliver()

    def _in_order(self, block: Any) -> Any:  # noqa: ANN401
        named = [own for own in getattr(block, "columns", []) if isinstance(own, str)]
        if len(named) < 2:
            return block
        if lacking := [name for name in self._names if name not in named]:
            raise ValueError(
                f"the data frame has no column {lacking[0]!r}; open the stream with channels={named}"
            )
        return block[self._names]

    def _deliver(self) -> Decisions:
        decisions = Decisions()
        while self._undelivered:
            rows, _, notes = json.loads(self._undelivered.popleft())
            warn(notes, depth=1)
            decisions += rows
        return decisions
