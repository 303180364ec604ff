"""From labelled recordings to features, a score that can be trusted, and a model.

The scikit-learn transformer and classifier are in `bispec.sklearn`. All work is done with the GIL released.
"""

from ._cleaning import Cleaned, clean
from ._clusters import Clusters, cluster
from ._conversation import Conversation, contours, conversation
from ._coupling import Comodulograms, Delays, delay, pac, waveshape
from ._experiments import audit, evaluate, train
from ._features import extract, extract_table, feature_names
from ._learning import Model, load_model
from ._native import VERSION as __version__
from ._recording import Annotation, Channel, Recording, read
from ._results import Decisions, Evaluation, Findings, Predictions, figures
from ._spectra import Bicoherence, Bispectrum, bicoherence, bispectrum
from ._stream import Stream
from ._table import Table

__all__ = [
    "Annotation",
    "Bicoherence",
    "Bispectrum",
    "Channel",
    "Cleaned",
    "Clusters",
    "Comodulograms",
    "Conversation",
    "Decisions",
    "Delays",
    "Evaluation",
    "Findings",
    "Model",
    "Predictions",
    "Recording",
    "Stream",
    "Table",
    "__version__",
    "audit",
    "bicoherence",
    "bispectrum",
    "clean",
    "cluster",
    "contours",
    "conversation",
    "delay",
    "evaluate",
    "extract",
    "extract_table",
    "feature_names",
    "figures",
    "load_model",
    "pac",
    "read",
    "train",
    "waveshape",
]
