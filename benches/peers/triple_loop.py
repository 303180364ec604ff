"""The bispectrum as a Numba user would write it."""

import numba
import numpy as np
from numpy.typing import NDArray


def triple_loop(spectra: NDArray[np.complex128]) -> NDArray[np.complex128]:
    """Take bins by frames, and give means ordered by m, then l. Frames innermost is fastest."""
    half, frames = spectra.shape[0] - 1, spectra.shape[1]
    means = np.empty(half * half // 4, np.complex128)
    index = 0
    for m in range(1, half // 2 + 1):
        for k in range(m, half - m + 1):
            total = 0j
            for frame in range(frames):
                total += spectra[k, frame] * spectra[m, frame] * np.conj(spectra[k + m, frame])
            means[index] = total / frames
            index += 1
    return means


plain = numba.njit(cache=True)(triple_loop)
fastmath = numba.njit(fastmath=True)(triple_loop)
