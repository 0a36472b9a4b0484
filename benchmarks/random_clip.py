"""CLIP's architecture with RANDOM weights, saved in the layout of the real one."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.material import new_text

TINY = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
TINY |= {"num_attention_heads": 2}


def save_random_clip(
    folder: Path, towers: dict[str, Any] | None = None, texts: Sequence[str] = ()
) -> str:
    """As large as ViT-B/32, unless `towers` gives other sizes. Returns its name as a model."""
    import torch
    from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel

    torch.manual_seed(0)
    CLIPModel(CLIPConfig(text_config=towers, vision_config=towers)).save_pretrained(folder)
    _tokenizer(texts).save_pretrained(folder)
    CLIPImageProcessorPil().save_pretrained(folder)
    return str(folder)


def _tokenizer(texts: Sequence[str]) -> Any:
    """Its merges spell out the words of `texts` and of the benchmarks, much as CLIP's would."""
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers
    from transformers import CLIPTokenizer

    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Whitespace()
    known = " ".join([*texts, *(new_text() for _ in range(2000))]).lower()
    trainer = trainers.BpeTrainer(end_of_word_suffix="</w>", show_progress=False)
    learner.train_from_iterator(re.findall("[a-z]+", known), trainer)
    merges = list(map(tuple, json.loads(learner.to_str())["model"]["merges"]))
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokens = [*letters, *(f"{each}</w>" for each in letters), *map("".join, merges)]
    vocab = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    vocab |= {f"unused{number}": number for number in range(len(vocab), 49406)}
    vocab |= {"<|startoftext|>": 49406, "<|endoftext|>": 49407}
    tokenizer = CLIPTokenizer(vocab=vocab, merges=merges, model_max_length=77)
    lengths = [len(tokenizer(text).input_ids) for text in texts or [new_text() for _ in range(50)]]
    print("tokens a text:", sum(lengths) / len(lengths))
    return tokenizer
