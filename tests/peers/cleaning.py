"""Compare a recording with what `bispec clean` made of it, and print the result as JSON."""

import json
import sys

import edfio
import mne
import numpy as np
import pyedflib
from scipy import signal


def blinks(before: mne.io.BaseRaw, after: mne.io.BaseRaw) -> dict[str, float]:
    """How much of the mean blink's swing went, and how much occipital alpha stayed.

    A blink is a peak of 80 µV between 1 and 10 Hz, in the first channel on the forehead.
    """
    rate = round(before.info["sfreq"])
    half = rate // 2
    front = next(name for name in after.ch_names if name.lower().startswith("fp"))
    band = signal.butter(2, [1, 10], "band", fs=rate, output="sos")
    slow = signal.sosfiltfilt(band, before.get_data([front])[0])
    peaks = signal.find_peaks(slow[half:-half], height=80e-6, distance=half)[0]
    back = [name for name in after.ch_names if name.startswith("O")]

    def swing(raw: mne.io.BaseRaw) -> float:
        x = raw.get_data([front])[0]
        return np.ptp(np.mean([x[peak : peak + rate] for peak in peaks], axis=0))

    def alpha(raw: mne.io.BaseRaw) -> float:
        hertz, power = signal.welch(raw.get_data(back), rate, nperseg=2 * rate)
        return power[:, (hertz >= 8) & (hertz <= 13)].sum()

    cut = 1 - swing(after) / swing(before)
    return {"blinks": len(peaks), "cut": cut, "alpha": alpha(after) / alpha(before)}


def same(before: mne.io.BaseRaw, after: mne.io.BaseRaw) -> dict[str, float]:
    """Each reader's largest error, in steps of 16 bits. All else must be as it was."""
    assert after.ch_names == before.ch_names and after.info["sfreq"] == before.info["sfreq"]
    assert before.info["meas_date"] in (None, after.info["meas_date"])
    path = str(after.filenames[0])
    edf = edfio.read_edf(path)
    with pyedflib.EdfReader(path) as file:
        by_pyedflib = [file.readSignal(index) for index in range(file.signals_in_file)]
        marks = [file.readAnnotations()[::2]]
    marks.append((after.annotations.onset, after.annotations.description))
    marks.append(
        ([mark.onset for mark in edf.annotations], [mark.text for mark in edf.annotations])
    )
    for onsets, texts in marks:
        assert list(texts) == list(before.annotations.description)
        np.testing.assert_allclose(onsets, before.annotations.onset, atol=2e-6)
    microvolts = 1e6 * before.get_data()
    steps = np.ptp(microvolts, axis=1, keepdims=True) / 65535
    read = {
        "mne": 1e6 * after.get_data(),
        "pyedflib": by_pyedflib,
        "edfio": [channel.data for channel in edf.signals],
    }
    return {name: np.max(np.abs(x - microvolts) / steps) for name, x in read.items()}


if __name__ == "__main__":
    check = {"blinks": blinks, "same": same}[sys.argv[1]]
    both = (mne.io.read_raw(path, preload=True, verbose="error") for path in sys.argv[2:])
    print(json.dumps(check(*both)))
