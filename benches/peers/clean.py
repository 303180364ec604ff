"""Print MNE's seconds for `ICA.fit` at its defaults, and for all from a file to a cleaned EDF.

The number of FastICA's updates depends on the seed, so each time is the median of five seeds'.
"""

import sys
import tempfile
import time

import mne
import numpy as np


def clean(path: str, output: str, seed: int) -> tuple[float, float]:
    start = time.perf_counter()
    raw = mne.io.read_raw(path, preload=True)
    without_drift = raw.copy().filter(1, None)
    ica = mne.preprocessing.ICA(random_state=seed)
    fit_start = time.perf_counter()
    ica.fit(without_drift)
    fit_seconds = time.perf_counter() - fit_start
    ica.exclude, _ = ica.find_bads_eog(raw, ch_name=["EOG1", "EOG2"])
    ica.apply(raw).export(output, overwrite=True)
    return fit_seconds, time.perf_counter() - start


if __name__ == "__main__":
    mne.set_log_level("error")
    with tempfile.TemporaryDirectory() as folder:
        # The first run imports what MNE loads lazily.
        runs = [clean(sys.argv[1], f"{folder}/clean.edf", seed) for seed in [0, *range(5)]]
    print(*np.median(runs[1:], axis=0))
