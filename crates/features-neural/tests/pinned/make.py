"""Pins PyTorch's pooled layers of whisper-tiny."""

import numpy as np
import torch
from numpy.typing import NDArray
from pinning import save
from whisper_layers import Encoder

encoder = Encoder("openai/whisper-tiny", 4)


def sweep(count: int) -> NDArray[np.float64]:
    n = np.arange(count)
    t = n / 16_000
    return 0.3 * np.sin(t * 4) * (t * (130 + 20 * np.sin(t)) % 1) + n % 977 * (n % 1009) % 101 / 1e4


def pooled(x: NDArray[np.float64]) -> NDArray[np.float32]:
    layers = encoder.layers(x)
    return np.concatenate(
        [pool(layers[i], axis=0) for i in (1, 3, 4) for pool in (np.mean, np.std)]
    )


# At the full 30 s, the library's own forward pass must give the same.
full = sweep(480_000)
mel = encoder.front(full, sampling_rate=16_000, return_tensors="pt").input_features
with torch.inference_mode():
    states = encoder.model(mel, output_hidden_states=True).hidden_states
assert all(
    np.allclose(a[0], b, atol=1e-4) for a, b in zip(states, encoder.layers(full), strict=True)
)

values = {str(count): pooled(sweep(count))[::7] for count in (450, 20_123)}
pieces = np.split(sweep(520_000), [320_000])
values["520000"] = np.average([pooled(x) for x in pieces], 0, [len(x) for x in pieces])[::7]
save(__file__, values)
