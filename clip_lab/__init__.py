"""See what a CLIP-like space retrieves, whom it stereotypes and how a written word fools it.

The names in `__all__` are the public API; the modules behind them may change.
"""

from clip_lab.bias.cause import train
from clip_lab.errors import LabError
from clip_lab.lab import Gallery, Lab
from clip_lab.version import __version__

__all__ = ["Gallery", "Lab", "LabError", "__version__", "train"]
