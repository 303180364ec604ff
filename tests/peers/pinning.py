"""Shared by each crate's tests/pinned/make.py. Run those with PYTHONPATH=tests/peers."""

import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike


def save(script: str, values: Mapping[str, ArrayLike]) -> None:
    """Write values.json beside the script, one key to a line, to 12 significant digits."""
    rounded = np.vectorize(lambda x: float(f"{x:.12g}"), otypes=[float])
    lines = (
        f'"{key}": {json.dumps(rounded(np.asarray(v, float)).tolist())}'
        for key, v in values.items()
    )
    Path(script).with_name("values.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
