"""Print a decision for each marker that Lab Streaming Layer delivers beside an EEG.

    python lsl_decisions.py MODEL.json [--scale 1e-6]

It needs `pip install pylsl`, and takes the first streams of the types EEG and Markers that it finds.
"""

import argparse
from collections.abc import Iterator
from typing import Any

import numpy as np

import bispec

# A jump of this many seconds between two chunks' time stamps is a loss of samples.
LEAST_GAP = 0.1


def decisions(model: bispec.Model, eeg: Any, markers: Any, scale: float = 1.0) -> Iterator[Any]:  # noqa: ANN401
    """Feed a stream from two inlets whose time stamps are on one clock, and yield its decisions."""
    info = eeg.info()
    rate = info.nominal_srate()
    stream = model.stream(rate, info.get_channel_labels() or info.channel_count())
    next_stamp = None
    while True:
        frames, stamps = eeg.pull_chunk(timeout=0.005)
        if stamps:
            if next_stamp is not None and stamps[0] - next_stamp > LEAST_GAP:
                yield from stream.skip(stamps[0] - next_stamp)
            yield from stream.push(scale * np.asarray(frames))
            next_stamp = stamps[-1] + 1 / rate
        if next_stamp is None:
            continue
        for marker, stamp in zip(*markers.pull_chunk(), strict=True):
            # Counting back from the latest sample keeps the amplifier's drift out of the time.
            seconds = stream.seconds + stamp - next_stamp
            if seconds >= 0:
                text = marker[0] if isinstance(marker[0], str) else f"{marker[0]:g}"
                yield from stream.cue(text, seconds)


def main() -> None:
    import pylsl

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("--scale", type=float, default=1.0, help="1e-6 turns µV into volts")
    arguments = parser.parse_args()
    eeg, markers = (
        pylsl.StreamInlet(
            pylsl.resolve_byprop("type", kind)[0], processing_flags=pylsl.proc_clocksync
        )
        for kind in ("EEG", "Markers")
    )
    for decision in decisions(bispec.load_model(arguments.model), eeg, markers, arguments.scale):
        print(decision["time"], decision["cue"], decision["label"], flush=True)


if __name__ == "__main__":
    main()
