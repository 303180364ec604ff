"""Read biosignal files with a peer. Each file's channels and annotations go to one line of JSON.

biosignals.py pyedflib|mne|scipy|wfdb FILE...
biosignals.py unzip ZIP         puts all its files in the current folder
biosignals.py make FOLDER       writes a WFDB record in every format, and arrays of every kind
"""

import json
import sys
import zipfile
from pathlib import Path

import mne
import numpy as np
import pyedflib
import scipy.io
import wfdb
from numpy.typing import NDArray

Channel = tuple[float, NDArray[np.float64]]
Contents = tuple[list[Channel], list[tuple[float, str]]]
MNE_VOLTS = 107
# The higher bits of BioSemi's Status channel tell of the amplifier.
BIOSEMI_CODE_BITS = 0xFFFF
VOLTS = {"uV": 1e-6, "mV": 1e-3}


def to_volts(head: dict[str, str]) -> float:
    """A trigger's codes are no voltage, whatever unit its header gives."""
    return 1 if head["label"] == "Status" else VOLTS.get(head["dimension"], 1)


def by_pyedflib(path: str) -> Contents:
    with pyedflib.EdfReader(path) as file:
        channels = [
            (head["sample_frequency"], file.readSignal(i) * to_volts(head))
            for i, head in enumerate(file.getSignalHeaders())
        ]
        onsets, _, texts = file.readAnnotations()
    return channels, list(zip(onsets, texts, strict=True))


def by_mne(path: str) -> Contents:
    if "Hypnogram" in path:
        channels, notes = [], mne.read_annotations(path)
    elif path.endswith(".vhdr"):
        raw = mne.io.read_raw(path, verbose="error")
        # MNE also converts microsiemens, whereas bispec converts only voltages.
        scales = [1 if own["unit"] == MNE_VOLTS else 1 / own["range"] for own in raw.info["chs"]]
        channels = [(raw.info["sfreq"], x * k) for x, k in zip(raw.get_data(), scales, strict=True)]
        notes = raw.annotations
    else:
        # Read together, slower channels would be resampled.
        options = {"stim_channel": None, "exclude_after_unique": True, "verbose": "error"}
        whole = mne.io.read_raw(path, **options)
        alone = (mne.io.read_raw(path, include=[name], **options) for name in whole.ch_names)
        channels, notes = [(r.info["sfreq"], r.get_data()[0]) for r in alone], whole.annotations
        if path.endswith(".bdf") and "Status" in whole.ch_names:
            status = mne.io.read_raw(path, include=["Status"], verbose="error")
            codes = status.get_data()[0].astype(int) & BIOSEMI_CODE_BITS
            channels[whole.ch_names.index("Status")] = (status.info["sfreq"], codes.astype(float))
            events = mne.find_events(status, mask=BIOSEMI_CODE_BITS, verbose="error")
            notes.append(events[:, 0] / status.info["sfreq"], 0, events[:, 2].astype(str))
        elif "Status" in whole.ch_names:
            rate, volts = channels[whole.ch_names.index("Status")]
            channels[whole.ch_names.index("Status")] = (rate, volts / VOLTS["uV"])
    return channels, list(zip(notes.onset, notes.description, strict=True))


def by_scipy(path: str) -> Contents:
    arrays = (x for name, x in scipy.io.loadmat(path).items() if not name.startswith("__"))
    return [(1, x.ravel().astype(float)) for x in arrays], []


def held(x: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each missing sample repeats the one before it."""
    return np.nan_to_num(x[np.maximum.accumulate(np.arange(len(x)) * np.isfinite(x))])


def by_wfdb(path: str) -> Contents:
    name = path.removesuffix(".hea")
    record = wfdb.rdrecord(name, smooth_frames=False)
    signals = zip(record.samps_per_frame, record.e_p_signal, record.units, strict=True)
    channels = [(record.fs * count, held(x) * VOLTS.get(unit, 1)) for count, x, unit in signals]
    if not Path(f"{name}.atr").exists():
        return channels, []
    marks = wfdb.rdann(name, "atr")
    notes = zip(marks.sample, marks.symbol, marks.aux_note, strict=True)
    texts = [(at, (mark in '+"' and aux.strip("\0 ")) or mark) for at, mark, aux in notes]
    return channels, [(at / (marks.fs or record.fs), text) for at, text in texts]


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
    if peer == "unzip":
        with zipfile.ZipFile(paths.pop()) as archive:
            for member in archive.infolist():
                if not member.is_dir():
                    Path(Path(member.filename).name).write_bytes(archive.read(member))
    readers = {"pyedflib": by_pyedflib, "mne": by_mne, "scipy": by_scipy, "wfdb": by_wfdb}
    for path in paths:
        channels, notes = readers[peer](path)
        sums = [[rate, len(x), x[0], x[-1], x.std(), x @ np.arange(len(x))] for rate, x in channels]
        print(json.dumps([sums, notes]))
