"""Pins scikit-learn's classifiers, wherever the answer does not depend on a random draw."""

import numpy as np
from pinning import save
from sklearn import linear_model, neighbors, svm, tree

rng = np.random.default_rng(0)
y = np.repeat([0, 1, 2], [30, 20, 10])
x = (rng.normal(size=(60, 4)) + np.eye(4)[y] * 1.5).round(6)
new = rng.normal(size=(6, 4)).round(6)


def logistic(labels: np.ndarray, weights: str | None) -> np.ndarray:
    model = linear_model.LogisticRegression(C=0.5, class_weight=weights, tol=1e-10, max_iter=9999)
    return model.fit(x, labels).predict_proba(new)


def machines(kernel: str, gamma: float | str = "scale") -> np.ndarray:
    model = svm.SVC(kernel=kernel, C=2, gamma=gamma, coef0=1, class_weight="balanced", tol=1e-8)
    return model.set_params(decision_function_shape="ovo").fit(x, y).decision_function(new)


knn = neighbors.KNeighborsClassifier(5, weights="distance")
cart = tree.DecisionTreeClassifier(max_depth=3, min_samples_leaf=6, class_weight="balanced")
linear = svm.LinearSVC(C=2, intercept_scaling=1000, dual=False, tol=1e-12, max_iter=99999)
save(
    __file__,
    {
        "x": x,
        "y": y,
        "new": new,
        "knn": knn.fit(x, y).predict_proba(new),
        "logistic": logistic(y, "balanced"),
        "binary": logistic(y.clip(max=1), None),
        "tree": cart.fit(x, y).predict_proba(new),
        "rbf": machines("rbf"),
        "polynomial": machines("poly"),
        "hinge": machines("linear"),
        "rbf with gamma": machines("rbf", 0.05),
        "polynomial with gamma": machines("poly", 0.05),
        "linear": linear.fit(x, y).decision_function(new),
    },
)
