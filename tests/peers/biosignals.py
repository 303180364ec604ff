"""Read biosignal files with a peer. Each file's channels and annotations go to one line of JSON.

biosignals.py pyedflib|mne|wfdb FILE...
biosignals.py make FOLDER       writes a WFDB record in every format, and arrays of every kind
"""

import json
import sys
from pathlib import Path

import mne
import numpy as np
import pyedflib
import wfdb
from numpy.typing import NDArray

Channel = tuple[float, NDArray[np.float64]]
Contents = tuple[list[Channel], list[tuple[float, str]]]
VOLTS = {"uV": 1e-6, "mV": 1e-3}


def by_pyedflib(path: str) -> Contents:
    with pyedflib.EdfReader(path) as file:
        channels = [
            (head["sample_frequency"], file.readSignal(i) * VOLTS.get(head["dimension"], 1))
            for i, head in enumerate(file.getSignalHeaders())
        ]
        onsets, _, texts = file.readAnnotations()
    return channels, list(zip(onsets, texts, strict=True))


def by_mne(path: str) -> Contents:
    if "Hypnogram" in path:
        channels, notes = [], mne.read_annotations(path)
    else:
        # Read together, slower channels would be resampled.
        options = {"stim_channel": None, "exclude_after_unique": True, "verbose": "error"}
        whole = mne.io.read_raw(path, **options)
        alone = (mne.io.read_raw(path, include=[name], **options) for name in whole.ch_names)
        channels, notes = [(r.info["sfreq"], r.get_data()[0]) for r in alone], whole.annotations
    return channels, list(zip(notes.onset, notes.description, strict=True))


def by_wfdb(path: str) -> Contents:
    name = path.removesuffix(".hea")
    record, marks = wfdb.rdrecord(name, smooth_frames=False), wfdb.rdann(name, "atr")
    signals = zip(record.samps_per_frame, record.e_p_signal, record.units, strict=True)
    notes = zip(marks.sample, marks.symbol, marks.aux_note, strict=True)
    return (
        [(record.fs * count, x * VOLTS[unit]) for count, x, unit in signals],
        [(at / record.fs, aux.strip("\0") if mark == "+" else mark) for at, mark, aux in notes],
    )


def make(folder: Path) -> None:
    rng = np.random.default_rng(0)
    for code in [8, 16, 24, 32, 61, 80, 160, 212, 310, 311]:
        # With one bit of each byte set, no sample is the mark for a missing one.
        words = rng.integers(0, 2**30 if code == 311 else 2**32, 500, np.uint32)
        (words | 0x22222222).tofile(folder / f"f{code}.dat")
        lines = [f"{code}x2 50(3)/uV 12 0 7 0 0 fast", f"{code} 200 12 5 -4 0 0 lead II"]
        header = "".join(f"f{code}.dat {line}\n" for line in lines)
        (folder / f"f{code}.hea").write_text(f"f{code} 2 250 120\n{header}")
        times, marks, texts = np.array([3, 9, 70_000]), ["V", "+", "/"], ["", "(AFIB", ""]
        wfdb.wrann(f"f{code}", "atr", times, marks, aux_note=texts, write_dir=str(folder))
    ramps = np.arange(14).reshape(2, 7)
    for kind in ["<f8", ">f8", "<f4", "<i2", ">i4", "<i8", "u1"]:
        for name, x in [("rows", ramps), ("fortran", ramps.T), ("columns", ramps.T.copy())]:
            np.save(folder / f"{name}{kind.replace('>', 'big').strip('<')}.npy", x.astype(kind))


if __name__ == "__main__":
    peer, *paths = sys.argv[1:]
    if peer == "make":
        make(Path(paths.pop()))
    for path in paths:
        channels, notes = {"pyedflib": by_pyedflib, "mne": by_mne, "wfdb": by_wfdb}[peer](path)
        sums = [[rate, len(x), x[0], x[-1], x.std(), x @ np.arange(len(x))] for rate, x in channels]
        print(json.dumps([sums, notes]))
