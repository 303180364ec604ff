"""Makes a small random model of each family, and pins PyTorch's pooled layers of four models."""

import json
from pathlib import Path

import numpy as np
import torch
from encoder_layers import Encoder, W2vBert, Whisper
from numpy.typing import NDArray
from pinning import save
from safetensors.torch import save_file
from transformers import Wav2Vec2BertConfig, Wav2Vec2BertModel, WhisperConfig, WhisperModel

HERE = Path(__file__).parent
PIECE = 320_000


def sweep(count: int) -> NDArray[np.float64]:
    n = np.arange(count)
    t = n / 16_000
    return 0.3 * np.sin(t * 4) * (t * (130 + 20 * np.sin(t)) % 1) + n % 977 * (n % 1009) % 101 / 1e4


def save_random(model: torch.nn.Module, name: str, dtype: torch.dtype) -> str:
    """Every tensor is random, so that a bias or a gain that is left out shows."""
    torch.manual_seed(0)
    tensors = {}
    for key, tensor in model.state_dict().items():
        if not key.startswith("decoder."):
            is_gain = key.endswith("norm.weight")
            deviation = 0.3 if tensor.dim() == 1 else tensor[0].numel() ** -0.5
            tensors[key] = (is_gain + deviation * torch.randn(tensor.shape)).to(dtype)
    folder = HERE / name
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(json.dumps(model.config.to_dict(), sort_keys=True) + "\n")
    save_file(tensors, folder / "model.safetensors")
    return str(folder)


def pooled(encoder: Encoder, layers: list[int], count: int) -> NDArray[np.float64]:
    pieces = np.split(sweep(count), [PIECE] if count > 1.5 * PIECE else [])
    rows = []
    for piece in pieces:
        states = encoder.layers(piece)
        rows.append([pool(states[i], axis=0) for i in layers for pool in (np.mean, np.std)])
    return np.average(rows, 0, [len(piece) for piece in pieces]).ravel()


small_w2v_bert = Wav2Vec2BertConfig(
    hidden_size=32, intermediate_size=48, num_attention_heads=4, num_hidden_layers=3
)
small_whisper = WhisperConfig(
    d_model=16,
    encoder_attention_heads=2,
    encoder_ffn_dim=32,
    encoder_layers=2,
    decoder_attention_heads=1,
    decoder_layers=1,
)
w2v_bert = W2vBert(save_random(Wav2Vec2BertModel(small_w2v_bert), "w2v-bert", torch.float16), 3)
whisper = Whisper(save_random(WhisperModel(small_whisper), "whisper", torch.bfloat16), 2)
published_w2v_bert = W2vBert("facebook/w2v-bert-2.0", 8)
published_whisper = Whisper("openai/whisper-tiny", 4)

# At the full 30 s, the library's own forward pass must give the same.
full = sweep(480_000)
mel = published_whisper.front(full, sampling_rate=16_000, return_tensors="pt").input_features
with torch.inference_mode():
    states = published_whisper.model(mel, output_hidden_states=True).hidden_states
for theirs, ours in zip(states, published_whisper.layers(full), strict=True):
    assert np.allclose(theirs[0], ours, atol=1e-4)

values = {}
# These make one frame, an odd and an even number of the spectrogram's, and two pieces.
for count in (720, 20_123, 40_000, 520_000):
    values[f"w2v-bert {count}"] = pooled(w2v_bert, [1, 2, 3], count)
    values[f"whisper {count}"] = pooled(whisper, [1, 2], count)
for count in (450, 20_123, 520_000):
    values[f"whisper-tiny {count}"] = pooled(published_whisper, [1, 3, 4], count)[::7]
values["w2v-bert-2.0 40000"] = pooled(published_w2v_bert, list(range(1, 9)), 40_000)[::31]
values["front end"] = w2v_bert.inputs(sweep(2_000)).ravel()
save(__file__, values)
