"""Galleries that are made from another's vectors."""

import dataclasses

import numpy as np

from clip_lab.errors import LabError
from clip_lab.gallery.index import Index
from clip_lab.model.transformed import RowsToRows, Side, Transform


def transform_index(
    index: Index, pictures: RowsToRows | None, texts: RowsToRows | None, name: str
) -> Index:
    picture_side, seen = Side.tried_on("pictures", pictures, index.pictures)
    has_captions = len(index.caption_vectors) > 0
    examples = index.caption_vectors if has_captions else index.pictures  # to try `texts` on
    text_side, read = Side.tried_on("texts", texts, examples)
    if seen.shape[1] != read.shape[1]:
        raise LabError(
            f"The pictures would have {seen.shape[1]} dimensions and the texts {read.shape[1]}. "
            "Give pictures= and texts= functions that agree."
        )
    transform = Transform(name or "transformed", picture_side, text_side)
    return _with_vectors(
        renamed(index, name or f"{index.name} transformed"),
        seen,
        read if has_captions else read[:0],
        transform,
    )


def transformed_like(index: Index, other: Index) -> Index:
    """An untransformed `index`, in the space of `other`."""
    for each in other.transforms:
        seen = each.pictures.apply(index.pictures)
        read = each.texts.apply(index.caption_vectors) if index.captions else seen[:0]
        index = _with_vectors(index, seen, read, each)
    return index


def part_of_index(index: Index, positions: np.ndarray) -> Index:
    """`positions` are in rising order."""
    is_kept = np.isin(index.owners, positions)
    return Index(
        index.collection.only(positions),
        index.pictures[positions],
        index.caption_vectors[is_kept],
        np.searchsorted(positions, index.owners[is_kept]),
        index.marks[is_kept],
        transforms=index.transforms,
    )


def renamed(index: Index, name: str) -> Index:
    recipe = dataclasses.replace(index.collection.recipe, name=name)
    return dataclasses.replace(
        index, collection=dataclasses.replace(index.collection, recipe=recipe)
    )


def _with_vectors(index: Index, seen: np.ndarray, read: np.ndarray, by: Transform) -> Index:
    transforms = (*index.transforms, by)
    return Index(index.collection, seen, read, index.owners, index.marks, transforms=transforms)
