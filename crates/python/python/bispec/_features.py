"""Signals and corpora to features."""

from collections.abc import Sequence

from numpy.typing import ArrayLike

from ._convert import Floats, Path
from ._input import MEASURING, Data, checked, open_data, open_signals
from ._table import Table, extracted

OF_ARRAYS = {"features", "resample", "allow_upsample"}


def extract(
    x: ArrayLike,
    rate: float,
    recipe: Path | None = None,
    *,
    channels: Sequence[str] | None = None,
    **options: object,
) -> Floats:
    """The features of one signal: one value for each of `feature_names`.

    A recipe that cuts windows or beats gives a row for each. `x` is samples, or channels by samples,
    and `channels` names them. Each channel is measured on its own, so average stereo speech first.
    Integers are taken as they are, whereas audio files are read with full scale at ±1.
    The default recipe is `speech` from 8 kHz up, and `classic` below.
    """
    settings = array_settings(rate, recipe, options)
    table, is_segmented = extracted(open_signals([x], channels, settings))
    return table.values if is_segmented else table.values[0]


def feature_names(
    rate: float,
    recipe: Path | None = None,
    *,
    channels: Sequence[str] | None = None,
    **options: object,
) -> list[str]:
    """The names of what `extract` gives with the same arguments."""
    count = len(channels or [""])
    return open_signals(
        [[[0.0] * (count + 1)] * count], channels, array_settings(rate, recipe, options)
    ).columns()


def extract_table(data: Data, recipe: Path | None = None, **options: object) -> Table:
    """What `bispec extract` writes for a recording, folder, zip or manifest.

    Given a table's path it reads that, and given all the shards of a table it joins them.
    """
    return extracted(
        open_data(data, {"recipe": recipe, **checked(options, MEASURING | {"shard"})})
    )[0]


def array_settings(
    rate: float, recipe: Path | None, options: dict[str, object]
) -> dict[str, object]:
    default = "speech" if rate >= 8000 else "classic"
    return {"rate": rate, "recipe": recipe or default, **checked(options, OF_ARRAYS)}
