"""Print the score and the seconds of MNE with pyRiemann, on the folds in one of bispec's lists.

    python interfaces.py TASK DATA PREDICTIONS.csv

The time is from the files to the score, without the imports.
"""

import sys
import time
import zipfile
from pathlib import Path

import mne
import numpy as np
import pandas as pd
from pyriemann.estimation import Covariances, ERPCovariances
from pyriemann.tangentspace import TangentSpace
from pyriemann.transfer import TLCenter, encode_domains
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.pipeline import Pipeline, make_pipeline

ADAPTED_ON = 20


def tangent(*first: ERPCovariances) -> Pipeline:
    return make_pipeline(*first, TangentSpace(), LogisticRegression(class_weight="balanced"))


def ssvep(manifest: str, folds: dict[str, int]) -> float:
    """Covariances of the signal in a narrow band around each light, as in pyRiemann's example."""
    epochs, labels, groups = [], [], []
    for name in pd.read_csv(manifest).path:
        raw = mne.io.read_raw(Path(manifest).with_name(name), preload=True)
        events, codes = mne.events_from_annotations(raw)
        bands = [raw.copy().filter(f - 1, f + 1, method="iir") for f in (13, 17, 21)]
        cut = [mne.Epochs(band, events, tmin=0, tmax=3.99, baseline=None) for band in bands]
        epochs.append(np.concatenate([band.get_data() for band in cut], axis=1))
        names = {code: text for text, code in codes.items()}
        labels += [names[code] for code in cut[0].events[:, 2]]
        groups += [folds[name]] * len(epochs[-1])
    matrices = Covariances("lwf").transform(np.concatenate(epochs))
    predicted = cross_val_predict(tangent(), matrices, labels, groups=groups, cv=LeaveOneGroupOut())
    return balanced_accuracy_score(labels, predicted)


def erp(archive: str, folds: dict[str, int]) -> float:
    """Covariances with the classes' templates, within each person."""
    people = {}
    with zipfile.ZipFile(archive) as files:
        for name in files.namelist():
            rows = pd.read_csv(files.open(name)).to_numpy()
            raw = mne.io.RawArray(rows[:, 1:-1].T, mne.create_info(5, 256, "eeg"))
            marked = np.flatnonzero(rows[:, -1])
            events = np.column_stack([marked, 0 * marked, rows[marked, -1]]).astype(int)
            raw.filter(1, 20, method="iir")
            cut = mne.Epochs(raw, events, tmin=0, tmax=0.8, baseline=None, decim=4, preload=True)
            run = (cut.get_data(), cut.events[:, 2] == 2, np.full(len(cut), folds[name]))
            people.setdefault(name.split("/")[0], []).append(run)
    truth, scores = [], []
    for runs in people.values():
        epochs, labels, groups = (np.concatenate(part) for part in zip(*runs, strict=True))
        model = tangent(ERPCovariances(estimator="oas"))
        held_out = {"groups": groups, "cv": LeaveOneGroupOut(), "method": "decision_function"}
        scores += list(cross_val_predict(model, epochs, labels, **held_out))
        truth += list(labels)
    return roc_auc_score(truth, scores)


def imagery(manifest: str, folds: dict[str, int], is_personal: bool) -> float:
    """The tangent space from 8 to 30 Hz, with each session recentred."""
    sessions = []
    for name, subject in pd.read_csv(manifest)[["path", "subject"]].to_numpy():
        arrays = np.load(Path(manifest).with_name(name))
        epochs = mne.filter.filter_data(arrays["X"].astype(float), 125, 8, 30, method="iir")
        matrices = Covariances("lwf").transform(epochs[:, :, 62:438])
        _, marked = encode_domains(matrices, arrays["y"], [name] * len(matrices))
        trained = TLCenter(name).fit_transform(matrices, marked)
        first = TLCenter(name).fit(matrices[:ADAPTED_ON], marked[:ADAPTED_ON])
        tested = first.transform(matrices[ADAPTED_ON:])
        sessions.append((folds[name], subject, trained, tested, arrays["y"]))
    truth, predicted = [], []
    for fold in {session[0] for session in sessions}:
        test = [session for session in sessions if session[0] == fold]
        train = [s for s in sessions if s[0] != fold and (not is_personal or s[1] == test[0][1])]
        model = tangent().fit(*(np.concatenate([s[part] for s in train]) for part in (2, 4)))
        for *_, tested, labels in test:
            predicted += list(model.predict(tested))
            truth += list(labels[ADAPTED_ON:])
    return balanced_accuracy_score(truth, predicted)


TASKS = {
    "ssvep": ssvep,
    "erp": erp,
    "people": lambda *inputs: imagery(*inputs, is_personal=False),
    "sessions": lambda *inputs: imagery(*inputs, is_personal=True),
}

if __name__ == "__main__":
    mne.set_log_level("error")
    task, data, predictions = sys.argv[1:]
    rows = pd.read_csv(predictions)
    folds = dict(zip(rows.id.str.split("#").str[0], rows.fold, strict=True))
    # The first run imports what MNE loads lazily.
    for _ in range(2):
        start = time.perf_counter()
        score = TASKS[task](data, folds)
    print(score, time.perf_counter() - start)
