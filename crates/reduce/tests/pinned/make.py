"""Pins scikit-learn's scaling, PCA, ICA and selection."""

import numpy as np
from pinning import save
from sklearn import decomposition, feature_selection, preprocessing

rng = np.random.default_rng(0)
y = np.arange(30) % 3
x = rng.normal(size=(30, 6)) @ rng.normal(size=(6, 6)) + np.outer(y, [0, 1, 2, 0, 3, 1])
x = (x * [1, 10, 0.1, 1, 3, 1]).round(6)
new, wide = x[:3] * 1.5, x[:6].T[:4].copy()
pca, wide_pca = decomposition.PCA(0.95).fit(x), decomposition.PCA(2, whiten=True).fit(wide)

f = feature_selection.f_classif(x, y)[0]
picks = [int(f.argmax())]
while len(picks) < 4:
    quotient = f / np.abs(np.corrcoef(x.T))[picks].mean(axis=0)
    quotient[picks] = 0
    picks.append(int(quotient.argmax()))

mixed = (rng.laplace(size=(150, 2)) @ [[3, 1], [0.5, 1]]).round(6)
mixing = decomposition.FastICA(random_state=0, tol=1e-12, max_iter=9999).fit(mixed).mixing_
save(
    __file__,
    {
        "x": x,
        "y": y,
        "new": new,
        "standard": preprocessing.StandardScaler().fit(x).transform(new),
        "min-max": preprocessing.MinMaxScaler().fit(x).transform(new),
        "robust": preprocessing.RobustScaler().fit(x).transform(new),
        "signed-log": np.sign(new) * np.log1p(np.abs(new) / np.median(np.abs(x), axis=0)),
        "pca": pca.transform(new),
        "pca ratios": decomposition.PCA().fit(x).explained_variance_ratio_,
        "pca errors": ((pca.inverse_transform(pca.transform(new)) - new) ** 2).sum(axis=1),
        "wide": wide,
        "wide pca": wide_pca.transform(wide),
        "variance": feature_selection.VarianceThreshold(1e-9).fit(x).variances_,
        "anova": f,
        "information": feature_selection.mutual_info_classif(x, y, random_state=0),
        "mrmr": picks,
        "mixed": mixed,
        "mixing": np.abs(mixing[:, np.argsort(-np.linalg.norm(mixing, axis=0))]),
    },
)
