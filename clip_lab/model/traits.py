"""A real model's traits. Only those that depend on the weights or the tokenizer load them."""

from dataclasses import dataclass, field

import numpy as np

from clip_lab.model.encoder import Encoder
from clip_lab.model.protocol import Traits
from clip_lab.reading.pictures import Picture


@dataclass(frozen=True)
class _EncoderTraits(Traits):
    encoder: Encoder = field(kw_only=True)

    def logits(self, cosines: np.ndarray) -> np.ndarray:
        return cosines * self.encoder.towers.logit_scale + self.encoder.towers.logit_bias

    def truncated_at(self, text: str) -> int | None:
        towers = self.encoder.towers
        return towers.token_limit if towers.count_tokens(text) > towers.token_limit else None

    def is_mostly_unknown(self, text: str) -> bool:
        letters = [letter for letter in text if letter.isalnum() or not letter.isascii()]
        return sum(not self.encoder.towers.knows(letter) for letter in letters) > len(letters) / 2

    def visible_box(self, width: int, height: int) -> tuple[float, float, float, float]:
        return self.encoder.towers.visible_box(width, height)

    def as_received(self, picture: Picture) -> Picture:
        return self.encoder.towers.as_received(picture)


def traits_of(encoder: Encoder) -> Traits:
    checkpoint = encoder.checkpoint
    return _EncoderTraits(
        checkpoint.name,
        checkpoint.revision,
        encoder.notice,
        checkpoint.id,
        checkpoint.argument,
        checkpoint.family.probability,
        checkpoint.family.has_class_token,
        encoder=encoder,
    )
