"""Whisper's hidden layers by PyTorch and transformers, on a clip's real length."""

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import WhisperFeatureExtractor, WhisperModel


class Encoder:
    def __init__(self, name: str, depth: int) -> None:
        self.front = WhisperFeatureExtractor.from_pretrained(name)
        self.model = WhisperModel.from_pretrained(name).encoder.eval()
        self.positions = self.model.embed_positions.weight.detach()
        if depth < len(self.model.layers):
            self.model.layers = self.model.layers[:depth]
            self.model.layer_norm = torch.nn.Identity()

    @torch.inference_mode()
    def layers(self, x: NDArray[np.float64]) -> list[NDArray[np.float32]]:
        """Frames by units for each layer, with the input to the first as layer 0."""
        mel = self.front(x, sampling_rate=16_000, padding="longest", return_tensors="pt")
        mel, gelu = mel.input_features, torch.nn.functional.gelu
        h = gelu(self.model.conv2(gelu(self.model.conv1(mel)))).transpose(1, 2)
        states = [h + self.positions[: h.shape[1]]]
        for layer in self.model.layers:
            states.append(layer(states[-1], None))
        states[-1] = self.model.layer_norm(states[-1])
        return [state[0].numpy() for state in states]
