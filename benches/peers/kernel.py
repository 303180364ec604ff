"""For each peer, print its G triple products a second and its largest difference from bispec."""

import sys
import time
from collections.abc import Callable

import bispectrosa
import numpy as np
import pybispectra
import triple_loop
from numpy.typing import NDArray

Values = NDArray[np.complex128]
# A case that would take a peer longer than this many seconds is left out.
PATIENCE = 6


def by_bispectrosa(spectra: Values) -> Values:
    first, second, values = bispectrosa.raw_bispectrum(spectra)
    return values[np.lexsort((first, second))]


def by_pybispectra(spectra: Values) -> Values:
    half = len(spectra) - 1
    frequencies = np.arange(half + 1.0)
    data = np.ascontiguousarray(spectra.T[:, None, :])
    peer = pybispectra.Bispectrum(data, frequencies, 2 * half, verbose=False)
    peer.compute(indices=((0,), (0,), (0,)), f1s=(1, half // 2), f2s=(1, half - 1))
    values = peer.results.get_results()[0]
    return values[~np.isnan(values)]


def measure(peer: Callable[[Values], Values], rough_rate: float, x: Values, ours: Values) -> str:
    products = ours.size * x.shape[1]
    if products / rough_rate > PATIENCE:
        return "0 0"
    peer(np.ascontiguousarray(x[:9]))
    times: list[float] = []
    while sum(times) < 0.3:
        start = time.perf_counter()
        theirs = peer(x)
        times.append(time.perf_counter() - start)
    gap = np.abs(theirs - (ours if np.iscomplexobj(theirs) else ours.real)).max()
    return f"{products / min(times) / 1e9} {gap / np.abs(ours).max()}"


if __name__ == "__main__":
    nfft = int(sys.argv[1])
    given, ours = np.split(np.fromfile(sys.argv[2], np.complex128), [-(nfft**2) // 16])
    spectra = np.ascontiguousarray(given.reshape(-1, nfft // 2 + 1).T)
    peers = [(triple_loop.plain, 7e8), (triple_loop.fastmath, 1e9)]
    for peer, rough_rate in [*peers, (by_bispectrosa, 1e8), (by_pybispectra, 1e7)]:
        print(measure(peer, rough_rate, spectra, ours))
