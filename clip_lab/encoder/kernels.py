"""PyTorch ships two float32 matrix libraries; on some processors the default is half as fast."""

import timeit

import torch


class _OneDnnLinear(torch.nn.Linear):
    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.linear(inputs.to_mkldnn(), self.weight, self.bias).to_dense()


def use_faster_kernel(model: torch.nn.Module) -> None:
    """Time both on the model's largest layer, and keep oneDNN if it clearly wins.

    Either way the arithmetic is float32, and the vectors agree to rounding error.
    """
    if not (torch.backends.mkldnn.is_available() and torch.backends.mkl.is_available()):
        return
    layers = [each for each in model.modules() if type(each) is torch.nn.Linear]
    largest = max(layers, key=lambda layer: layer.weight.numel())
    inputs = torch.ones(128, largest.in_features)
    default, one_dnn = (
        min(timeit.repeat(lambda kind=kind: kind.forward(largest, inputs), number=1, repeat=4))  # type: ignore[misc]
        for kind in (torch.nn.Linear, _OneDnnLinear)
    )
    if one_dnn < 0.8 * default:
        for layer in layers:
            layer.__class__ = _OneDnnLinear
