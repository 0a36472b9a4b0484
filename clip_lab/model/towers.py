"""The model itself, in float32: text or picture -> input array -> unit vector."""

import functools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
import torch
import transformers
from PIL import Image

from clip_lab.errors import LabError, first_line
from clip_lab.model import transformers_internals as internals
from clip_lab.model.checkpoints import Checkpoint
from clip_lab.model.hardware import usable_cores
from clip_lab.reading.pictures import Picture

Side = Literal["text", "picture"]
ONE_THREAD_DEVICES = {"mps"}  # a second thread in there can abort the process
_WIDEST_CROPPED = 4  # resizing a longer strip, only to crop it, could take gigabytes


class Tower(torch.nn.Module):
    """One half of the model: a transformer and, in CLIP, the projection after it."""

    def __init__(self, body: torch.nn.Module, projection: torch.nn.Module | None) -> None:
        super().__init__()
        self.body = body
        self.projection = projection or torch.nn.Identity()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        return self.finish(self.body(inputs).pooler_output)

    def finish(self, pooled: torch.Tensor) -> torch.Tensor:
        return torch.nn.functional.normalize(self.projection(pooled), dim=-1)  # [batch, dimensions]


class WithTokens(torch.nn.Module):
    """The picture tower, also giving the tokens that it pooled."""

    def __init__(self, tower: Tower) -> None:
        super().__init__()
        self.tower = tower

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        pooled, tokens = internals.pool_and_tokens(self.tower.body, pixels)
        return self.tower.finish(pooled), tokens


