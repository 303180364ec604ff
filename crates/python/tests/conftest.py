import json
import os
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[3]


@pytest.fixture(scope="session")
def command():
    """Runs the bispec command, which BISPEC_COMMAND names or `cargo test` has built."""
    program = os.environ.get("BISPEC_COMMAND", ROOT / "target/debug/bispec")
    return lambda *words: json.loads(subprocess.check_output([program, *words, "--json"]))


@pytest.fixture(scope="session")
def voices():
    """16-bit samples at 8 kHz, by the path that each has in `corpus`."""
    rng, t = np.random.default_rng(0), np.arange(4000) / 8000
    return {
        f"{label}/s{subject}_{take}.wav": (
            8000 * (t * (pitch + 3 * subject) % 1) + rng.normal(0, 200, t.size)
        ).astype(np.int16)
        for label, pitch in [("high", 240), ("low", 110)]
        for subject in range(4)
        for take in range(4)
    }


@pytest.fixture(scope="session")
def corpus(voices, tmp_path_factory):
    folder = tmp_path_factory.mktemp("voices")
    for name, samples in voices.items():
        (folder / name).parent.mkdir(exist_ok=True)
        with wave.open(str(folder / name), "wb") as file:
            file.setparams((1, 2, 8000, 0, "NONE", ""))
            file.writeframes(samples.tobytes())
    return folder
