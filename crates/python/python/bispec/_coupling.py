"""Phase-amplitude coupling, waveshape and delay between channels, over epochs."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._convert import Floats, data_frame, floats, to_json

if TYPE_CHECKING:
    import pandas as pd

Number = TypeVar("Number", np.float64, np.complex128)


@dataclass(frozen=True, eq=False)
class Comodulograms(Generic[Number]):
    """`values` is pairs by `f1` by `f2`. It is NaN where f1 is above f2, or their sum past Nyquist.

    With surrogates, `p_values` has the same shape, and is corrected over all of it.
    """

    values: NDArray[Number]
    f1: Floats
    f2: Floats
    pairs: list[tuple[int, ...]]
    p_values: Floats | None

    def to_frame(self) -> pd.DataFrame:
        """A row for each value that is not NaN."""
        pair, row, column = cells = np.nonzero(~np.isnan(self.values))
        columns = {
            **_roles(self.pairs, pair),
            "f1": self.f1[row],
            "f2": self.f2[column],
            "value": self.values[cells],
        }
        return data_frame(
            columns if self.p_values is None else columns | {"p_value": self.p_values[cells]}
        )


@dataclass(frozen=True, eq=False)
class Delays:
    """`values` is pairs by `seconds`, and `delays` is where each pair's is highest.

    A delay is positive if the target follows the seed.
    """

    values: Floats
    seconds: Floats
    delays: Floats
    pairs: list[tuple[int, ...]]

    def to_frame(self) -> pd.DataFrame:
        """A row for each pair, with its delay and the value there."""
        roles = _roles(self.pairs, np.arange(len(self.pairs)))
        return data_frame({**roles, "delay": self.delays, "value": self.values.max(axis=1)})


def _roles(pairs: list[tuple[int, ...]], positions: NDArray[np.intp]) -> dict[str, object]:
    """The channels of the pairs at these positions. Only triples have a third."""
    triples = np.array([(*own[:2], own[-1]) for own in pairs])[positions]
    roles = ["seed", "target", "third"][: max(map(len, pairs))]
    return {role: triples[:, column] for column, role in enumerate(roles)}


def _epochs_of(x: ArrayLike, rate: float, seconds: float | None) -> Floats:
    array = floats(x)
    if array.ndim == 3 and seconds is None:
        return array
    if array.ndim not in (1, 2) or seconds is None:
        raise ValueError(
            "give epochs by channels by samples, or channels by samples together with seconds=, "
            f"not the shape {array.shape} with seconds={seconds}"
        )
    array = np.atleast_2d(array)
    length = round(seconds * rate)
    if not 0 < length <= array.shape[1]:
        raise ValueError(f"{seconds} s do not fit in channels by samples of shape {array.shape}")
    count = array.shape[1] // length
    return array[:, : count * length].reshape(len(array), count, length).transpose(1, 0, 2)


def _numbered(pairs: Iterable[Iterable[int]], sizes: tuple[int, ...]) -> list[tuple[int, ...]]:
    numbered = [tuple(map(operator.index, own)) for own in pairs]
    for own in numbered:
        if len(own) not in sizes or min(own) < 0:
            raise ValueError(f"each of pairs is (seed, target), counted from 0, not {own}")
    return numbered


def pac(
    epochs: ArrayLike,
    rate: float,
    pairs: Iterable[Iterable[int]] | None = None,
    f1: tuple[float, float] = (1, 20),
    f2: tuple[float, float] = (20, 100),
    *,
    normalise: bool = False,
    antisymmetrise: bool = False,
    surrogates: int = 0,
    seed: int = 0,
    seconds: float | None = None,
) -> Comodulograms[np.float64]:
    """The coupling of each seed's phase at `f1` with its target's amplitude at `f2`.

    `epochs` is epochs by channels by samples; or, with `seconds`, channels by samples to be cut.
    Each of `pairs` is (seed, target) or a triple of channels. By default they are all pairs.
    """
    samples = _epochs_of(epochs, rate, seconds)
    if pairs is None:
        every = itertools.product(range(samples.shape[1]), repeat=2)
        pairs = (own for own in every if own[0] != own[1] or not antisymmetrise)
    chosen = _numbered(pairs, (2, 3))
    triples = [(*own[:2], own[-1]) for own in chosen]
    form = {"normalise": normalise, "antisymmetrise": antisymmetrise}
    test = (surrogates, seed) if surrogates else None
    lows, highs, flat, p_values = _native.comodulograms(
        samples, rate, triples, to_json({"f1": f1, "f2": f2, **form}), False, test
    )
    shape = (len(chosen), len(lows), len(highs))
    p_values = None if p_values is None else p_values.reshape(shape)
    return Comodulograms(flat.reshape(shape), np.array(lows), np.array(highs), chosen, p_values)


def waveshape(
    epochs: ArrayLike,
    rate: float,
    channels: Iterable[int] | None = None,
    f1: tuple[float, float] = (1, 20),
    f2: tuple[float, float] = (1, 100),
    *,
    normalise: bool = True,
    surrogates: int = 0,
    seed: int = 0,
    seconds: float | None = None,
) -> Comodulograms[np.complex128]:
    """Each channel's complex bicoherence, from epochs as `pac` takes them.

    Its real part is positive where peaks are sharper than troughs. Its imaginary part is negative
    where the wave rises faster than it falls.
    """
    samples = _epochs_of(epochs, rate, seconds)
    numbers = range(samples.shape[1]) if channels is None else channels
    chosen = _numbered(((own, own) for own in numbers), (2,))
    settings = to_json({"f1": f1, "f2": f2, "normalise": normalise})
    test = (surrogates, seed) if surrogates else None
    lows, highs, flat, p_values = _native.comodulograms(
        samples, rate, [(*own, own[0]) for own in chosen], settings, True, test
    )
    shape = (len(chosen), len(lows), len(highs))
    p_values = None if p_values is None else p_values.reshape(shape)
    values = flat.view(np.complex128).reshape(shape)
    return Comodulograms(values, np.array(lows), np.array(highs), chosen, p_values)


def delay(
    epochs: ArrayLike,
    rate: float,
    pairs: Iterable[Iterable[int]] | None = None,
    *,
    method: int = 1,
    band: tuple[float, float] | None = None,
    antisymmetrise: bool = False,
    seconds: float | None = None,
) -> Delays:
    """Each target's delay after its seed, by `method` 1 to 4, from epochs as `pac` takes them."""
    samples = _epochs_of(epochs, rate, seconds)
    every = itertools.combinations(range(samples.shape[1]), 2)
    chosen = _numbered(every if pairs is None else pairs, (2,))
    tried, strongest, flat = _native.delays(samples, rate, chosen, method, band, antisymmetrise)
    return Delays(flat.reshape(len(chosen), -1), np.array(tried), np.array(strongest), chosen)
