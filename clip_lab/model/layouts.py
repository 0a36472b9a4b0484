"""Whether some files are a model that the lab can run and, if not, what they are instead."""

import fnmatch
import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

WEIGHTS = ["model*.safetensors", "pytorch_model*.bin"]  # in order of preference
_PROCESSOR = {
    "a tokenizer": ["tokenizer.json", "vocab.json", "*.model"],
    "preprocessor_config.json": ["*processor_config.json"],
}


def files_of(folder: Path) -> list[str]:
    """Those at its top, and any config.json a little further down."""
    paths = [*folder.glob("*"), *folder.glob("*/config.json"), *folder.glob("*/*/config.json")]
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def fault_in(files: Sequence[str], name: str) -> str:
    """The cause and the remedy, or nothing if they are whole."""

    def matching(*patterns: str) -> list[str]:
        return [it for each in patterns for it in fnmatch.filter(files, each) if "/" not in it]

    if matching("adapter_config.json", "adapter_model.*"):
        return (
            f"{name} holds an adapter, which the lab does not apply. Merge it into its base model "
            "with peft's merge_and_unload(), and save that and the processor in a new folder."
        )
    weights = matching(*WEIGHTS)
    if matching("open_clip*") and not (weights and matching("config.json")):
        return (
            f"{name} is in open_clip's format, which is not read. Use a copy for transformers, or "
            "embed with open_clip yourself and give the vectors to Gallery.from_vectors."
        )
    if not matching("config.json"):
        inner = [posixpath.dirname(it) for it in fnmatch.filter(files, "*/config.json")]
        if inner:
            return f"{name} has no model at its top. Name the sub-folder: {', '.join(inner[:5])}."
        return f"{name} has no config.json. Name the folder that save_pretrained writes."
    parts = re.search(r"-of-(\d+)", weights[0]) if weights else None
    if len(weights) < (int(parts[1]) if parts else 1):  # as after an interrupted download
        lacking = "some of its weights" if weights else "model.safetensors or pytorch_model.bin"
        return f"{name} lacks {lacking}. Download or save the model again."
    if missing := [what for what, patterns in _PROCESSOR.items() if not matching(*patterns)]:
        return (
            f"{name} has weights, but lacks {' and '.join(missing)}. Save the base model's "
            "processor there: AutoProcessor.from_pretrained(BASE).save_pretrained(FOLDER)."
        )
    return ""
