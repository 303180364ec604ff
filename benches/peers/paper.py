"""The paper's 13 features, by NumPy and Numba."""

import numpy as np
import triple_loop

VOICED_RANGE_DB = 25


def features(x: np.ndarray, rate: int, is_voiced_only: bool) -> np.ndarray:
    length = int(0.032 * rate)
    frames = np.lib.stride_tricks.sliding_window_view(x, length)[:: length // 2]
    if is_voiced_only:
        powers = frames.var(axis=1)
        frames = frames[powers > powers.max() * 10 ** (-VOICED_RANGE_DB / 10)]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * np.hamming(length)
    spectra = np.fft.rfft(frames, 1 << (length - 1).bit_length())
    b = triple_loop.fastmath(np.ascontiguousarray(spectra.T))

    half = spectra.shape[1] - 1
    m, k = np.triu_indices(half + 1)
    inside = (m > 0) & (m + k <= half)
    m, k, a = m[inside], k[inside], np.abs(b)
    d, diagonal = k[k == m], np.log(a[k == m])
    shares = [a**power / np.sum(a**power) for power in (1, 2, 3)]
    centres = [(k @ b / b.sum()).real, (m @ b / b.sum()).real, k @ shares[0], m @ shares[0]]
    entropies = [-p @ np.log(p) for p in shares]
    t3 = d @ diagonal
    moments = [np.log(a).sum(), diagonal.sum(), t3, (d - t3) ** 2 @ diagonal, np.hypot(k, m) @ a]
    return np.array([a.mean(), *centres, *entropies, *moments])
