"""Write one input of the wide benchmark into the current folder: inputs.py KIND SIZE [EMODB].

A study has six people in `study.csv`, and a seventh in `person.csv`. Its size counts what each person gives.
"""

import sys
from collections.abc import Callable
from pathlib import Path

import edfio
import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.io import wavfile
from scipy.signal import lfilter

Floats = NDArray[np.float64]
Rows = list[dict[str, str]]
Mark = tuple[float, float, str]

PEOPLE = 6
CLASSES = 6
HIDDEN_DIMENSIONS = 10
AUDIO_RATE = 16_000
EEG_RATE = 256
EEG_CHANNELS = ["Fz", "C3", "Cz", "C4", "Pz", "O1", "Oz", "O2"]
rng = np.random.default_rng(20_270_105)


def resonance(x: Floats, hertz: float, width: float, rate: float) -> Floats:
    radius = np.exp(-np.pi * width / rate)
    y = lfilter([1], [1, -2 * radius * np.cos(2 * np.pi * hertz / rate), radius**2], x)
    return y / y.std()


def background(channels: int, samples: int) -> Floats:
    """Noise that falls with frequency, and that the channels partly share."""
    sources = lfilter([1], [1, -0.9], rng.normal(size=(channels, samples)))
    return 5 * (sources + 0.5 * np.roll(sources, 1, axis=0))


def write_edf(path: str, x: Floats, rate: int, names: list[str], marks: list[Mark]) -> None:
    signals = [
        edfio.EdfSignal(samples, rate, label=name, physical_dimension="uV")
        for samples, name in zip(x, names, strict=True)
    ]
    edfio.Edf(signals, annotations=[edfio.EdfAnnotation(*mark) for mark in marks]).write(path)


def write_wav(path: str, x: Floats) -> None:
    wavfile.write(path, AUDIO_RATE, np.int16(20_000 * x / np.abs(x).max()))


def utterance(pitch: float, syllables: int) -> Floats:
    parts = [np.zeros(1600)]
    for _ in range(syllables):
        progress = np.linspace(0, 1, rng.integers(2400, 4400))
        hertz = pitch * rng.uniform(0.85, 1.2) * (1 + rng.uniform(-0.2, 0.2) * progress)
        vowel = np.cumsum(hertz / AUDIO_RATE) % 1 - 0.5 + rng.normal(0, 0.02, len(progress))
        for formant in rng.uniform([300, 900, 2400], [800, 2300, 3300]):
            vowel = resonance(vowel, formant, 120, AUDIO_RATE)
        swell = np.sin(np.pi * progress) * rng.uniform(0.4, 1)
        parts += [rng.normal(0, 0.03, rng.integers(400, 1400)), vowel * swell]
    x = np.concatenate([*parts, np.zeros(1600)])
    return x + rng.normal(0, 0.002, len(x))


