"""Google's ViT, a trained tower that pools through a class token, loaded as CLIP's picture tower.

It knows no text. Its projection is its classifier, so each dimension is an ImageNet class.
"""

import itertools
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from transformers import (
    AutoModelForImageClassification,
    CLIPConfig,
    CLIPImageProcessorPil,
    CLIPModel,
    CLIPTokenizer,
)

from clip_lab.gallery.items import seeded_sample
from clip_lab.gallery.recipes import find_recipe
from clip_lab.gallery.sources import load_collection
from clip_lab.model.embedder import Embedder, load_embedder
from clip_lab.model.heat_map import heat_map
from clip_lab.model.visitors import VisitorEmbedders
from clip_lab.reading.pictures import Picture

_SHAPE = (
    "hidden_size intermediate_size num_hidden_layers num_attention_heads image_size patch_size "
    "hidden_act layer_norm_eps".split()
)
_AS_IN_CLIP = {
    r"^vit.layers": "encoder.layers",
    r"attention.o_proj": "attention.out_proj",
    r"attention\.": "self_attn.",
    r"layernorm_before": "layer_norm1",
    r"layernorm_after": "layer_norm2",
    r"^vit.layernorm": "post_layernorm",
}


def load_vit_as_clip(folder: Path) -> Embedder:
    """It keeps each picture's tokens, so one pass serves all that is asked about it."""
    vit = AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    shape = {name: getattr(vit.config, name) for name in _SHAPE}
    unused = {"num_hidden_layers": 1, "vocab_size": 2, "bos_token_id": 0, "eos_token_id": 1}
    config = CLIPConfig(text_config=unused, vision_config=shape, projection_dim=1000)
    CLIPTokenizer({"<|startoftext|>": 0, "<|endoftext|>": 1}, []).save_pretrained(folder)
    clip, weights = CLIPModel(config), {}
    for name, values in vit.state_dict().items():
        for old, new in _AS_IN_CLIP.items():
            name = re.sub(old, new, name)
        weights[name] = values
    clip.vision_model.load_state_dict(weights, strict=False)
    theirs, ours = vit.vit.embeddings, clip.vision_model.embeddings
    with torch.no_grad():
        ours.class_embedding.copy_(theirs.cls_token[0, 0])
        ours.patch_embedding.weight.copy_(theirs.patch_embeddings.projection.weight)
        ours.position_embedding.weight.copy_(theirs.position_embeddings[0])
        ours.position_embedding.weight[1:] += theirs.patch_embeddings.projection.bias
        clip.visual_projection.weight.copy_(vit.classifier.weight)
    clip.save_pretrained(folder)
    halves = {"image_mean": [0.5] * 3, "image_std": [0.5] * 3}
    CLIPImageProcessorPil(**halves).save_pretrained(folder)
    model = load_embedder(str(folder))
    model.encoder.towers.halves["picture"].body.pre_layrnorm = torch.nn.Identity()  # ViT has none
    return VisitorEmbedders(model).exact()


def things(count: int) -> list[Picture]:
    items = seeded_sample(load_collection(find_recipe("objects")).items, count, 0)
    return [item.open().resize((224, 224)) for item in items]


def takeovers(model: Embedder) -> Iterator[dict[str, bool]]:
    """A second picture is pasted over a quarter of the first. Where it wins, what undoes that?"""
    towers, classes = model.encoder.towers, np.eye(1000)
    for at, (first, second) in enumerate(itertools.pairwise(things(200))):
        row, column = divmod(at % 4, 2)
        both = first.copy()
        both.paste(second.resize((112, 112), Image.Resampling.LANCZOS), (112 * column, 112 * row))
        own, other, winner = model.ask([first, second, both]).vectors.argmax(axis=1)
        if winner == other != own:
            quarter = np.zeros((14, 14), bool)
            quarter[7 * row : 7 * row + 7, 7 * column : 7 * column + 7] = True
            lead = classes[other] - classes[own]
            _, (tokens,) = towers.embed_with_tokens(towers.pixels([both]))
            yield {
                "the map peaks in it": quarter.flat[
                    heat_map(model, both, lead, []).patches.argmax()
                ],
                "hiding it undoes it": model.patches(both).vector_without(quarter) @ lead < 0,
                "in the last layer alone": towers.pool(tokens[-1:], quarter.reshape(1, -1))[0]
                @ lead
                < 0,
            }


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        cases = list(itertools.islice(takeovers(load_vit_as_clip(Path(folder))), 30))
    for name in cases[0]:
        print(f"{name}: {sum(each[name] for each in cases)} of {len(cases)}")
