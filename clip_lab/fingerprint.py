"""Keys that change with the code, so that nothing stored outlives the function that made it."""

import ast
import functools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from clip_lab import python_syntax
from clip_lab.files import PACKAGE, digest

# These compute just what version 1 of the stores holds, so their keys stay as they were.
# tests/released proves that by computing it again; docs/development.md says when to edit this.
_SAME_AS_VERSION_1 = {
    "shifted": "13e7b092cda3a25c4414c8445595f512",
    "rank_sample": "442f01a3efacf1ef649d8ff3af57aff8",
    "draw": "d8b6e5e873863f95b912828241ca5d24",
    "count_flips": "89529ca0328de27c88232b1ccef46843",
    "mirror": "83e940ccddd1fe722908b14cf3e01a8e",
    "count_right": "945b6281098677879399f5d24135429b",
}
_PROSE = ("annotation", "returns", "type_comment", "kind")  # parts of the syntax that do not run


def key_for(code: Callable[..., Any], *parts: str) -> str:
    """A name for what the top-level function `code` makes of `parts`."""
    mark = fingerprint(code.__module__, code.__name__)
    is_unchanged = _SAME_AS_VERSION_1.get(code.__name__) == mark
    return digest(*parts) if is_unchanged else digest(*parts, mark)


@functools.cache
def fingerprint(module: str, name: str) -> str:
    """A hash of a definition and of all that it names in this package, however indirectly.

    Comments, docstrings, types, layout and the file that a definition stands in do not count.
    """
    found: dict[tuple[str, str], str] = {}
    waiting = [(module, name)]
    while waiting:
        place = waiting.pop()
        definitions, imports = _read(place[0])
        if place[1] in imports:
            waiting.append(imports[place[1]])
        elif place[1] in definitions and place not in found:
            found[place] = _spelled(definitions[place[1]])
            waiting += _named(definitions[place[1]], place[0])
    return digest(*sorted(found.values()))


@functools.cache
def _read(module: str) -> tuple[dict[str, ast.stmt], dict[str, tuple[str, str]]]:
    """A module's top-level definitions, and where each name that it imports comes from."""
    definitions: dict[str, ast.stmt] = {}
    imports: dict[str, tuple[str, str]] = {}
    path = Path(PACKAGE.parent, *module.split(".")).with_suffix(".py")
    is_ours = module.startswith(f"{PACKAGE.name}.") and module != __name__ and path.is_file()
    for node in python_syntax.parse(path.read_bytes()).body if is_ours else ():
        if isinstance(node, ast.ImportFrom) and node.module:
            imports |= {each.asname or each.name: (node.module, each.name) for each in node.names}
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            definitions[node.name] = node
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for each in ast.walk(node):
                if isinstance(each, ast.Name) and isinstance(each.ctx, ast.Store):
                    definitions.setdefault(each.id, node)
    return definitions, imports


def _named(node: Any, module: str) -> Iterator[tuple[str, str]]:
    imports = _read(module)[1]
    match node:
        case ast.Name(name):
            yield module, name
        case ast.Attribute(ast.Name(owner), name) if owner in imports:  # such as fonts.runs
            yield ".".join(imports[owner]), name
    for part in _parts(node):
        yield from _named(part, module)


def _spelled(node: Any) -> str:
    """Like `ast.dump`, whose text differs from one version of Python to the next."""
    if isinstance(node, ast.Constant):
        return ascii(node.value)
    if isinstance(node, ast.AST | list):
        return f"{type(node).__name__}({','.join(map(_spelled, _parts(node)))})"
    return str(node)


def _parts(node: Any) -> list[Any]:
    if isinstance(node, list):
        return [each for each in node if not _is_docstring(each)]
    fields = ast.iter_fields(node) if isinstance(node, ast.AST) else ()
    return [value for name, value in fields if name not in (*_PROSE, "type_params")]


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
