"""The bispectrum and the bicoherence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._convert import Floats, channels_of, to_json


@dataclass(frozen=True, eq=False)
class Bispectrum:
    """`values[l, m]` is the mean over frames of X(l) X(m) X*(l + m), with no other scaling.

    It is 0 where l or m is 0, and where l + m lies past the Nyquist rate or outside the band.
    """

    frequencies: Floats
    values: NDArray[np.complex128]
    frames: int


@dataclass(frozen=True, eq=False)
class Bicoherence:
    """Laid out as a `Bispectrum` is. It is a magnitude, not a square.

    One bin of steady Gaussian noise exceeds `significance` 5% of the time, under `kim-powers`.
    """

    frequencies: Floats
    values: Floats
    frames: int
    significance: float


def bispectrum(x: ArrayLike, rate: float, **settings: object) -> Bispectrum:
    """The bispectrum of one signal, or the cross-bispectrum of three stacked ones.

    Settings are those of the `bispectrum` feature set, such as `frame_seconds`, `overlap`, `window`,
    `max_hz` and `precision`. The default frame of 32 ms suits speech.
    """
    hertz, frames, _, flat = _native.higher_order(channels_of(x), rate, to_json(settings), False)
    return Bispectrum(np.array(hertz), flat.view(np.complex128).reshape(len(hertz), -1), frames)


def bicoherence(x: ArrayLike, rate: float, **settings: object) -> Bicoherence:
    """Like `bispectrum`, divided as `normalisation` says. The default lies from 0 to 1."""
    hertz, frames, level, flat = _native.higher_order(channels_of(x), rate, to_json(settings), True)
    return Bicoherence(np.array(hertz), flat.reshape(len(hertz), -1), frames, level)
