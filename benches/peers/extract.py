"""Print the paper's 13 features of a 16-bit mono WAV file, by NumPy and Numba."""

import sys
import wave

import numpy as np
import triple_loop

if __name__ == "__main__":
    with wave.open(sys.argv[1]) as file:
        length = int(0.032 * file.getframerate())
        x = np.frombuffer(file.readframes(file.getnframes()), "<i2") / 32768
    frames = np.lib.stride_tricks.sliding_window_view(x, length)[:: length // 2]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * np.hamming(length)
    spectra = np.fft.rfft(frames, 1 << (length - 1).bit_length())
    b = triple_loop.plain(np.ascontiguousarray(spectra.T))

    half = spectra.shape[1] - 1
    m, k = np.triu_indices(half + 1)
    inside = (m > 0) & (m + k <= half)
    m, k, a = m[inside], k[inside], np.abs(b)
    d, diagonal = k[k == m], np.log(a[k == m])
    shares = [a**power / np.sum(a**power) for power in (1, 2, 3)]
    t3 = d @ diagonal
    print(a.mean(), (k @ b / b.sum()).real, (m @ b / b.sum()).real, k @ shares[0], m @ shares[0])
    print(*(-p @ np.log(p) for p in shares), np.log(a).sum(), diagonal.sum(), t3)
    print((d - t3) ** 2 @ diagonal, np.hypot(k, m) @ a)
