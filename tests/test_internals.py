"""What the lab relies on that its libraries do not promise. After an upgrade, look here first."""

import re

import gradio as gr
import numpy as np
import onnx
import pytest
import torch
from gradio_client import Client
from transformers import AutoImageProcessor

from clip_lab.files import PACKAGE
from clip_lab.model import torch_internals, transformers_internals
from clip_lab.model.towers import Towers
from clip_lab.web import gradio_internals
from tests.support import blotches


@pytest.mark.parametrize("family", ["tiny", "siglip"])
def test_transformers_passes_a_token_through_each_layers_parts_in_order(family, request):
    towers = request.getfixturevalue(family).encoder.towers
    for side, inputs in (("text", towers.tokens(["a"])), ("picture", towers.pixels([blotches(0)]))):
        parts, called = vars(transformers_internals.layers(towers.halves[side].body)[-1]), []
        hooks = [
            part.register_forward_pre_hook(lambda *_, name=name, called=called: called.append(name))
            for name, part in parts.items()
        ]
        towers.embed(side, inputs)
        for hook in hooks:
            hook.remove()
        assert called == list(parts)


@pytest.mark.parametrize("family", ["tiny", "siglip"])
@pytest.mark.parametrize("size", [(1024, 768), (333, 1001), (225, 224), (17, 9), (1, 1)])
def test_transformers_makes_the_same_pixels_from_a_picture_resized_first(family, size, request):
    encoder, picture = request.getfixturevalue(family).encoder, blotches(0, size)
    processor = AutoImageProcessor.from_pretrained(encoder.checkpoint.folder, backend="pil")
    expected = processor(images=[picture], return_tensors="np")["pixel_values"]
    assert np.array_equal(encoder.towers.pixels([picture]), expected)


def test_torch_names_exported_nodes_by_their_layer(tiny, tmp_path):
    towers = Towers(tiny.encoder.checkpoint, "cpu")
    example = torch.from_numpy(towers.pixels([blotches(0)]))
    torch_internals.export_by_tracing(towers.halves["picture"], example, tmp_path / "tower.onnx")
    nodes = onnx.load(tmp_path / "tower.onnx").graph.node
    products = [node for node in nodes if node.op_type == "MatMul"]
    places = {transformers_internals.exported_place(node.name) for node in products}
    matrices = "query", "key", "value", "mixer", "widen", "narrow"
    assert places - {None} == {(layer, matrix) for layer in (0, 1) for matrix in matrices}


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="this torch has no oneDNN")
def test_torchs_other_kernel_gives_the_same_numbers(monkeypatch):
    layer, inputs = torch.nn.Linear(8, 4).requires_grad_(False), torch.rand(2, 3, 8)
    expected = layer(inputs)
    monkeypatch.setattr(torch_internals, "_is_amd_with_avx512", lambda: True)
    torch_internals.use_faster_kernel(layer)
    assert type(layer) is not torch.nn.Linear
    assert np.allclose(layer(inputs), expected, atol=1e-6)


def test_gradio_has_the_request_the_sessions_the_setting_and_the_routes(monkeypatch):
    def who(word: str) -> str:
        return gradio_internals.current_request().session_hash

    monkeypatch.setenv("GRADIO_ANALYTICS_CACHE_FREQUENCY", "1")  # so that it is restored
    gradio_internals.keep_no_statistics()
    with gr.Blocks(analytics_enabled=False) as blocks:
        gr.api(who)
    app, address, _ = blocks.launch(prevent_thread_lock=True, quiet=True, ssr_mode=False)
    try:
        client = Client(address, verbose=False, analytics_enabled=False)
        assert client.predict("", api_name="/who") == client.session_hash
        assert client.session_hash in blocks.state_holder
        gradio_internals.forget_idle_sessions(blocks, seconds=0)
        assert client.session_hash not in blocks.state_holder
        assert blocks._queue.ANAYLTICS_CACHE_FREQUENCY == 10**9
        paths = [path for path in app.openapi()["paths"] if path.startswith("/gradio_api/")]
        refused = [path for path in paths if not gradio_internals.API_ROUTES.fullmatch(path)]
        assert {"/gradio_api/upload", "/gradio_api/queue/join"} <= set(paths) - set(refused)
        assert any("file=" in path for path in refused)
        client.close()
    finally:
        blocks.close()


def test_no_other_module_names_those_parts():
    private = r"self_attn|\.mlp\b|encoder\.layers|mkldnn|state_holder|gradio\.\w+ import"
    users = {
        path.name for path in PACKAGE.rglob("*.py") if re.search(private, path.read_text("utf-8"))
    }
    assert users == {f"{name}_internals.py" for name in ("gradio", "torch", "transformers")}
