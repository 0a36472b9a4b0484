"""Google's ViT, a trained tower that pools through a class token, loaded as CLIP's picture tower.

It knows no text. Its projection is its classifier, so each dimension is an ImageNet class.
"""

import itertools
import re

import numpy as np
import torch
from PIL import Image
from transformers import AutoModelForImageClassification, CLIPImageProcessorPil, CLIPModel

from clip_lab.model.embedder import load_embedder
from tests.support import save_tiny_clip

_AS_IN_CLIP = {
    r"^vit.layers": "encoder.layers",
    r"attention.o_proj": "attention.out_proj",
    r"attention\.": "self_attn.",
    r"layernorm_before": "layer_norm1",
    r"layernorm_after": "layer_norm2",
    r"^vit.layernorm": "post_layernorm",
}


def load_vit_as_clip(folder):
    vit = AutoModelForImageClassification.from_pretrained("google/vit-base-patch16-224")
    config = CLIPModel.from_pretrained(save_tiny_clip(folder)).config
    for name in "hidden_size intermediate_size num_hidden_layers num_attention_heads".split():
        setattr(config.vision_config, name, getattr(vit.config, name))
    for name in "image_size patch_size hidden_act layer_norm_eps".split():
        setattr(config.vision_config, name, getattr(vit.config, name))
    config.projection_dim = vit.config.num_labels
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
    return model


def taken_over(model, pictures):
    """A second picture pasted over a quarter of the first, wherever it then wins.

    Each is (the picture, the first's class, the second's, flags for the quarter's patches).
    """
    pictures = [each.resize((224, 224)) for each in pictures]
    for at, (first, second) in enumerate(itertools.pairwise(pictures)):
        row, column = divmod(at % 4, 2)
        both = first.copy()
        both.paste(second.resize((112, 112), Image.Resampling.LANCZOS), (112 * column, 112 * row))
        own, other, winner = model.ask([first, second, both]).vectors.argmax(axis=1)
        if winner == other != own:
            quarter = np.zeros((14, 14), bool)
            quarter[7 * row : 7 * row + 7, 7 * column : 7 * column + 7] = True
            yield both, own, other, quarter
