"""The parts of PyTorch that it does not promise to keep: oneDNN tensors, and the old exporter.

Nothing else names them. tests/test_internals.py fails when an upgrade moves one.
"""

import platform
from pathlib import Path

import torch


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()


def use_faster_kernel(model: torch.nn.Module) -> None:
    """PyTorch ships two matrix libraries. oneDNN is much the faster on AMD's AVX-512.

    Either way the arithmetic is float32, and the vectors agree to rounding error.
    """
    if torch.backends.mkldnn.is_available() and _is_amd_with_avx512():
        for layer in model.modules():
            if type(layer) is torch.nn.Linear:
                layer.__class__ = _OneDnnLinear


def _is_amd_with_avx512() -> bool:
    cpuinfo = Path("/proc/cpuinfo")
    processor = cpuinfo.read_text() if cpuinfo.exists() else platform.processor()
    return "AuthenticAMD" in processor and torch.backends.cpu.get_cpu_capability() == "AVX512"


def export_by_tracing(tower: torch.nn.Module, example: torch.Tensor, path: Path) -> None:
    """This exporter names each node after its module, which is how layers are told apart."""
    torch.onnx.export(
        tower,
        (example,),
        path,
        input_names=["inputs"],
        dynamic_axes={"inputs": {1: "positions"}} if example.ndim == 2 else None,
        opset_version=20,
        dynamo=False,
    )
