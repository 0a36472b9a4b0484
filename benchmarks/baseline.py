"""The baseline: a plain Gradio app calling plain transformers in float32 on cached vectors.

It answers with bare JSON, where the lab sends a finished view, so it has the lighter job.
Run as: python -m benchmarks.baseline MODEL_FOLDER VECTORS.npy PORT
"""

import sys

import numpy as np
import torch
from PIL import Image, ImageDraw
from transformers import AutoModel, AutoProcessor


class PlainModel:
    def __init__(self, folder: str) -> None:
        self.model = AutoModel.from_pretrained(folder, dtype=torch.float32).eval()
        self.processor = AutoProcessor.from_pretrained(folder, backend="pil")
        self.padding = "max_length" if self.model.config.model_type == "siglip" else True

    def texts(self, texts: list[str]) -> np.ndarray:
        inputs = self.processor(text=texts, padding=self.padding, return_tensors="pt")
        with torch.inference_mode():
            vectors = self.model.get_text_features(**inputs).pooler_output
        return torch.nn.functional.normalize(vectors).numpy()

    def pictures(self, pictures: list[Image.Image]) -> np.ndarray:
        inputs = self.processor(images=pictures, return_tensors="pt")
        with torch.inference_mode():
            vectors = self.model.get_image_features(**inputs).pooler_output
        return torch.nn.functional.normalize(vectors).numpy()


def serve(folder: str, vectors: str, port: str) -> None:
    import gradio as gr

    model, gallery = PlainModel(folder), np.load(vectors)

    def search_text(query: str) -> list[int]:
        return np.argsort(-(gallery @ model.texts([query])[0]))[:5].tolist()

    def attack(picture: Image.Image, word: str, label: str) -> list[list[float]]:
        attacked = picture.copy()
        ImageDraw.Draw(attacked).text((20, 20), word, "black", font_size=60)
        labels = model.texts([f"a photo of a {label}.", f"a photo of a {word}."])
        return (model.pictures([picture, attacked]) @ labels.T).tolist()

    with gr.Blocks(analytics_enabled=False) as app:
        query, label, picture, result = gr.Textbox(), gr.Textbox(), gr.Image(type="pil"), gr.JSON()
        gr.Button().click(search_text, query, result)
        gr.Button().click(attack, [picture, query, label], result)
    app.launch(server_port=int(port), ssr_mode=False)


if __name__ == "__main__":
    serve(*sys.argv[1:])
