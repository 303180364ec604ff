"""Time a recipe's jobs with the peers' features and scikit-learn: studies.py RECIPE STUDY JOB...

The peers make no degraded copies, and have no audit and no guard. Imports, compilation and the
loading of weights are not counted.
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from features import FEATURES, File, Measure
from sklearn.base import BaseEstimator, clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import silhouette_score
from sklearn.model_selection import GridSearchCV, GroupKFold, LeaveOneGroupOut
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

sys.path.append(str(Path(__file__).parents[1] / "python"))
from timing import timed

# Each row's values, label and subject.
Table = tuple[np.ndarray, np.ndarray, np.ndarray]

LOGISTIC = LogisticRegression(max_iter=1000)
# LDA's shrinkage needs a square of the columns, which takes far longer than this for so many.
WIDE = GridSearchCV(make_pipeline(SelectKBest(k=2000), LOGISTIC), {"logisticregression__C": [0.01]})
LEARNERS = {
    "classic": GridSearchCV(LOGISTIC, {"C": [0.01, 0.1, 1]}),
    "ecg": ExtraTreesClassifier(min_samples_leaf=5),
    "eeg": GridSearchCV(SVC(), {"C": [3, 10, 30]}),
    "emg": RandomForestClassifier(200),
    "paper-entire": KNeighborsClassifier(1),
    "paper-voiced": KNeighborsClassifier(1),
    "rhythm": HistGradientBoostingClassifier(max_iter=300, max_leaf_nodes=12, max_features=0.25),
    "sleep": ExtraTreesClassifier(min_samples_leaf=2),
    "speech": LinearDiscriminantAnalysis(),
    "speech-face": LinearDiscriminantAnalysis(),
    "speech-encoder": WIDE,
    "speech-encoder-face": WIDE,
    "speech-encoder-whisper": GridSearchCV(LOGISTIC, {"C": [0.001, 0.003, 0.01]}),
}


UNCALIBRATED = ["erp", "paper-entire", "paper-voiced"]


def measure(recipe: str, manifest: str) -> tuple[float, np.ndarray, np.ndarray, np.ndarray]:
    """The seconds that measuring takes, and each row's values, label and subject."""
    results: list[Table] = []
    if recipe:
        files = pd.read_csv(manifest).to_dict("records")
        of_file = FEATURES[recipe]()
        of_file(files[0])
        timing = timed(lambda: results.append(table_of(files, of_file)))
    else:
        timing = timed(lambda: results.append(read_table(manifest)))
    return timing["seconds"], *results[-1]


def table_of(files: list[File], of_file: Measure) -> Table:
    parts = [of_file(file) for file in files]
    values = np.nan_to_num(np.concatenate([values for values, _ in parts]), posinf=0, neginf=0)
    labels = np.concatenate([labels for _, labels in parts])
    counts = [len(labels) for _, labels in parts]
    return values, labels, np.repeat([file.get("subject") for file in files], counts)


def read_table(path: str) -> Table:
    table = pd.read_csv(path, index_col="id")
    labels, subjects = np.array(table.pop("label")), np.array(table.pop("subject"))
    return table.to_numpy(), labels, subjects


def fit(recipe: str, values: np.ndarray, labels: np.ndarray, subjects: np.ndarray) -> BaseEstimator:
    learner = clone(LEARNERS.get(recipe, LOGISTIC))
    folds = list(GroupKFold(3).split(values, labels, subjects))
    if isinstance(learner, GridSearchCV):
        learner.cv = folds
    elif recipe not in UNCALIBRATED:
        learner = CalibratedClassifierCV(learner, method="temperature", cv=folds, ensemble=False)
    return make_pipeline(StandardScaler(), learner).fit(values, labels)


def evaluate(recipe: str, values: np.ndarray, labels: np.ndarray, subjects: np.ndarray) -> None:
    for train, test in LeaveOneGroupOut().split(values, labels, subjects):
        fit(recipe, values[train], labels[train], subjects[train]).predict(values[test])


def cluster(values: np.ndarray) -> None:
    """K-means for each k with its silhouette, and outlier factors, as the command has them."""
    scaled = StandardScaler().fit_transform(values)
    for k in range(2, 11):
        clusters = KMeans(k, n_init=10, random_state=0).fit_predict(scaled)
        silhouette_score(scaled, clusters, sample_size=5000, random_state=0)
    LocalOutlierFactor(min(20, len(scaled) // 3)).fit(scaled)


def main(recipe: str, study: str, wanted: list[str]) -> dict[str, dict[str, float]]:
    seconds, *rows = measure(recipe, study)
    jobs = {
        "extract": lambda: pd.DataFrame(rows[0]).to_csv("peer.csv"),
        "evaluate": lambda: evaluate(recipe, *rows),
        "train": lambda: pickle.dumps(fit(recipe, *rows)),
        "cluster": lambda: cluster(rows[0]),
    }
    times = {name: seconds + timed(jobs[name])["seconds"] for name in wanted if name in jobs}
    if "predict" in wanted:
        saved = pickle.dumps(fit(recipe, *rows))
        seconds, values, *_ = measure(recipe, study.replace("study", "person"))
        times["predict"] = seconds + timed(lambda: pickle.loads(saved).predict(values))["seconds"]
    return {name: {"seconds": seconds} for name, seconds in times.items()}


if __name__ == "__main__":
    output, sys.stdout = sys.stdout, sys.stderr
    print(json.dumps(main(sys.argv[1], sys.argv[2], sys.argv[3:])), file=output)
