"""Pins each set's columns, from SciPy and PyWavelets, on a signal that the tests can rebuild."""

import numpy as np
import pywt
from pinning import save
from scipy import linalg, signal, stats

RATE = 200
n = np.arange(20_000)
x = 0.3 + np.sin(n * 0.31) + (n * n % 1009) / 1009 * np.sin(n * 0.002) ** 2
d, centred, rms = np.diff(x), x - x.mean(), np.sqrt(np.mean(x**2))
per_second = RATE / len(x)

mobility = d.std() / x.std()
time = [x.mean(), x.var(), stats.skew(x), stats.kurtosis(x), rms, np.ptp(x)]
time += [np.diff(centred < 0).sum() * per_second, mobility, np.diff(d).std() / d.std() / mobility]
time += [np.abs(d).mean()]

least = 0.2 * rms
lags = [centred[k:] @ centred[: len(x) - k] for k in range(5)]
emg = [np.abs(x).mean(), np.abs(x).sum(), x @ x, np.abs(d).sum(), np.sqrt(np.mean(d**2))]
emg += [stats.gmean(np.maximum(np.abs(x), 1e-3 * rms))]
emg += [((x[1:] * x[:-1] < 0) & (np.abs(d) > least)).sum() * per_second]
emg += [(-d[1:] * d[:-1] > least**2).sum() * per_second, (np.abs(d) > least).sum() * per_second]
emg += [(np.abs(x) > least).mean(), *linalg.solve_toeplitz(lags[:4], lags[1:])]

f, psd = signal.welch(x, RATE, nperseg=400)
segments = np.sqrt(signal.spectrogram(x, RATE, "hann", 400, 200)[2])
magnitude, unit = segments.mean(axis=1), segments / np.linalg.norm(segments, axis=0)
centroid, share = np.average(f, weights=magnitude), np.cumsum(psd) / psd.sum()
shape = [psd.sum() * f[1], centroid, np.sqrt(np.average((f - centroid) ** 2, weights=magnitude))]
shape += [stats.entropy(psd) / np.log(len(f)), np.linalg.norm(np.diff(unit), axis=0).mean()]
shape += [f[share >= 0.85][0], np.average(f, weights=psd), f[share >= 0.5][0], f[psd.argmax()]]
edges = [(0.5, 4), (4, 8), (8, 13), (13, 30), (30, 80)]
bands = np.array([psd[(f >= low) & (f < high)].sum() for low, high in edges])

short = np.sqrt(signal.spectrogram(x, RATE, "hamming", 25, 13)[2])
parts = pywt.wavedec(x, "db4", level=5)
total = sum(c @ c for c in parts)
save(
    __file__,
    {
        "time": time,
        "emg": emg,
        "spectral": [*shape, *bands * f[1], *bands / psd.sum()],
        "bins": [signal.welch(x, RATE, "hamming", 25, 13)[1], short.mean(axis=1)],
        "wavelet": [
            [np.mean(c**2), c @ c / total, stats.entropy(c**2), c.mean(), np.abs(c).mean()]
            + [c.std(), stats.skew(c), stats.kurtosis(c)]
            for c in parts
        ],
    },
)
