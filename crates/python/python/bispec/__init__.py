"""From labelled recordings to features, a score that can be trusted, and a model.

The scikit-learn transformer is in `bispec.sklearn`. All work is done with the GIL released.
"""

from ._coupling import Comodulograms, Delays, delay, pac, waveshape
from ._features import extract, extract_table, feature_names
from ._learning import Model, audit, evaluate, load_model, train
from ._native import VERSION as __version__
from ._recording import Annotation, Channel, Recording, read
from ._spectra import Bicoherence, Bispectrum, bicoherence, bispectrum
from ._table import Table

__all__ = [
    "Annotation",
    "Bicoherence",
    "Bispectrum",
    "Channel",
    "Comodulograms",
    "Delays",
    "Model",
    "Recording",
    "Table",
    "__version__",
    "audit",
    "bicoherence",
    "bispectrum",
    "delay",
    "evaluate",
    "extract",
    "extract_table",
    "feature_names",
    "load_model",
    "pac",
    "read",
    "train",
    "waveshape",
]
