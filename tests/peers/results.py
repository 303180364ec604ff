"""Read bispec's predictions with other programs, and print what they make of them as JSON."""

import csv
import json
import sys
import warnings
from collections import defaultdict


def by_mne(path: str, recording: str) -> list[list[object]]:
    """Each annotation's onset, duration and text, once it is attached to its recording."""
    import mne

    raw = mne.io.read_raw_edf(recording, verbose="error")
    if path.endswith(".tsv"):
        from mne_bids import events_file_to_annotation_kwargs

        read = events_file_to_annotation_kwargs(path)
        notes = mne.Annotations(read["onset"], read["duration"], read["description"])
    else:
        import pyedflib

        with pyedflib.EdfReader(path) as strict:
            assert strict.getStartdatetime() == raw.info["meas_date"].replace(tzinfo=None)
        notes = mne.read_annotations(path)
    raw.set_annotations(notes)
    return [[own["onset"], own["duration"], own["description"]] for own in raw.annotations]


def by_wfdb(record: str) -> list[tuple[float, str]]:
    """Each annotation's time and symbol."""
    import wfdb

    read = wfdb.rdann(record, "atr")
    return list(zip(read.sample / read.fs, read.symbol, strict=True))


def by_timescoring(predictions: str, folder: str) -> dict[str, int]:
    """The counts of fibrillation's episodes, from held-out windows and the records' own rhythms."""
    import numpy as np
    import wfdb
    from timescoring.annotations import Annotation
    from timescoring.scoring import EventScoring

    alarms = defaultdict(list)
    with open(predictions) as file:
        for row in csv.DictReader(file):
            name, span = row["id"].split(".hea#t=")
            alarms[name] += [tuple(map(float, span.split(",")))] * (row["predicted"] == "A")
    totals = np.zeros(3, int)
    for name, spans in alarms.items():
        read = wfdb.rdann(f"{folder}/{name}", "atr")
        seconds = wfdb.rdheader(f"{folder}/{name}").sig_len / read.fs
        changes = [at for at, symbol in enumerate(read.symbol) if symbol == "+"]
        times = [*read.sample[changes] / read.fs, seconds]
        truth = [
            (times[index], times[index + 1])
            for index, at in enumerate(changes)
            if read.aux_note[at].startswith("(AFIB")
        ]
        # Times that are exact in binary keep timescoring from splitting off events of no length.
        exact = [(np.round(np.array(own) * 1024) / 1024).tolist() for own in (truth, spans)]
        score = EventScoring(*(Annotation(own, 10, round(10 * seconds)) for own in exact))
        totals += [score.refTrue, score.tp, score.fp]
    return dict(zip(["n", "found", "false_alarms"], totals.tolist(), strict=True))


def by_numpy(path: str) -> dict[str, object]:
    """What a file of coupling holds."""
    import numpy as np

    read = np.load(path)
    least_p = np.nanmin(read["p_values"])
    return {"seeds": read["seeds"].tolist(), "shape": read["values"].shape, "least_p": least_p}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    readers = {"mne": by_mne, "wfdb": by_wfdb, "timescoring": by_timescoring, "npz": by_numpy}
    output, sys.stdout = sys.stdout, sys.stderr
    json.dump(readers[sys.argv[1]](*sys.argv[2:]), output)
