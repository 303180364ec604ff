"""Time the peers of the commands that take no recipe: tools.py "" "" JOB..."""

import itertools
import sys
from pathlib import Path

import matplotlib.figure
import mne
import numpy as np
import parselmouth
import pybispectra
import soundfile

sys.path.append(str(Path(__file__).parents[1] / "python"))
from timing import report

RATE = 256


def contours() -> None:
    """Praat's pitch, formants, loudness and harmonicity, without the slower CPPS."""
    sound = parselmouth.Sound("voice.wav")
    sound.to_pitch(0.01, 65, 650)
    sound.to_formant_burg(0.01)
    sound.to_intensity(65, 0.01)
    sound.to_harmonicity_ac(0.01, 65)


def plot() -> None:
    x, rate = soundfile.read("voice.wav")
    figure = matplotlib.figure.Figure()
    figure.subplots().specgram(x, NFFT=512, Fs=rate)
    figure.savefig("peer.svg")


def clean() -> None:
    raw = mne.io.read_raw("scalp.edf", eog=["EOG"], preload=True)
    ica = mne.preprocessing.ICA(random_state=0).fit(raw.copy().filter(1, None))
    ica.exclude, _ = ica.find_bads_eog(raw)
    ica.apply(raw).export("peer.edf", overwrite=True)


def couple(pairs: list[tuple[int, int]]) -> None:
    channels = 1 + np.max(pairs)
    x = mne.io.read_raw("scalp.edf").get_data(range(1, channels + 1))
    epochs = x.reshape(channels, -1, 2 * RATE).swapaxes(0, 1)
    spectra = pybispectra.compute_fft(epochs, RATE, verbose=False)
    pac = pybispectra.PAC(*spectra, RATE, verbose=False)
    pac.compute(tuple(zip(*pairs, strict=True)), f1s=(1, 20), f2s=(20, 100), norm=True)


if __name__ == "__main__":
    mne.set_log_level("error")
    wanted = sys.argv[3:]
    if any(job.startswith("coupling") for job in wanted):
        # The first call compiles its loops.
        couple([(0, 1)])
    jobs = {
        "contours": contours,
        "plot": plot,
        "clean": clean,
        "coupling": lambda: couple(list(itertools.permutations(range(15), 2))),
        "coupling of one pair": lambda: couple([(0, 1)]),
    }
    report(jobs, wanted)
