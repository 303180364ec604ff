"""Print mne-features' seconds for its counterparts of the time, spectral and wavelet sets.

Then print some of the first channel's values. It has no counterpart of most of the wavelet columns.
"""

import sys
import time

import mne
import numpy as np
from mne_features.feature_extraction import extract_features

SHARED = ["mean", "skewness", "rms", "ptp_amp", "line_length"]
OTHERS = ["variance", "kurtosis", "zero_crossings", "hjorth_mobility", "hjorth_complexity"]
SPECTRAL = ["pow_freq_bands", "spect_entropy", "spect_edge_freq"]
WELCH = {"welch_n_fft": 512, "welch_n_per_seg": 512, "welch_n_overlap": 256}
SETTINGS = {
    **{f"{name}__psd_params": WELCH for name in SPECTRAL},
    "pow_freq_bands__freq_bands": np.array([0.5, 4, 8, 13, 30, 80]),
    "spect_edge_freq__edge": [0.5, 0.85],
}

if __name__ == "__main__":
    mne.set_log_level("error")
    channels, length = int(sys.argv[2]), int(sys.argv[3])
    x = np.fromfile(sys.argv[1]).reshape(-1, channels, length)
    names = [*SHARED, *SPECTRAL, *OTHERS, "wavelet_coef_energy"]
    extract_features(x[:2], 256.0, names, SETTINGS)
    start = time.perf_counter()
    first = extract_features(x, 256.0, names, SETTINGS)[0]
    print(time.perf_counter() - start, *first[: 5 * channels : channels], first[5 * channels + 2])
