"""Writes docs/api.md from the docstrings: `make docs`."""

import inspect

from clip_lab import Gallery, Lab, train
from clip_lab.gallery.results import Result
from clip_lab.lab.attack import LabAttack
from clip_lab.lab.served import Served
from tests.support import ROOT

PAGE = ROOT / "docs" / "api.md"
INTRODUCTION = """# The Python API

Made from the docstrings by `make docs`. [Projects](projects.md) shows it in use.
`Lab`, `Gallery`, `train` and `LabError`, with what is named here, are public.
Other modules may change. A mistake raises `LabError`.
"""
SECTIONS = {
    "lab": ("Lab", Lab),
    "gallery": ("Gallery", Gallery),
    "result": ("Every result", Result),
    "attack": ("An attack", LabAttack),
    "page": ("The page", Served),
}


def call(name, function):
    given = inspect.signature(function).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def text():
    parts = [INTRODUCTION]
    for variable, (title, kind) in SECTIONS.items():
        parts += [f"## {title}\n", *([f"`{call('Lab', Lab)}`\n"] if kind is Lab else [])]
        parts.append(f"{inspect.getdoc(kind)}\n")
        for name, held in vars(kind).items():
            member = getattr(kind, name, None)
            if name[0] != "_" and (isinstance(member, property) or inspect.isroutine(member)):
                owner = kind.__name__ if isinstance(held, classmethod) else variable
                usage = name if isinstance(member, property) else call(name, member)
                assert member.__doc__, f"{name} has no docstring"
                parts.append(f"### `{owner}.{usage}`\n\n{inspect.getdoc(member)}\n")
    parts.append(
        f"## Training\n\n### `clip_lab.{call('train', train)}`\n\n{inspect.getdoc(train)}\n"
    )
    return "\n".join(parts)


if __name__ == "__main__":
    PAGE.write_text(text())
