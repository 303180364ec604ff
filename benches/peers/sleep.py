"""Write a scored night of EEG, EOG and EMG, and print YASA's seconds to read and stage it."""

import pathlib
import sys
import time
import warnings

import mne
import numpy as np
import pyedflib.highlevel as edf
import yasa

RATE = 100
NAMES = ["C4-M1", "EOG", "EMG"]


def write(path: str, excerpts: list[str]) -> None:
    """Each channel is the excerpts end to end, twice, from another starting point."""
    night = np.concatenate([edf.read_edf(own)[0][0] for own in excerpts * 2])
    signals = [np.roll(night, 54_321 * channel) for channel in range(3)]
    headers = edf.make_signal_headers(
        NAMES, sample_frequency=RATE, physical_min=-1001, physical_max=1001
    )
    edf.write_edf(path, signals, headers)
    # The excerpts' hypnograms have a row for each 5 s.
    tables = [pathlib.Path(own.replace(".edf", "-hypnogram.csv")) for own in excerpts * 2]
    stages = [row.split(",")[2] for own in tables for row in own.read_text().split()[3::6]]
    pathlib.Path(path.replace(".edf", "-hypnogram.txt")).write_text("\n".join(stages))


def stage(path: str) -> float:
    start = time.perf_counter()
    raw = mne.io.read_raw_edf(path, preload=True)
    yasa.SleepStaging(raw, eeg_name=NAMES[0], eog_name=NAMES[1], emg_name=NAMES[2]).predict()
    return time.perf_counter() - start


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    mne.set_log_level("error")
    write(sys.argv[1], sys.argv[2:])
    # The first run also compiles YASA's loops.
    print(min(stage(sys.argv[1]) for _ in range(3)))
