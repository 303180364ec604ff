"""Print PyBispectra's seconds for the coupling of all pairs, and then the first pair's values."""

import itertools
import sys
import time

import numpy as np
import pybispectra

RATE = 256


def couple(epochs: np.ndarray, pairs: list[tuple[int, int]]) -> np.ndarray:
    spectra = pybispectra.compute_fft(epochs, RATE, verbose=False)
    pac = pybispectra.PAC(*spectra, RATE, verbose=False)
    pac.compute(tuple(zip(*pairs, strict=True)), f1s=(1, 20), f2s=(20, 100))
    return pac.results.get_results(copy=False)


if __name__ == "__main__":
    epochs = np.fromfile(sys.argv[1]).reshape(60, 64, 2 * RATE)
    pairs = list(itertools.permutations(range(64), 2))
    # The first call compiles its loops.
    couple(epochs, pairs[:2])
    start = time.perf_counter()
    values = couple(epochs, pairs)
    print(time.perf_counter() - start, *values[0].ravel())
