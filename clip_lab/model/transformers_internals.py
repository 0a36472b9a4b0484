"""The parts of transformers' CLIP and SigLIP that it does not promise to keep where they are.

Nothing else names them. tests/test_internals.py fails when an upgrade moves one.
"""

import re
from dataclasses import dataclass

import torch

_MATRICES = {
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "mixer",
    "fc1": "widen",
    "fc2": "narrow",
}


@dataclass(frozen=True)
class Layer:
    """One transformer layer, in the order that a token passes through it."""

    attention_norm: torch.nn.Module
    attention: torch.nn.Module
    query: torch.nn.Linear
    key: torch.nn.Linear
    value: torch.nn.Linear
    mixer: torch.nn.Linear  # joins the heads
    mlp_norm: torch.nn.Module
    widen: torch.nn.Linear
    narrow: torch.nn.Linear


def text_half(model: torch.nn.Module) -> tuple[torch.nn.Module, torch.nn.Module | None]:
    """The transformer and, in CLIP, the projection after it."""
    return model.text_model, getattr(model, "text_projection", None)


def picture_half(model: torch.nn.Module) -> tuple[torch.nn.Module, torch.nn.Module | None]:
    return model.vision_model, getattr(model, "visual_projection", None)


def logit_scale_and_bias(model: torch.nn.Module) -> tuple[float, float]:
    return float(model.logit_scale.exp()), float(getattr(model, "logit_bias", 0.0))


def layers(body: torch.nn.Module) -> list[Layer]:
    return [
        Layer(
            each.layer_norm1,
            each.self_attn,
            each.self_attn.q_proj,
            each.self_attn.k_proj,
            each.self_attn.v_proj,
            each.self_attn.out_proj,
            each.layer_norm2,
            each.mlp.fc1,
            each.mlp.fc2,
        )
        for each in body.encoder.layers
    ]


def pool_and_tokens(
    body: torch.nn.Module, pixels: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The pooled output, and the tokens that the pooling read: [pictures, tokens, width]."""
    if hasattr(body, "head"):  # SigLIP pools its last layer's output with an attention head
        output = body(pixels)
        return output.pooler_output, output.last_hidden_state
    # CLIP pools inside its last layer, where the class token attends to the patches.
    output = body(pixels, output_hidden_states=True)
    return output.pooler_output, output.hidden_states[-2]


def pool(body: torch.nn.Module, tokens: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    """Pool one picture's [tokens, width] once for each row of `hidden`, [cases, patches] flags."""
    if hasattr(body, "head"):
        head = body.head
        probes, read = head.probe.expand(1, len(hidden), -1), tokens[None]
        pooled = head.attention(probes, read, read, attn_mask=hidden, need_weights=False)[0][0]
        return pooled + head.mlp(head.layernorm(pooled))
    last, layer = body.encoder.layers[-1], layers(body)[-1]
    normed = layer.attention_norm(tokens)
    query, keys, values = (
        each.unflatten(1, (layer.attention.num_heads, -1)).transpose(0, 1)  # [heads, tokens, size]
        for each in (layer.query(normed[:1]), layer.key(normed), layer.value(normed))
    )
    is_seen = torch.nn.functional.pad(~hidden, (1, 0), value=True)  # the class token comes first
    queries = query.expand(-1, len(hidden), -1)
    mixed = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, is_seen)
    pooled = tokens[0] + layer.mixer(mixed.transpose(0, 1).flatten(1))
    return body.post_layernorm(pooled + last.mlp(layer.mlp_norm(pooled)))


def exported_place(node_name: str) -> tuple[int, str] | None:
    """For a node of an exported tower: its layer, and which matrix of a `Layer` it belongs to."""
    found = re.search(rf"/encoder/layers\.(\d+)/.*/({'|'.join(_MATRICES)})/", node_name)
    return (int(found[1]), _MATRICES[found[2]]) if found else None