class Towers:
    def __init__(self, checkpoint: Checkpoint, device: str) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        torch.set_num_threads(usable_cores())
        if device == "cuda":
            torch.backends.cudnn.allow_tf32 = False  # stored vectors are float32 on any device
        folder = checkpoint.folder
        try:
            model, loaded = transformers.AutoModel.from_pretrained(
                folder, dtype=torch.float32, output_loading_info=True
            )
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(folder)
            self._processor = transformers.AutoImageProcessor.from_pretrained(folder, backend="pil")
        except Exception as error:  # each file format has its own exceptions
            cause = first_line(error).replace(str(folder), "its folder")  # a visitor may be asking
            raise LabError(f"{checkpoint.name} cannot be loaded: {cause}.") from error
        if adapted := [key for key in loaded["unexpected_keys"] if "lora_" in key.lower()]:
            raise LabError(
                f"{checkpoint.name} has an adapter among its weights ({min(adapted)}). Merge it "
                "with peft's merge_and_unload(), and save the model again."
            )
        if missing := loaded["missing_keys"]:
            others = loaded["unexpected_keys"]
            renamed = f" It has others, such as {min(others)}; drop any prefix." if others else ""
            raise LabError(f"{checkpoint.name} lacks weights, among them {min(missing)}.{renamed}")
        self._only_thread = ThreadPoolExecutor(1, device) if device in ONE_THREAD_DEVICES else None
        self._on_device(lambda: model.eval().requires_grad_(False).to(device))
        self.device = device
        self.family = checkpoint.family
        self.halves: dict[Side, Tower] = {
            "text": Tower(*internals.text_half(model)).eval(),
            "picture": Tower(*internals.picture_half(model)).eval(),
        }
        vision = model.config.vision_config
        self.patches_across: int = vision.image_size // vision.patch_size
        if (side := self.pixels([Image.new("RGB", (8, 8))]).shape[-1]) != vision.image_size:
            raise LabError(
                f"{checkpoint.name} takes pictures of {vision.image_size} px, and its processor "
                f"makes {side}. Save the processor that it was trained with."
            )
        self.token_limit: int = model.config.text_config.max_position_embeddings
        self.logit_scale, self.logit_bias = self._on_device(
            lambda: internals.logit_scale_and_bias(model)
        )
        self._tokenizing = threading.Lock()  # a tokenizer keeps its padding settings as state
        self.knows = functools.lru_cache(4096)(self._knows)

    def embed(self, side: Side, inputs: np.ndarray) -> np.ndarray:
        return self._run(lambda given: [self.halves[side](given)], inputs)[0]

    def embed_with_tokens(self, pixels: np.ndarray) -> list[np.ndarray]:
        return self._run(WithTokens(self.halves["picture"]), pixels)

    def pool(self, tokens: np.ndarray, hidden: np.ndarray, anew: bool = False) -> np.ndarray:
        """[cases, dimensions]: one picture's vector without each row of [cases, patches] flags."""
        tower, pool = self.halves["picture"], internals.pool_anew if anew else internals.pool
        hidden = hidden & ~hidden.all(axis=1, keepdims=True)  # something must be left to pool
        return self._run(lambda *it: [tower.finish(pool(tower.body, *it))], tokens, hidden)[0]

    def _run(self, layers: Callable[..., Any], *arrays: np.ndarray) -> list[np.ndarray]:
        def work() -> list[np.ndarray]:
            with torch.inference_mode():
                outputs = layers(*(torch.from_numpy(each).to(self.device) for each in arrays))
                return [each.cpu().numpy() for each in outputs]

        return self._on_device(work)

    def _on_device(self, work: Callable[[], Any]) -> Any:
        return self._only_thread.submit(work).result() if self._only_thread else work()

    def tokens(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, positions]. CLIP never looks past the end of a text, so it needs no mask."""
        padding = "max_length" if self.family.pads_to_full_length else "longest"
        with self._tokenizing:
            return self._tokenizer(
                [text.lower() for text in texts],  # SigLIP 2's tokenizer does not do it itself
                padding=padding,
                truncation=True,
                max_length=self.token_limit,
                return_tensors="np",
            )["input_ids"].astype(np.int64)

    def count_tokens(self, text: str) -> int:
        with self._tokenizing:
            return len(self._tokenizer(text.lower())["input_ids"])

    def _knows(self, letter: str) -> bool:
        """False for a letter that becomes the unknown token or loose bytes."""
        with self._tokenizing:
            ids = self._tokenizer(letter.lower(), add_special_tokens=False)["input_ids"]
            pieces = self._tokenizer.convert_ids_to_tokens(ids)
            return self._tokenizer.unk_token_id not in ids and not any(
                piece.startswith("<0x") or "\ufffd" in self._tokenizer.decode([number])
                for number, piece in zip(ids, pieces, strict=True)
            )

    def pixels(self, pictures: Sequence[Picture]) -> np.ndarray:
        """[pictures, 3, side, side], by the checkpoint's own preprocessing."""
        if self._crops:
            pictures = [_middle(picture, _WIDEST_CROPPED) for picture in pictures]
        # The processor would copy each picture to an array and back before it resized it.
        resample = self._processor.resample
        small = [each.resize(self._resized(*each.size), resample) for each in pictures]
        batch = self._processor(images=small, return_tensors="np")["pixel_values"]
        return np.ascontiguousarray(batch, dtype=np.float32)

    def as_received(self, picture: Picture) -> Picture:
        """The model's input, turned back into a picture."""
        values = self.pixels([picture])[0].transpose(1, 2, 0)
        values = values * np.array(self._processor.image_std) + np.array(self._processor.image_mean)
        return Image.fromarray(np.clip(values * 255 + 0.5, 0, 255).astype(np.uint8))

    def visible_box(self, width: int, height: int) -> tuple[float, float, float, float]:
        """The part of a picture that the model sees: CLIP keeps only the central square."""
        if not self._crops:
            return 0, 0, width, height
        resized = self._processor.size.get("shortest_edge") or self._processor.size["height"]
        side = min(width, height) * self._processor.crop_size["height"] / resized
        return (width - side) / 2, (height - side) / 2, (width + side) / 2, (height + side) / 2

    def _resized(self, width: int, height: int) -> tuple[int, int]:
        size = self._processor.size
        if not self._processor.do_resize or size.get("longest_edge"):
            return width, height
        if edge := size.get("shortest_edge"):
            shorter = min(width, height)
            return edge * width // shorter, edge * height // shorter
        return size["width"], size["height"]

    @property
    def _crops(self) -> bool:
        return bool(getattr(self._processor, "do_center_crop", False))


def _middle(picture: Picture, aspect: int) -> Picture:
    left = max(0, (picture.width - aspect * picture.height) // 2)
    top = max(0, (picture.height - aspect * picture.width) // 2)
    return picture.crop((left, top, picture.width - left, picture.height - top))
