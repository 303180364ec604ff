"""Print three coupled channels, with PyBispectra's cross-bispectrum and bicoherence of them."""

import json

import numpy as np
import pybispectra

if __name__ == "__main__":
    x = np.random.default_rng(0).normal(size=(40, 3, 64))
    x[:, 2] += x[:, 0] * x[:, 1]
    spectra = np.fft.rfft((x - x.mean(axis=2, keepdims=True)) * np.hamming(64))
    values = {"signals": x.transpose(1, 0, 2).reshape(3, -1).tolist()}
    for name, channels in [("auto", (2, 2, 2)), ("cross", (0, 1, 2))]:
        results = []
        for kind in (pybispectra.Bispectrum, pybispectra.Threenorm):
            peer = kind(spectra, np.arange(33.0), 64, verbose=False)
            peer.compute(indices=tuple((c,) for c in channels), f1s=(1, 16), f2s=(1, 31))
            result = peer.results.get_results()[0]
            results.append(result[~np.isnan(result)])
        b, norm = results
        values[name] = np.c_[b.real, b.imag, np.abs(b) / norm].tolist()
    print(json.dumps(values))
