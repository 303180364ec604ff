"""Print scikit-learn's seconds and score for one case of the learning benchmark."""

import sys
import time
import warnings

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

CLASSES = 6
PEERS = {
    "standard": preprocessing.StandardScaler(),
    "robust": preprocessing.RobustScaler(),
    "pca": decomposition.PCA(0.95),
    "ica": decomposition.FastICA(20, random_state=0),
    "anova": feature_selection.SelectKBest(k=20),
    "mutual-information": feature_selection.SelectKBest(feature_selection.mutual_info_classif),
    "knn": neighbors.KNeighborsClassifier(1, n_jobs=-1),
    "logistic": linear_model.LogisticRegression(max_iter=1000),
    "lda": discriminant_analysis.LinearDiscriminantAnalysis("lsqr", shrinkage="auto"),
    "tree": tree.DecisionTreeClassifier(random_state=0),
    "forest": ensemble.RandomForestClassifier(random_state=0, n_jobs=-1),
    "boosting": ensemble.HistGradientBoostingClassifier(random_state=0),
    "mlp": neural_network.MLPClassifier(early_stopping=True, random_state=0),
    "linear-svm": svm.LinearSVC(),
    "svm": svm.SVC(probability=True),
    "k-means": cluster.KMeans(CLASSES, n_init=10, random_state=0),
    "ward": cluster.AgglomerativeClustering(CLASSES),
    # Both sides choose the penalty.
    "ridge-numbers": linear_model.RidgeCV(np.logspace(-2, 7, 19)),
    "knn-numbers": neighbors.KNeighborsRegressor(5, n_jobs=-1),
    "forest-numbers": ensemble.RandomForestRegressor(20, random_state=0, n_jobs=-1),
    "boosting-numbers": ensemble.HistGradientBoostingRegressor(random_state=0),
    "svm-numbers": compose.TransformedTargetRegressor(
        svm.SVR(), transformer=preprocessing.StandardScaler()
    ),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    peer, rows, columns = PEERS[sys.argv[1]], int(sys.argv[2]), int(sys.argv[3])
    table = np.fromfile(sys.argv[4]).reshape(-1, columns + 1)
    x = np.ascontiguousarray(table[:, :columns])
    y = table[:, columns] if base.is_regressor(peer) else np.arange(len(x)) % CLASSES
    start, score = time.perf_counter(), 0.0
    peer.fit(x[:rows], y[:rows])
    if base.is_classifier(peer):
        score = 100 * peer.score(x[rows:], y[rows:])
    elif base.is_regressor(peer):
        score = np.sqrt(np.mean((peer.predict(x[rows:]) - y[rows:]) ** 2))
    elif hasattr(peer, "transform"):
        peer.transform(x[rows:])
    print(time.perf_counter() - start, score)
