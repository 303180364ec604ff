"""Time the wide benchmark's jobs through the Python package: calls.py RECIPE STUDY JOB..."""

import sys

import numpy as np
from timing import report

import bispec

SIGNAL_RATE = 256
SIGNAL_SAMPLES = 1024


def scalp() -> np.ndarray:
    return np.array(bispec.read("scalp.edf").samples)


def signals() -> np.ndarray:
    return np.fromfile("signals.f64").reshape(-1, 1, SIGNAL_SAMPLES)


if __name__ == "__main__":
    name, study, *wanted = sys.argv[1:]
    recipe = name or None
    person = study.replace("study", "person")
    jobs = {
        "extract": lambda: bispec.extract_table(study, recipe).save("python.csv"),
        "audit": lambda: bispec.audit(study, recipe),
        "evaluate": lambda: bispec.evaluate(study, recipe),
        "train": lambda: bispec.train(study, recipe).save("python.json"),
        "predict": lambda: bispec.load_model("model.json").predict(person),
        "evaluate a model": lambda: bispec.evaluate(bispec.load_model("model.json"), person),
        "adapt": lambda: bispec.load_model("model.json").adapt(person).save("python.json"),
        "cluster": lambda: bispec.cluster(study, recipe),
        "conversation": lambda: bispec.conversation("call.wav"),
        "contours": lambda: bispec.contours("voice.wav"),
        "clean": lambda: bispec.clean("scalp.edf", output="python.edf"),
        "figures": lambda: bispec.figures("clean.html", "python-figures"),
        "coupling": lambda: bispec.pac(scalp(), SIGNAL_RATE, seconds=2, normalise=True),
        "one at a time": lambda: [bispec.extract(x[0], SIGNAL_RATE) for x in signals()],
        "in a batch": lambda: bispec.extract(signals(), SIGNAL_RATE),
    }
    report(jobs, wanted)
