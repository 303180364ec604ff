"""Print a compiled Numba triple loop's G triple products a second: plain, then with fastmath."""

import sys
import timeit
from functools import partial

import numba
import numpy as np
from numpy.typing import NDArray


def triple_loop(spectra: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Frames run innermost, which is the fastest order for this loop."""
    half = spectra.shape[0] - 1
    sums = np.zeros((half // 2 + 1, half + 1), np.complex128)
    for m in range(1, half // 2 + 1):
        for k in range(m, half - m + 1):
            total = 0j
            for frame in range(spectra.shape[1]):
                total += spectra[k, frame] * spectra[m, frame] * np.conj(spectra[k + m, frame])
            sums[m, k] = total
    return sums


if __name__ == "__main__":
    nfft, frames = map(int, sys.argv[1:])
    values = np.fft.rfft(np.random.default_rng(0).normal(size=(nfft, frames)), axis=0)
    values = np.ascontiguousarray(values)
    for fastmath in (False, True):
        run = partial(numba.njit(fastmath=fastmath)(triple_loop), values)
        print(nfft**2 / 16 * frames / min(timeit.repeat(run, number=1, repeat=6)) / 1e9)
