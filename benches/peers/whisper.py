"""Print PyTorch's seconds for the time averages of layers 4 to 8, and save them beside the clips."""

import sys
import time
from pathlib import Path

import numpy as np
import soundfile

sys.path.append(str(Path(__file__).parents[2] / "tests/peers"))
from whisper_layers import Encoder

if __name__ == "__main__":
    encoder = Encoder("openai/whisper-small", 8)
    start = time.perf_counter()
    for path in sorted(Path(sys.argv[1]).iterdir()):
        layers = encoder.layers(soundfile.read(path, always_2d=True)[0].mean(axis=1))
        print(*np.concatenate([layer.mean(axis=0) for layer in layers[4:]]))
    print(time.perf_counter() - start)
