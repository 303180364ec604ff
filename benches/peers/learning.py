"""Time scikit-learn and LightGBM at fitting and predicting: learning.py "" COLUMNS JOB..."""

import functools
import sys
from pathlib import Path

import lightgbm
import numpy as np
from sklearn import (
    base,
    cluster,
    compose,
    decomposition,
    discriminant_analysis,
    ensemble,
    feature_selection,
    linear_model,
    neighbors,
    neural_network,
    preprocessing,
    svm,
    tree,
)

sys.path.append(str(Path(__file__).parents[1] / "python"))
from timing import report

CLASSES = 6
# Past this many rows, bispec and scikit-learn set a tenth aside to tell when boosting should stop.
STOPS_EARLY_OVER = 10_000
PEERS = {
    "standard": preprocessing.StandardScaler(),
    "robust": preprocessing.RobustScaler(),
    "pca": decomposition.PCA(0.95),
    "ica": decomposition.FastICA(20, random_state=0),
    "anova": feature_selection.SelectKBest(k=20),
    "mutual-information": feature_selection.SelectKBest(
        functools.partial(feature_selection.mutual_info_classif, n_jobs=-1), k=20
    ),
    "knn": neighbors.KNeighborsClassifier(1, n_jobs=-1),
    "logistic": linear_model.LogisticRegression(max_iter=1000),
    "lda": discriminant_analysis.LinearDiscriminantAnalysis("lsqr", shrinkage="auto"),
    "tree": tree.DecisionTreeClassifier(random_state=0),
    "forest": ensemble.RandomForestClassifier(random_state=0, n_jobs=-1),
    "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
    "boosting, beside LightGBM": lightgbm.LGBMClassifier(verbose=-1),
    "mlp": neural_network.MLPClassifier(early_stopping=True, random_state=0),
    "linear-svm": svm.LinearSVC(),
    "svm": svm.SVC(),
    "k-means": cluster.KMeans(CLASSES, n_init=10, random_state=0),
    "ward": cluster.AgglomerativeClustering(CLASSES),
    # Both sides choose the penalty.
    "ridge of numbers": linear_model.RidgeCV(np.logspace(-2, 7, 19)),
    "knn of numbers": neighbors.KNeighborsRegressor(5, n_jobs=-1),
    "forest of numbers": ensemble.RandomForestRegressor(20, random_state=0, n_jobs=-1),
    "boosting of numbers": ensemble.HistGradientBoostingRegressor(random_state=0),
    "boosting of numbers, beside LightGBM": lightgbm.LGBMRegressor(verbose=-1),
    "svm of numbers": compose.TransformedTargetRegressor(
        svm.SVR(), transformer=preprocessing.StandardScaler()
    ),
}


def run(peer: base.BaseEstimator, x: np.ndarray, numbers: np.ndarray) -> float | None:
    """Fit five sixths of the rows, and give any accuracy or RMSE on the others."""
    rows = len(x) // 6 * 5
    y = numbers if base.is_regressor(peer) else np.arange(len(x)) % CLASSES
    if isinstance(peer, lightgbm.LGBMModel) and rows > STOPS_EARLY_OVER:
        end = rows // 10 * 9
        stop = lightgbm.early_stopping(10, verbose=False)
        peer.fit(x[:end], y[:end], eval_set=[(x[end:rows], y[end:rows])], callbacks=[stop])
    else:
        peer.fit(x[:rows], y[:rows])
    if base.is_classifier(peer):
        return 100 * peer.score(x[rows:], y[rows:])
    if base.is_regressor(peer):
        return np.sqrt(np.mean((peer.predict(x[rows:]) - y[rows:]) ** 2))
    if hasattr(peer, "transform"):
        peer.transform(x[rows:])
    return None


if __name__ == "__main__":
    table = np.fromfile("table.f64").reshape(-1, int(sys.argv[2]) + 1)
    x, numbers = table[:, :-1].copy(), table[:, -1].copy()
    jobs = {name: functools.partial(run, peer, x, numbers) for name, peer in PEERS.items()}
    report(jobs, sys.argv[3:])
