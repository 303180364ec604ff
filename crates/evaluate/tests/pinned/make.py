"""Pins scikit-learn's metrics, on probabilities with many ties."""

import numpy as np
from pinning import save
from sklearn import metrics

rng = np.random.default_rng(0)
y = np.repeat([0, 1, 2], [20, 12, 8])
p = rng.multinomial(8, (np.eye(3)[y] + 1) / 4) / 8
predicted = p.argmax(axis=1)
tn, fp = metrics.multilabel_confusion_matrix(y, predicted)[:, 0].T
fpr, tpr, thresholds = metrics.roc_curve(y == 1, p[:, 1], drop_intermediate=False)
first = (tpr >= 0.8).argmax()
values = {
    "y": y,
    "p": p,
    "overall": [
        metrics.accuracy_score(y, predicted),
        metrics.balanced_accuracy_score(y, predicted),
        metrics.cohen_kappa_score(y, predicted),
    ],
    "specificity": tn / (tn + fp),
    "curve": np.c_[fpr, tpr],
    "average_precision": [metrics.average_precision_score(y == c, p[:, c]) for c in range(3)],
    "threshold": [thresholds[first], tpr[first], 1 - fpr[first]],
}
for average in [None, "macro", "weighted"]:
    scores = metrics.precision_recall_fscore_support(y, predicted, average=average)[:3]
    area = metrics.roc_auc_score(y, p, multi_class="ovr", average=average)
    values[average or "classes"] = np.transpose([*scores, area])
save(__file__, values)
