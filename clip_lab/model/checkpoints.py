"""Which model is meant, where its files are, and what identifies its vectors. No torch here."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from clip_lab.errors import LabError, first_line
from clip_lab.files import content_hashes, digest, is_lfs_pointer, user_path
from clip_lab.model.layouts import WEIGHTS, fault_in, files_of

# Raise when pictures.py or towers.py would give other vectors for most inputs. For a few, give
# those another key, as `pictures.file_key` does, so that users keep the rest.
PIPELINE_VERSION = "1"

NAMED = {
    "clip": "openai/clip-vit-base-patch32",
    "clip-b16": "openai/clip-vit-base-patch16",
    "siglip": "google/siglip-base-patch16-224",
    "siglip2": "google/siglip2-base-patch16-224",
}
PINNED = {
    NAMED["clip"]: "3d74acf9a28c67741b2f4f2ea7635f0aaf6f0268",
    NAMED["clip-b16"]: "57c216476eefef5ab752ec549e440a49ae4ae5f3",
    NAMED["siglip"]: "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    NAMED["siglip2"]: "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
}
_SETTINGS = ["*.json", "*.model", "merges.txt"]


@dataclass(frozen=True)
class Family:
    """What differs between kinds of model, beyond their own preprocessing files."""

    pads_to_full_length: bool  # SigLIP reads its last position, so retrieval collapses without it
    probability: str  # "softmax" over the labels, or a "sigmoid" for each pair
    has_class_token: bool


FAMILIES = {
    "clip": Family(pads_to_full_length=False, probability="softmax", has_class_token=True),
    "siglip": Family(pads_to_full_length=True, probability="sigmoid", has_class_token=False),
}


@dataclass(frozen=True)
class Checkpoint:
    name: str  # a Hub id, or a folder's name
    revision: str  # the Hub commit, or a hash of the folder's files
    folder: Path
    family: Family
    from_hub: bool

    @property
    def id(self) -> str:
        """Changes with the weights, the tokenizer or the preprocessing."""
        return digest(PIPELINE_VERSION, self.revision)

    @property
    def argument(self) -> str:
        """How --model names exactly this checkpoint."""
        return f"{self.name}@{self.revision}" if self.from_hub else self.name

    @property
    def files(self) -> list[str]:
        return _model_files(self.folder)


def find_checkpoint(model: str) -> Checkpoint:
    """Resolve a short name, a folder, or a Hub id with an optional `@revision`."""
    folder = user_path(model)
    if model not in NAMED and folder.is_dir():
        if fault := fault_in(files_of(folder), model):
            raise LabError(fault)
        if any(is_lfs_pointer(folder / name) for name in _matching(folder, WEIGHTS)):
            raise LabError(f"{model} has only Git LFS pointers for its weights. Run git lfs pull.")
        family = _family(folder, model)
        hashes = content_hashes(folder, _model_files(folder))
        revision = digest(*(f"{name} {value}" for name, value in hashes.items()))
        return Checkpoint(folder.resolve().name, revision, folder.resolve(), family, False)
    if model not in NAMED and folder.is_file():
        raise LabError(f"{model} is one file. Name the folder that save_pretrained writes.")
    repo, _, wanted = NAMED.get(model, model).partition("@")
    if not re.fullmatch(r"\w[\w.-]*/[\w.-]+", repo):
        raise LabError(
            f"There is no model “{model}”. Use {', '.join(NAMED)}, a Hub id such as "
            f"{NAMED['clip']}, or a folder."
        )
    folder = _snapshot(repo, wanted or PINNED.get(repo))
    return Checkpoint(repo, folder.name, folder, _family(folder, repo), True)


def _snapshot(repo: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    cached = try_to_load_from_cache(repo, "config.json", revision=revision)
    if isinstance(cached, str) and not fault_in(files_of(Path(cached).parent), repo):
        return Path(cached).parent
    try:
        # One small file first: a refusal, or a model of another kind, costs no download.
        folder = Path(hf_hub_download(repo, "config.json", revision=revision)).parent
        _family(folder, repo)
        for weights in WEIGHTS:
            snapshot_download(repo, revision=folder.name, allow_patterns=[*_SETTINGS, weights])
            if not (fault := fault_in(files_of(folder), repo)):
                return folder
    except LabError:
        raise
    except RemoteEntryNotFoundError:
        fault = fault_in(_listed_on_the_hub(repo, revision), repo)
    except Exception as error:  # the Hub client raises a dozen unrelated types
        cause = first_line(error.__cause__ or error).removesuffix(": None")
        raise LabError(f"{repo} could not be downloaded ({cause}).") from error
    raise LabError(fault)


def _listed_on_the_hub(repo: str, revision: str | None) -> list[str]:
    from huggingface_hub import list_repo_files

    try:
        return list_repo_files(repo, revision=revision)
    except Exception:  # it would only have made a refusal more exact
        return []


def _family(folder: Path, name: str) -> Family:
    try:
        kind = json.loads((folder / "config.json").read_bytes())["model_type"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise LabError(
            f"{name} has a config.json that is damaged, or names no model_type."
        ) from error
    if kind not in FAMILIES:
        raise LabError(f"{name} is a “{kind}” model; the lab runs {' and '.join(FAMILIES)}.")
    return FAMILIES[kind]


def _matching(folder: Path, patterns: list[str]) -> list[str]:
    return sorted(path.name for pattern in patterns for path in folder.glob(pattern))


def _model_files(folder: Path) -> list[str]:
    weights = _matching(folder, WEIGHTS[:1]) or _matching(folder, WEIGHTS[1:])
    return _matching(folder, _SETTINGS) + weights
