"""Turn one tower into an 8-bit ONNX file. It runs in the process of builder.py.

Plain 8-bit rounding ruins these models, because a few channels and tokens are a hundred times
larger than the rest and set the scale for all. So large channels are first moved into the
weights (SmoothQuant, Xiao et al. 2023), and each token gets a scale of its own where it matters.

Most of the picture tower's first layer stays in float32: on drawings, it would cause more error
than all the other layers together.

Plans: "all" rounds the rest, "mixed" also spares both first layers and each MLP's second matrix,
and "-7bit" narrows the weights for processors on which 8-bit sums overflow.
"""

from pathlib import Path
from typing import cast

import numpy as np
import torch

from clip_lab.model import transformers_internals as internals
from clip_lab.model.checkpoints import find_checkpoint
from clip_lab.model.fast import EXACT
from clip_lab.model.torch_internals import export_by_tracing
from clip_lab.model.towers import Side, Tower, Towers, WithTokens

_STRENGTH = 0.75  # how much of a channel's size moves into the weights


class _ScaledByToken(torch.nn.Module):
    """The same linear map, with each token brought to the same size on its way in."""

    def __init__(self, linear: torch.nn.Linear, is_after_gelu: bool) -> None:
        super().__init__()
        self.linear, self.bias, self.is_after_gelu = linear, linear.bias, is_after_gelu
        linear.bias = None

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        if self.is_after_gelu:  # nothing is far below zero, so `abs` can be saved
            size = inputs.amax(dim=-1, keepdim=True).clamp(min=1)
        else:
            size = inputs.abs().amax(dim=-1, keepdim=True) + 1e-6
        return self.linear(inputs / size) * size + self.bias


def smooth(tower: Tower, calibration: torch.Tensor) -> None:
    """Rescale the weights in place. In float32 the tower computes what it did before."""
    largest: dict[torch.nn.Module, torch.Tensor] = {}  # a layer -> its inputs' sizes, by channel

    def note(layer: torch.nn.Module, inputs: tuple[torch.Tensor]) -> None:
        largest[layer] = inputs[0].abs().flatten(0, -2).amax(dim=0)

    linears = [each for each in tower.modules() if isinstance(each, torch.nn.Linear)]
    hooks = [each.register_forward_pre_hook(note) for each in linears]
    tower(calibration)
    for hook in hooks:
        hook.remove()

    def move(writer: torch.nn.Module, *readers: torch.nn.Linear) -> None:
        weights = torch.cat([reader.weight for reader in readers]).abs().amax(dim=0).clamp(min=1e-5)
        moved = largest[readers[0]].clamp(min=1e-2) ** _STRENGTH / weights ** (1 - _STRENGTH)
        writer.weight.div_(moved if writer.weight.ndim == 1 else moved[:, None])
        writer.bias.div_(moved)
        for reader in readers:
            reader.weight.mul_(moved)

    for number, layer in enumerate(internals.layers(tower.body)):
        move(layer.attention_norm, layer.query, layer.key, layer.value)
        move(layer.mlp_norm, layer.widen)
        if number:  # in the first layer, this adds error
            move(layer.value, layer.mixer)


def scale_by_token(tower: Tower, include_first: bool) -> None:
    """Like `smooth`, it works in place and changes nothing in float32."""
    first, *later = internals.layers(tower.body)
    chosen = {layer.narrow: True for layer in later}  # -> whether it comes after a GELU
    if include_first:
        chosen |= {first.mixer: False, first.widen: False, first.narrow: True}
    for name, module in list(tower.named_modules()):
        if module in chosen:
            tower.set_submodule(name, _ScaledByToken(module, chosen[module]))


def _is_rounded(plan: str, side: Side, layer: int, part: str) -> bool:
    if plan.startswith("mixed"):
        return layer > 0 and part != "narrow"
    return layer > 0 or side == "text" or part in ("query", "key", "value")


def quantise(tower: Tower, side: Side, plan: str, calibration: torch.Tensor, result: Path) -> None:
    import onnx
    from onnxruntime.quantization import QuantType, quantize_dynamic

    smooth(tower, calibration)
    if plan.startswith("all"):
        scale_by_token(tower, include_first=side == "text")
    exported = result.with_name("float32.onnx")
    export_by_tracing(
        WithTokens(tower).eval() if side == "picture" else tower, calibration[:1], exported
    )
    rounded = [
        node.name
        for node in onnx.load(exported).graph.node
        if (place := internals.exported_place(node.name)) and _is_rounded(plan, side, *place)
    ]
    quantize_dynamic(
        exported,
        result,
        op_types_to_quantize=["MatMul"],
        nodes_to_quantize=rounded,
        per_channel=True,
        reduce_range=plan.endswith("7bit"),
        weight_type=QuantType.QInt8,
    )


def build(folder: str, side: str, plan: str, inputs: str, result: str) -> None:
    half = Towers(find_checkpoint(folder), "cpu").halves[cast(Side, side)]
    torch.set_num_threads(1)
    calibration = torch.from_numpy(np.load(inputs))
    if side == "picture":
        export_by_tracing(WithTokens(half).eval(), calibration[:1], Path(result).with_name(EXACT))
    quantise(half, cast(Side, side), plan, calibration, Path(result))
