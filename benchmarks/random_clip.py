"""CLIP's architecture with RANDOM weights, saved in the layout of the real one."""

from pathlib import Path
from typing import Any

from benchmarks.material import new_text

TINY = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2}
TINY |= {"num_attention_heads": 2}


def save_random_clip(folder: Path, towers: dict[str, Any] | None = None) -> str:
    """As large as ViT-B/32, unless `towers` gives other sizes. Returns its name as a model."""
    import torch
    from transformers import CLIPConfig, CLIPImageProcessorPil, CLIPModel

    torch.manual_seed(0)
    CLIPModel(CLIPConfig(text_config=towers, vision_config=towers)).save_pretrained(folder)
    _tokenizer().save_pretrained(folder)
    CLIPImageProcessorPil().save_pretrained(folder)
    return str(folder)


def _tokenizer() -> Any:
    """Its merges spell out each benchmark word, so that texts have about CLIP's token counts."""
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import CLIPTokenizer

    letters, merges = sorted(ByteLevel.alphabet()), []
    for word in sorted({word for _ in range(2000) for word in new_text().split()}):
        pieces = [*word[:-1], f"{word[-1]}</w>"]
        merges += [("".join(pieces[:end]), pieces[end]) for end in range(1, len(pieces))]
    merges = sorted(set(merges), key=lambda pair: -len(pair[0]))
    tokens = [*letters, *(f"{each}</w>" for each in letters), *map("".join, merges)]
    vocab = {token: number for number, token in enumerate(dict.fromkeys(tokens))}
    vocab |= {f"unused{number}": number for number in range(len(vocab), 49406)}
    vocab |= {"<|startoftext|>": 49406, "<|endoftext|>": 49407}
    tokenizer = CLIPTokenizer(vocab=vocab, merges=merges, model_max_length=77)
    lengths = [len(tokenizer(new_text()).input_ids) for _ in range(50)]
    print("tokens a text:", sum(lengths) / len(lengths))
    return tokenizer
