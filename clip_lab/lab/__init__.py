"""The Python API. It is thin: the commands and the page call the same functions."""

from clip_lab.lab.gallery import Gallery
from clip_lab.lab.lab import Lab

__all__ = ["Gallery", "Lab"]
