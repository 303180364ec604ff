from typing import TypeAlias, final

import numpy as np
from numpy.typing import NDArray

_Floats: TypeAlias = NDArray[np.float64]
_Table: TypeAlias = tuple[str, int, _Floats]

AUDIO_RATE: float
ROLES: list[str]
VERSION: str

@final
class Input:
    @staticmethod
    def of_paths(paths: list[str], settings: str) -> Input: ...
    @staticmethod
    def of_tables(tables: list[_Table], settings: str) -> Input: ...
    @staticmethod
    def of_signals(
        signals: list[tuple[list[tuple[str, _Floats]], str]], settings: str
    ) -> Input: ...
    def columns(self) -> list[str]: ...
    def extract(self) -> tuple[str, _Floats]: ...
    def evaluate(self, test: Input | None) -> str: ...
    def audit(self) -> str: ...
    def train(self) -> tuple[Model, str]: ...

@final
class Model:
    @staticmethod
    def load(path: str, weights: str | None) -> Model: ...
    def save(self, path: str) -> None: ...
    def describe(self) -> str: ...
    def adapt(self, inputs: list[Input], labels: bool) -> tuple[Model, str]: ...
    def predict(
        self,
        inputs: list[Input],
        one_speaker: bool,
        per_subject: bool,
        episodes: bool,
        utterances: bool | None,
    ) -> str: ...

def read(path: str, rate: float | None, names: list[str] | None) -> tuple[str, list[_Floats]]: ...
def higher_order(
    signals: list[_Floats], rate: float, settings: str, normalised: bool
) -> tuple[list[float], int, float, _Floats]: ...
def save_table(table: _Table, path: str) -> None: ...
def comodulograms(
    samples: _Floats,
    rate: float,
    triples: list[tuple[int, ...]],
    settings: str,
    is_waveshape: bool,
    surrogates: tuple[int, int] | None,
) -> tuple[list[float], list[float], _Floats, _Floats | None]: ...
def delays(
    samples: _Floats,
    rate: float,
    pairs: list[tuple[int, ...]],
    method: int,
    band: tuple[float, float] | None,
    antisymmetrise: bool,
) -> tuple[list[float], list[float], _Floats]: ...
