"""Hidden layers of speech encoders by PyTorch and transformers, on a clip's real length."""

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import (
    SeamlessM4TFeatureExtractor,
    Wav2Vec2BertModel,
    WhisperFeatureExtractor,
    WhisperModel,
)


class Encoder(torch.nn.Module):
    """Its forward pass gives each layer's output, with the input to the first as layer 0."""

    def inputs(self, x: NDArray[np.float64]) -> torch.Tensor:
        """What the front end makes of the samples: one clip by frames by values."""
        raise NotImplementedError

    @torch.inference_mode()
    def layers(self, x: NDArray[np.float64]) -> list[NDArray[np.float32]]:
        """Frames by units for each layer."""
        return [state[0].numpy() for state in self(self.inputs(x))]


class W2vBert(Encoder):
    def __init__(self, name: str, depth: int) -> None:
        super().__init__()
        self.front = SeamlessM4TFeatureExtractor()
        self.model = Wav2Vec2BertModel.from_pretrained(
            name, num_hidden_layers=depth, dtype=torch.float32
        ).eval()

    def inputs(self, x: NDArray[np.float64]) -> torch.Tensor:
        heard = self.front(x, sampling_rate=16_000, return_tensors="pt")
        # An odd frame at the end is left out, where transformers would pad it and mask it.
        return heard.input_features[:, : heard.attention_mask.sum()]

    def forward(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        return list(self.model(inputs, output_hidden_states=True).hidden_states)


class Whisper(Encoder):
    def __init__(self, name: str, depth: int) -> None:
        super().__init__()
        self.model = WhisperModel.from_pretrained(name, dtype=torch.float32).encoder.eval()
        self.front = WhisperFeatureExtractor(feature_size=self.model.config.num_mel_bins)
        if depth < len(self.model.layers):
            self.model.layers = self.model.layers[:depth]
            self.model.layer_norm = torch.nn.Identity()

    def inputs(self, x: NDArray[np.float64]) -> torch.Tensor:
        heard = self.front(x, sampling_rate=16_000, padding="longest", return_tensors="pt")
        return heard.input_features.transpose(1, 2)

    def forward(self, inputs: torch.Tensor) -> list[torch.Tensor]:
        gelu = torch.nn.functional.gelu
        h = gelu(self.model.conv2(gelu(self.model.conv1(inputs.transpose(1, 2))))).transpose(1, 2)
        states = [h + self.model.embed_positions.weight[: h.shape[1]]]
        for layer in self.model.layers:
            states.append(layer(states[-1], None))
        states[-1] = self.model.layer_norm(states[-1])
        return states
