"""For each built-in recipe, the nearest features that a peer gives.

Each function loads its peer, and gives a function from one row of a manifest to rows and labels.
"""

import functools
import sys
from collections.abc import Callable
from pathlib import Path

import mne
import numpy as np
import pandas as pd
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

Rows = tuple[np.ndarray, list[str]]
File = dict[str, str]
Measure = Callable[[File], Rows]

mne.set_log_level("error")

TIME = ["mean", "variance", "skewness", "kurtosis", "rms", "ptp_amp", "line_length"]
SHAPE = ["zero_crossings", "hjorth_mobility", "hjorth_complexity", "wavelet_coef_energy"]
SPECTRAL = ["pow_freq_bands", "spect_entropy", "spect_edge_freq"]


def of_clips(measure: Callable[[np.ndarray, int], np.ndarray]) -> Measure:
    """One row for a clip, with some statistics of its face if it has one."""

    def of_file(file: File) -> Rows:
        values = measure(*soundfile.read(file.get("speech") or file["path"]))
        if "face" in file:
            face = np.loadtxt(file["face"], delimiter=",", skiprows=1)[:, 1:]
            values = np.r_[values, face.mean(0), face.std(0), *np.percentile(face, [5, 50, 95], 0)]
        return values[None], [file.get("label", "")]

    return of_file


def paper(is_voiced_only: bool) -> Measure:
    from paper import features

    return of_clips(lambda x, rate: features(x, rate, is_voiced_only))


def compare() -> Measure:
    import opensmile

    smile = opensmile.Smile(opensmile.FeatureSet.ComParE_2016)
    return of_clips(lambda x, rate: smile(x.astype("float32"), rate).ravel())


@functools.cache
def encoder(family: str) -> Measure:
    """PyTorch at the recipe's precision, and with the silence that it adds for Whisper."""
    import torch

    sys.path.append(str(Path(__file__).parents[2] / "tests/peers"))
    from encoder_layers import W2vBert, Whisper

    if family == "whisper":
        model, layers, silence = Whisper("openai/whisper-small", 8), [4, 5, 6, 7, 8], 4800
    else:
        whole, layers, silence = W2vBert("facebook/w2v-bert-2.0", 10), [5, 6, 9, 10], 0
        model = torch.ao.quantization.quantize_dynamic(whole, {torch.nn.Linear})

    def pooled(x: np.ndarray, _: int) -> np.ndarray:
        return np.array(model.layers(np.pad(x, silence)))[layers].mean(axis=1).ravel()

    return of_clips(pooled)


def read(file: File) -> mne.io.BaseRaw:
    return mne.io.read_raw_edf(file["path"], preload=True)


def epochs_of(raw: mne.io.BaseRaw, start: float, end: float) -> Rows:
    """The samples around each annotation, by channel."""
    rate = raw.info["sfreq"]
    firsts = ((raw.annotations.onset + start) * rate).astype(int)
    windows = sliding_window_view(raw.get_data(), int((end - start) * rate), axis=1)
    return 1e6 * windows[:, firsts].swapaxes(0, 1), list(raw.annotations.description)


def mne_features(seconds: int | None) -> Measure:
    """Of windows of these `seconds`, or else of the whole file."""
    from mne_features.feature_extraction import extract_features

    bands = {"pow_freq_bands__freq_bands": np.array([0.5, 4, 8, 13, 30, 45])}

    def of_file(file: File) -> Rows:
        raw = read(file)
        whole = (raw.get_data()[None], [file.get("label", "")])
        epochs, labels = epochs_of(raw, 0, seconds) if seconds else whole
        return extract_features(epochs, raw.info["sfreq"], TIME + SHAPE + SPECTRAL, bands), labels

    return of_file


def sleep() -> Measure:
    import yasa

    def of_file(file: File) -> Rows:
        raw = read(file)
        table = yasa.SleepStaging(raw, "C4-M1", eog_name="EOG", emg_name="EMG").get_features()
        return table.to_numpy()[: len(raw.annotations)], list(raw.annotations.description)

    return of_file


