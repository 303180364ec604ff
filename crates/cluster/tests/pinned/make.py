"""Pins SciPy's linkages, and scikit-learn's k-means and scores."""

import numpy as np
from pinning import save
from scipy.cluster import hierarchy
from sklearn import cluster, metrics, neighbors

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
    "cut": hierarchy.fcluster(hierarchy.linkage(x, "average"), 2.0, "distance"),
}
for method in ["ward", "average", "complete", "single", "weighted", "centroid"]:
    values[method] = hierarchy.linkage(x, method)
save(__file__, values)
