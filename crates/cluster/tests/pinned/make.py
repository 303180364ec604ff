"""Pins SciPy's linkages, and scikit-learn's k-means and scores, and the anomaly score by its definition."""

import numpy as np
from pinning import save
from scipy.cluster import hierarchy
from sklearn import cluster, metrics, neighbors


def relative_reach(rows: np.ndarray) -> np.ndarray:
    distances = np.sort(metrics.pairwise_distances(rows))
    reaches = distances[:, [len(rows) // 20, len(rows) // 5, len(rows) // 2]]
    return (reaches / np.median(reaches, axis=0)).max(axis=1)


def anomaly(rows: np.ndarray) -> np.ndarray:
    first = relative_reach(rows / rows.std(axis=0))
    ordinary = rows[first <= np.median(first)]
    spread = np.sqrt(ordinary.var(axis=0) + 0.03 * rows.var(axis=0))
    return relative_reach(np.arcsinh((rows - ordinary.mean(axis=0)) / spread / 2))


y = np.arange(21) % 3
x = (np.random.default_rng(0).normal(size=(21, 3)) + 4 * np.eye(3)[y]).round(6)
other = np.append(np.arange(20) % 2, 2)
values = {
    "x": x,
    "y": y,
    "other": other,
    "inertia": [cluster.KMeans(3, n_init=10, random_state=0).fit(x).inertia_],
    "silhouettes": metrics.silhouette_samples(x, other),
    "rand": [metrics.adjusted_rand_score(y, other)],
    "outliers": -neighbors.LocalOutlierFactor(5).fit(x).negative_outlier_factor_,
    "anomalies": anomaly(x),
    "cut": hierarchy.fcluster(hierarchy.linkage(x, "average"), 2.0, "distance"),
}
for method in ["ward", "average", "complete", "single", "weighted", "centroid"]:
    values[method] = hierarchy.linkage(x, method)
save(__file__, values)
