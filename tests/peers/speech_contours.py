"""For each recording, print Praat's and librosa's measures every 10 ms, as one line of JSON."""

import json
import sys

import librosa
import numpy as np
import parselmouth
from parselmouth.praat import call

FLOOR, CEILING = 65, 650


def cpps(sound: parselmouth.Sound, times: np.ndarray) -> list[float]:
    smoothed = call(call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50), "Smooth", 0.01, 0.001)
    settings = (60, 330, "Parabolic", 0.001, 0, "Straight", "Robust")
    slices = (call(smoothed, "To PowerCepstrum (slice)", t) for t in times)
    return [call(cepstrum, "Get peak prominence", *settings) for cepstrum in slices]


def h1_h2(sound: parselmouth.Sound, time: float, pitch: float) -> float:
    if np.isnan(pitch):
        return np.nan
    part = sound.extract_part(time - 0.025, time + 0.025, parselmouth.WindowShape.GAUSSIAN2, 2)
    levels = call(part.to_spectrum(), "To Ltas (1-to-1)")
    h1, h2 = (
        call(levels, "Get maximum", (n - 0.1) * pitch, (n + 0.1) * pitch, "Parabolic")
        for n in (1, 2)
    )
    return float(h1 - h2)


def measure(path: str) -> dict[str, object]:
    sound = parselmouth.Sound(path).convert_to_mono()
    x = sound.values[0] - sound.values.mean()
    times = np.arange(len(x) // 160 + 1) / 100
    pitch = sound.to_pitch_ac(0.01, FLOOR, pitch_ceiling=CEILING)
    harmonicity = sound.to_harmonicity_ac(0.01, FLOOR, 0.03, 3)
    formants = sound.to_formant_burg(0.01)
    cycles = call([sound, pitch], "To PointProcess (cc)")
    mel = {"n_fft": 512, "win_length": 400, "hop_length": 160, "n_mels": 40}
    power = librosa.feature.melspectrogram(y=x, sr=16_000, **mel)
    values = {
        "pitch": [pitch.get_value_at_time(t) for t in times],
        "hnr": [call(harmonicity, "Get value at time", t, "nearest") for t in times],
        **{f"f{n}": [formants.get_value_at_time(n, t) for t in times] for n in (1, 2, 3)},
        "cpps": cpps(sound, times),
        "h1_h2": [h1_h2(sound, t, pitch.get_value_at_time(t)) for t in times],
        "jitter": [call(cycles, "Get jitter (local)", 0, 0, 1e-4, 0.02, 1.3)],
        "shimmer": [call([sound, cycles], "Get shimmer (local)", 0, 0, 1e-4, 0.02, 1.3, 1.6)],
        "mfcc": librosa.feature.mfcc(S=librosa.power_to_db(power, amin=1e-30)).T.ravel(),
    }
    return {name: np.nan_to_num(v).tolist() for name, v in values.items()}


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(measure(argument)))