def heartbeat(seconds: int, rate: int, unevenness: float) -> tuple[Floats, list[Mark]]:
    """An ECG, and its beats. One in ten is early and wide."""
    x = rng.normal(0, 15, seconds * rate)
    near = np.arange(-rate // 4, rate // 2)
    time, marks = 1.0, []
    while time < seconds - 2:
        is_early = rng.random() < 0.1
        time += (0.55 if is_early else 0.85) * (1 + unevenness * rng.uniform(-1, 1))
        waves = [(-0.16, 0.02, 100), (0, 0.04 if is_early else 0.012, 1000), (0.27, 0.05, 250)]
        for at, width, height in waves:
            x[int(time * rate) + near] += height * np.exp(-(((near / rate - at) / width) ** 2) / 2)
        marks.append((round(time, 3), 0, "V" if is_early else "N"))
    return x[None], marks


def clips(person: str, count: int, syllables: int = 8) -> Rows:
    """Speech, each clip with a face's scores."""
    rows = []
    pitch = rng.uniform(100, 200)
    for take in range(count):
        name, is_tense = f"{person}-{take}", take % 2
        voice = utterance(pitch * (1 + 0.15 * is_tense), syllables)
        write_wav(f"{name}.wav", voice)
        times = np.arange(0, len(voice) / AUDIO_RATE, 1 / 30)
        face = pd.DataFrame(rng.dirichlet([1 + is_tense / 5, 1, 1], len(times)), times, list("abc"))
        face.to_csv(f"{name}.csv", index_label="time", float_format="%.4f")
        label = ["calm", "tense"][is_tense]
        rows.append({"path": f"{name}.wav", "face": f"{name}.csv", "label": label})
    return rows


def trials(person: str, count: int) -> Rows:
    """One channel of EEG, 16 s to a file."""
    rows = []
    for take in range(count):
        x = background(1, 16 * EEG_RATE)
        x += (take % 2) * 3 * resonance(rng.normal(size=x.shape), 10, 2, EEG_RATE)
        write_edf(f"{person}-{take}.edf", x, EEG_RATE, ["Cz"], [])
        rows.append({"path": f"{person}-{take}.edf", "label": ["open", "closed"][take % 2]})
    return rows


def strips(person: str, count: int) -> Rows:
    rows = []
    for take in range(count):
        x, _ = heartbeat(30, 300, [0.1, 0.2][take % 2] * rng.uniform(0.5, 1.5))
        write_edf(f"{person}-{take}.edf", x, 300, ["II"], [])
        rows.append({"path": f"{person}-{take}.edf", "label": "NA"[take % 2]})
    return rows


def beats(person: str, minutes: int) -> Rows:
    x, marks = heartbeat(60 * minutes, 360, 0.1)
    write_edf(f"{person}.edf", x, 360, ["MLII"], marks)
    return [{"path": f"{person}.edf"}]


def cued(
    names: list[str], rate: int, seconds: int, rhythms: dict[str, float], lasts: bool = True
) -> Callable[[str, int], Rows]:
    """One recording of spans, in each of which its label's rhythm is added to some channels."""

    def write(person: str, count: int) -> Rows:
        length = seconds * rate
        x = background(len(names), (count + 1) * length)
        marks = []
        for span, kind in enumerate(rng.permutation(count) % len(rhythms)):
            label, hertz = list(rhythms.items())[kind]
            wave = np.sin(2 * np.pi * hertz * np.arange(length) / rate)
            x[kind % 2 :: 2, span * length : (span + 1) * length] += rng.uniform(0, 6) * wave
            marks.append((span * seconds, seconds if lasts else 0, label))
        write_edf(f"{person}.edf", x, rate, names, marks)
        return [{"path": f"{person}.edf"}]

    return write


def wristband(person: str, spans: int) -> Rows:
    """Three signals as an Empatica E4 saves them, in spans of five minutes."""
    is_stressed = rng.permutation(spans) % 2
    row = {"annotations": f"{person}-events.csv"}
    for name, rate, level in [("eda", 4, 2), ("temperature", 4, 33), ("heart", 1, 70)]:
        wander = lfilter([1], [1, -0.98], rng.normal(0, 0.01, 300 * spans * rate))
        values = level * (1 + wander + 0.03 * np.repeat(is_stressed, 300 * rate))
        row[name] = f"{person}-{name}.csv"
        np.savetxt(row[name], [1_644_227_574, rate, *values], "%.6f")
    labels = np.array(["rest", "stress"])[is_stressed]
    events = pd.DataFrame({"onset": 300 * np.arange(spans), "duration": 300, "label": labels})
    events.to_csv(row["annotations"], index=False)
    return [row]


STAGES = {"Sleep stage W": 10, "Sleep stage N2": 13, "Sleep stage N3": 1.5, "Sleep stage R": 6}
STUDIES: dict[str, Callable[[str, int], Rows]] = {
    "clips": clips,
    "words": lambda person, count: clips(person, count, syllables=2),
    "trials": trials,
    "strips": strips,
    "beats": beats,
    "nights": cued(["C4-M1", "EOG", "EMG"], 100, 30, STAGES),
    "gestures": cued([f"EMG {n}" for n in range(8)], 1000, 2, {"fist": 80, "open": 120}),
    "flashes": cued(EEG_CHANNELS, EEG_RATE, 1, {"target": 3, "other": 0}, lasts=False),
    "movements": cued(EEG_CHANNELS, EEG_RATE, 5, {"left": 10, "right": 11}, lasts=False),
    "lights": cued(EEG_CHANNELS, EEG_RATE, 5, {"13Hz": 13, "17Hz": 17, "21Hz": 21}, lasts=False),
    "wristbands": wristband,
}


def study(kind: str, size: int) -> None:
    people = [f"p{number}" for number in range(PEOPLE + 1)]
    rows = pd.DataFrame(
        {**row, "subject": person} for person in people for row in STUDIES[kind](person, size)
    )
    is_new = rows.subject == people[-1]
    for name, part in [("study", rows[~is_new]), ("person", rows[is_new])]:
        part.drop(columns="face", errors="ignore").to_csv(f"{name}.csv", index=False)
        if "face" in part:
            part.rename(columns={"path": "speech"}).to_csv(f"{name}-faces.csv", index=False)


def table(rows: int, columns: int) -> None:
    """Overlapping classes in a few hidden dimensions, seen through noisy mixtures.

    `table.f64` has a fifth as many rows again to predict, and a last column that is a curved
    function of those dimensions.
    """
    count = rows + rows // 5
    classes = np.arange(count) % CLASSES
    hidden = rng.normal(size=(CLASSES, HIDDEN_DIMENSIONS))[classes]
    hidden += rng.normal(size=hidden.shape)
    mixed = hidden @ rng.normal(size=(HIDDEN_DIMENSIONS, columns))
    values = (mixed + rng.normal(0, 3, mixed.shape)) / 5
    curve = hidden[:, 0] + hidden[:, 1] * hidden[:, 2] / 2 + 2 * np.sin(hidden[:, 3])
    np.column_stack([values, curve + rng.normal(size=count)]).tofile("table.f64")

    frame = pd.DataFrame(values).add_prefix("x")
    frame["label"] = [f"c{label}" for label in classes]
    frame["subject"] = [f"p{person}" for person in rng.integers(PEOPLE, size=count)]
    frame[:rows].to_csv("study.csv", index_label="id", float_format="%.5f")
    frame[rows:].assign(subject="new").to_csv("person.csv", index_label="id", float_format="%.5f")


def call(minutes: int) -> None:
    """Two people take turns, each on a channel of their own. `voice.wav` has both in one."""
    turns: list[Floats] = []
    while sum(map(len, turns)) < 60 * minutes * AUDIO_RATE:
        speaker = len(turns) % 2
        voice = np.append(utterance([110, 200][speaker], rng.integers(5, 15)), np.zeros(8000))
        turns.append(np.outer(voice, np.roll([1, 0.1], speaker)))
    both = np.concatenate(turns)
    both += rng.normal(0, 0.002, both.shape)
    write_wav("call.wav", both)
    write_wav("voice.wav", both.mean(axis=1))


def scalp(channels: int, seconds: int) -> None:
    """EEG of mixed sources with blinks, which the first channel also records."""
    sources = lfilter([1], [1, -0.7], rng.laplace(size=(channels, seconds * EEG_RATE)))
    x = rng.normal(size=(channels, channels)) @ sources
    starts = rng.random(x.shape[1]) < 0.25 / EEG_RATE
    blinks = np.convolve(starts, 300 * np.hanning(EEG_RATE // 3), "same")
    x += np.outer(0.8 ** np.arange(channels), blinks)
    write_edf("scalp.edf", x, EEG_RATE, ["EOG", *(f"E{n}" for n in range(1, channels))], [])


def emodb(count: int) -> None:
    """The one real input: clips from all over EmoDB, which has little silence to skip."""
    paths = sorted(Path(sys.argv[3]).rglob("*.flac"))
    chosen = rng.choice(np.array(paths), count, replace=False)
    pd.DataFrame({"path": chosen}).to_csv("study.csv", index=False)


OTHERS: dict[str, Callable[[int], None]] = {
    "tall": lambda rows: table(rows, 50),
    "wide": lambda rows: table(rows, 600),
    "table": lambda rows: table(rows, 40),
    "call": call,
    "emodb": emodb,
    "scalp": lambda seconds: scalp(16, seconds),
    "cap": lambda seconds: scalp(81, seconds),
    "signals": lambda count: background(count, 1024).tofile("signals.f64"),
}

if __name__ == "__main__":
    kind, size = sys.argv[1], int(sys.argv[2])
    if kind in STUDIES:
        study(kind, size)
    else:
        OTHERS[kind](size)
