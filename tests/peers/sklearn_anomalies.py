"""Print the ROC areas with which anomaly scores and isolation forests find a record's ectopic beats.

The arguments are the record's header, and a JSON file of its detected beats: their `times`, bispec's
`scores`, and `tables` of their features. The output is the number of ectopic beats, the area of those
scores, and then the area of a forest on each table. A record with under 20 ectopic beats, or with
half or more, has no areas.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
import wfdb
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score

ECTOPIC = list("AaJSnVErF")
OTHER_BEATS = list("NLRBej/fQ?")
TOLERANCE_SECONDS = 0.15


def are_ectopic(header: Path, times: np.ndarray) -> np.ndarray:
    """Whether the annotated beat nearest to each time is close by and ectopic."""
    marks = wfdb.rdann(str(header.with_suffix("")), "atr")
    is_beat = np.isin(marks.symbol, ECTOPIC + OTHER_BEATS)
    offsets = np.abs(times[:, None] - marks.sample[is_beat] / marks.fs)
    symbols = np.array(marks.symbol)[is_beat][offsets.argmin(axis=1)]
    return np.isin(symbols, ECTOPIC) & (offsets.min(axis=1) < TOLERANCE_SECONDS)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    beats = json.loads(Path(sys.argv[2]).read_text())
    truth = are_ectopic(Path(sys.argv[1]), np.array(beats["times"]))
    print(truth.sum())
    if truth.sum() >= 20 and truth.mean() < 0.5:
        print(roc_auc_score(truth, beats["scores"]))
        for table in beats["tables"]:
            forest = IsolationForest(random_state=0).fit(table)
            print(roc_auc_score(truth, -forest.score_samples(table)))