def heart(is_by_beat: bool) -> Measure:
    """NeuroKit2's cleaning and R peaks; then each beat's samples and intervals, or a strip's HRV."""
    import neurokit2

    def of_file(file: File) -> Rows:
        raw = read(file)
        rate = raw.info["sfreq"]
        raw.apply_function(neurokit2.ecg_clean, sampling_rate=rate)
        peaks = neurokit2.ecg_findpeaks(raw.get_data()[0], rate)["ECG_R_Peaks"]
        if not is_by_beat:
            return neurokit2.hrv_time(peaks, rate).to_numpy(), [file["label"]]
        beats, labels = epochs_of(raw, -0.25, 0.45)
        intervals = np.diff(raw.annotations.onset, prepend=0)
        return np.column_stack([beats[:, 0, ::8], intervals, np.roll(intervals, -1)]), labels

    return of_file


def hudgins() -> Measure:
    """Hudgins's four measures and the RMS of each quarter of a second, in NumPy."""

    def of_file(file: File) -> Rows:
        spans, labels = epochs_of(read(file), 0, 2)
        x = np.stack(np.split(spans, 8, axis=2), axis=1).reshape(8 * len(spans), spans.shape[1], -1)
        steps = np.diff(x)
        crossings, turns = (np.diff(np.signbit(values)).sum(2) for values in (x, steps))
        measures = [np.abs(x).mean(2), np.abs(steps).sum(2), x.std(2), crossings, turns]
        return np.hstack(measures), list(np.repeat(labels, 8))

    return of_file


def tangent(bands: list[tuple[float, float]], start: float, end: float) -> Measure:
    """pyRiemann's tangent vectors of the covariance of some bands."""
    from pyriemann.estimation import Covariances, ERPCovariances
    from pyriemann.tangentspace import TangentSpace

    def of_file(file: File) -> Rows:
        raw = read(file)
        cut = [epochs_of(raw.copy().filter(*band, method="iir"), start, end) for band in bands]
        epochs, labels = np.hstack([samples for samples, _ in cut]), cut[0][1]
        covariances = ERPCovariances(estimator="oas") if end < 1 else Covariances("oas")
        matrices = covariances.fit_transform(epochs, np.array(labels))
        return TangentSpace().fit_transform(matrices), labels

    return of_file


def wrist() -> Measure:
    """NeuroKit2's two parts of the skin conductance, and statistics of those and the other signals."""
    import neurokit2

    def of_file(file: File) -> Rows:
        eda, warmth, pulse = (np.loadtxt(file[key])[2:] for key in ("eda", "temperature", "heart"))
        parts, _ = neurokit2.eda_process(eda, 4)
        signals = [parts.EDA_Tonic, parts.EDA_Phasic, parts.SCR_Peaks, warmth, pulse.repeat(4)]
        x = sliding_window_view(np.array(signals), 240, axis=1)[:, ::120]
        values = np.vstack([x.mean(2), x.std(2), *np.percentile(x, [5, 50, 95], 2)]).T
        labels = pd.read_csv(file["annotations"]).label.repeat(10)
        return values, list(labels[: len(values)])

    return of_file


FEATURES: dict[str, Callable[[], Measure]] = {
    "classic": lambda: mne_features(None),
    "ecg": lambda: heart(is_by_beat=True),
    "eeg": lambda: mne_features(30),
    "emg": hudgins,
    "erp": lambda: tangent([(1, 20)], 0, 0.8),
    "imagery": lambda: tangent([(8, 30)], 0.5, 3.5),
    "paper-entire": lambda: paper(is_voiced_only=False),
    "paper-voiced": lambda: paper(is_voiced_only=True),
    "rhythm": lambda: heart(is_by_beat=False),
    "sleep": sleep,
    "speech": compare,
    "speech-encoder": lambda: encoder("w2v-bert"),
    "speech-encoder-face": lambda: encoder("w2v-bert"),
    "speech-encoder-whisper": lambda: encoder("whisper"),
    "speech-face": compare,
    "ssvep": lambda: tangent([(12, 14), (16, 18), (20, 22)], 0, 4),
    "wrist": wrist,
}
