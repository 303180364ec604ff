"""Time the peers on layers 4 to 8 of an encoder: encoder.py w2v-bert|whisper FOLDER THREADS.

It prints JSON: for each peer its name, its seconds and its rows. PyTorch in float32 comes first.
"""

import contextlib
import copy
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import onnxruntime
import soundfile
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

sys.path.append(str(Path(__file__).parents[2] / "tests/peers"))
from encoder_layers import Encoder, W2vBert, Whisper

DEPTH = 8
FIRST_KEPT = 4
Run = Callable[[torch.Tensor], torch.Tensor]


class Pooled(torch.nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.cat([state[0].float().mean(0) for state in self.encoder(inputs)[FIRST_KEPT:]])


def in_onnx(model: Pooled, example: torch.Tensor, threads: int) -> Run:
    with tempfile.TemporaryDirectory() as folder:
        floats, in_bytes = f"{folder}/floats.onnx", f"{folder}/bytes.onnx"
        names = {"input_names": ["x"], "dynamic_axes": {"x": {1: "frames"}}}
        torch.onnx.export(model, (example,), floats, dynamo=False, **names)
        quantize_dynamic(floats, in_bytes, ["MatMul"], weight_type=QuantType.QInt8)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(in_bytes, options)
    return lambda inputs: torch.from_numpy(session.run(None, {"x": inputs.numpy()})[0])


def peers(model: Pooled, example: torch.Tensor, threads: int) -> Iterator[tuple[str, Run]]:
    yield "PyTorch, float32", model
    halved = copy.deepcopy(model).bfloat16()
    yield "PyTorch, bfloat16", lambda inputs: halved(inputs.bfloat16())
    yield "PyTorch, int8", torch.ao.quantization.quantize_dynamic(model, {torch.nn.Linear})
    yield "ONNX Runtime, int8", in_onnx(model, example, threads)


def main(family: str, folder: Path, threads: int) -> list[tuple[str, float, list[list[float]]]]:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    if family == "whisper":
        encoder = Whisper("openai/whisper-small", DEPTH)
    else:
        encoder = W2vBert("facebook/w2v-bert-2.0", DEPTH)
    clips = [soundfile.read(p, always_2d=True)[0].mean(axis=1) for p in sorted(folder.iterdir())]
    example = encoder.inputs(clips[0])
    results = []
    for name, run in peers(Pooled(encoder).eval(), example, threads):
        run(example)
        start = time.perf_counter()
        rows = [run(encoder.inputs(clip)) for clip in clips]
        results.append((name, time.perf_counter() - start, torch.stack(rows).tolist()))
    return results


if __name__ == "__main__":
    with contextlib.redirect_stdout(sys.stderr):
        timed = main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
    print(json.dumps(timed))
