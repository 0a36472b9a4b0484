"""The parts of transformers' CLIP and SigLIP that it does not promise to keep where they are.

Nothing else names them. tests/test_internals.py fails when an upgrade moves one.
"""

import re
from dataclasses import dataclass

import torch

GATHERING_LAYERS = 4  # with fewer, the class token has already heard what is to be left out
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
    mlp: torch.nn.Module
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
            each.mlp,
            each.mlp.fc1,
            each.mlp.fc2,
        )
        for each in body.encoder.layers
    ]


def pool_and_tokens(
    body: torch.nn.Module, pixels: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """The pooled output, and all that the pooling read: [pictures, layers, tokens, width]."""
    if hasattr(body, "head"):  # SigLIP pools its last layer's output with an attention head
        output = body(pixels)
        return output.pooler_output, output.last_hidden_state[:, None]
    # CLIP's class token gathers from the patches in one layer after another.
    output = body(pixels, output_hidden_states=True)
    return output.pooler_output, torch.stack(output.hidden_states[:-1][-GATHERING_LAYERS:], dim=1)


def pool(body: torch.nn.Module, tokens: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    """Pool one picture's tokens once for each row of `hidden`, which is [cases, patches] flags.

    The patches stay as they are, so hundreds of cases cost less than one pass.
    """
    if hasattr(body, "head"):
        head = body.head
        probes = head.probe.expand(1, len(hidden), -1)
        pooled = head.attention(probes, tokens, tokens, attn_mask=hidden, need_weights=False)[0][0]
        return pooled + head.mlp(head.layernorm(pooled))
    pooled = tokens[0, 0].expand(len(hidden), -1)  # each case has a class token of its own
    for layer, inputs in zip(layers(body)[-len(tokens) :], tokens, strict=True):
        pooled = pooled + _gathered(layer, pooled, inputs[1:], hidden)
        pooled = pooled + layer.mlp(layer.mlp_norm(pooled))
    return body.post_layernorm(pooled)


def pool_anew(body: torch.nn.Module, tokens: torch.Tensor, hidden: torch.Tensor) -> torch.Tensor:
    """For one case. What is hidden is also kept from the other patches, which would pass it on."""
    if hasattr(body, "head"):
        return pool(body, tokens, hidden)
    states = tokens[:1, torch.nn.functional.pad(~hidden[0], (1, 0), value=True)]
    for layer in body.encoder.layers[-len(tokens) :]:
        states = layer(states, None)
    return body.post_layernorm(states[:, 0])


def _gathered(
    layer: Layer, class_tokens: torch.Tensor, patches: torch.Tensor, hidden: torch.Tensor
) -> torch.Tensor:
    """Each class token attends to itself, and to the patches that are not hidden from it."""
    cases = len(class_tokens)
    normed = layer.attention_norm(torch.cat([class_tokens, patches]))
    queries, keys, values = (
        each.unflatten(1, (layer.attention.num_heads, -1)).transpose(0, 1)  # [heads, tokens, size]
        for each in (layer.query(normed[:cases]), layer.key(normed), layer.value(normed))
    )
    is_seen = torch.cat([torch.eye(cases, dtype=torch.bool, device=hidden.device), ~hidden], dim=1)
    mixed = torch.nn.functional.scaled_dot_product_attention(queries, keys, values, is_seen)
    return layer.mixer(mixed.transpose(0, 1).flatten(1))


def exported_place(node_name: str) -> tuple[int, str] | None:
    """For a node of an exported tower: its layer, and which matrix of a `Layer` it belongs to."""
    found = re.search(rf"/encoder/layers\.(\d+)/.*/({'|'.join(_MATRICES)})/", node_name)
    return (int(found[1]), _MATRICES[found[2]]) if found else None
