"""Print scikit-learn's bundled data sets, folds for them, and its classifiers' accuracy on those."""

import json
import warnings

import numpy as np
from sklearn import datasets, ensemble, linear_model, neighbors, neural_network, svm, tree
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

PEERS = {
    "knn": neighbors.KNeighborsClassifier(1),
    "logistic": linear_model.LogisticRegression(max_iter=1000),
    "lda": LinearDiscriminantAnalysis("lsqr", shrinkage="auto"),
    "svm": svm.SVC(),
    "svm:kernel=linear": svm.LinearSVC(),
    "svm:kernel=polynomial": svm.SVC(kernel="poly", coef0=1),
    "linfa-svm": svm.SVC(),
    "linfa-svm:kernel=linear": svm.SVC(kernel="linear"),
    "tree": tree.DecisionTreeClassifier(random_state=0),
    "forest": ensemble.RandomForestClassifier(random_state=0),
    "forest:extra=true": ensemble.ExtraTreesClassifier(random_state=0),
    "boosting": ensemble.HistGradientBoostingClassifier(),
    "mlp": neural_network.MLPClassifier(random_state=0),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    result = {}
    for name in ["digits", "breast_cancer"]:
        x, y = getattr(datasets, f"load_{name}")(return_X_y=True)
        folds = np.random.default_rng(0).permutation(len(y)) % 5
        result |= {f"{name} x": x.tolist(), f"{name} y": y.tolist()}
        result[f"{name} folds"] = folds.tolist()
        for kind, peer in PEERS.items():
            model = make_pipeline(MinMaxScaler() if kind == "knn" else StandardScaler(), peer)
            predicted = cross_val_predict(model, x, y, cv=PredefinedSplit(folds))
            result[f"{name} {kind}"] = np.mean(predicted == y)
    print(json.dumps(result))
