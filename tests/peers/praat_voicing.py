"""For each recording, print Praat's voicing at the centre of each 32 ms frame, as 0s and 1s."""

import sys

import numpy as np
import parselmouth


def voicing(path: str) -> str:
    sound = parselmouth.Sound(path).convert_to_mono()
    rate = sound.sampling_frequency
    length = int(0.032 * rate)
    pitch = sound.to_pitch()
    starts = range(0, sound.n_samples - length + 1, length // 2)
    values = (pitch.get_value_at_time((start + length / 2) / rate) for start in starts)
    return "".join("0" if np.isnan(value) else "1" for value in values)


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(voicing(argument))
