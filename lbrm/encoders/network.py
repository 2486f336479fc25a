"""Running an encoder. This is the only module that imports torch and transformers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
import transformers

from lbrm._utils.arrays import Floats
from lbrm._utils.errors import InputError, quote, quote_all
from lbrm.dataset.spec import PICTURES, Pretrained

#: From a batch of pictures or texts to a vector for each.
Network: TypeAlias = Callable[[list[Any]], Floats]

_SAFE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_MOST_TOKENS = 256  # unless the encoder says how many
#: DINOv2 takes any multiple of 14 pixels. This takes about half the time of its usual 224.
DINOV2_SIZES: dict[str, Any] = {
    "size": {"shortest_edge": 168},
    "crop_size": {"height": 168, "width": 168},
}


@lru_cache(maxsize=2)
def load(encoder: Pretrained, folder: Path) -> Network:
    transformers.logging.disable_progress_bar()
    with _failing_as(encoder, "cannot be loaded"):
        model, loading = transformers.AutoModel.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, output_loading_info=True, **_SAFE
        )
        # transformers draws missing weights at random. As NaN, those that matter show in a vector.
        missing = sorted(loading["missing_keys"])
        for name, weights in model.state_dict().items():
            if name in missing and weights.is_floating_point():
                weights.fill_(torch.nan)
        if encoder.kind == PICTURES:
            encode = _for_pictures(model, folder)
        else:
            encode = _for_texts(model, folder, encoder)

    def run(batch: list[Any]) -> Floats:
        with _failing_as(encoder, f"cannot encode these {encoder.kind}"), torch.inference_mode():
            vectors = encode(batch)
        if missing and np.isnan(vectors).any():
            raise InputError(
                f"the encoder {quote(encoder.name)} lacks some of its weights: "
                f"{quote_all(missing, 3)}. Copy or fetch it again."
            )
        return vectors

    return run


@contextmanager
def _failing_as(encoder: Pretrained, what: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each architecture fails in its own way
        detail = str(error).strip().split("\n")[0][:200]
        raise InputError(f"the encoder {quote(encoder.name)} {what}: {detail}") from None


def _for_pictures(model: Any, folder: Path) -> Network:
    sizes = DINOV2_SIZES if model.config.model_type == "dinov2" else {}
    prepare = transformers.AutoImageProcessor.from_pretrained(folder, **_SAFE, **sizes)
    model = getattr(model, "vision_model", model)
    # A masked autoencoder hides most patches and shuffles the rest, unless it is told not to.
    is_masked = model.config.model_type == "vit_mae"
    if is_masked:
        model.config.mask_ratio = 0.0

    def encode(pictures: list[Any]) -> Floats:
        options = {}
        if is_masked:
            in_order = torch.arange(model.embeddings.patch_embeddings.num_patches)
            options["noise"] = in_order.expand(len(pictures), -1)
        pixels = prepare(pictures, return_tensors="pt").pixel_values
        states = model(pixels, **options).last_hidden_state
        if states.ndim == 4:  # a convolutional network's maps
            return states.mean(dim=(2, 3)).numpy()
        return torch.cat([states[:, 0], states[:, 1:].mean(dim=1)], dim=1).numpy()

    return encode


def _for_texts(model: Any, folder: Path, encoder: Pretrained) -> Network:
    tokenise = transformers.AutoTokenizer.from_pretrained(folder, **_SAFE)
    tokenise.pad_token = tokenise.pad_token or tokenise.eos_token
    model = model.encoder if model.config.is_encoder_decoder else model
    most_tokens = min(_MOST_TOKENS, tokenise.model_max_length)
    if declared := encoder.most_tokens:
        positions = getattr(model.config, "max_position_embeddings", 0)
        most_tokens = min(declared, positions) if positions > 0 else declared
    cased = str.lower if encoder.lower_case else str
    unpooled = 0  # tokens at the start
    if encoder.prompt and not encoder.pools_prompt:
        opening = tokenise(cased(encoder.prompt)).input_ids
        unpooled = len(opening) - 1 if opening[-1] in tokenise.all_special_ids else len(opening)

    def encode(texts: list[str]) -> Floats:
        tokens = tokenise(
            [cased(encoder.prompt + text) for text in texts],
            padding=True,
            truncation=True,
            max_length=most_tokens,
            return_tensors="pt",
        )
        states = model(**tokens).last_hidden_state
        places = tokens.attention_mask.cumsum(dim=1) * tokens.attention_mask
        pooled = [_pool(states, places, unpooled, mode) for mode in encoder.pooling]
        return torch.nn.functional.normalize(torch.cat(pooled, dim=1)).numpy()

    return encode


def _pool(states: Any, places: Any, unpooled: int, mode: str) -> Any:
    """One vector a text. ``places`` numbers each text's tokens from 1, and is 0 for padding."""
    texts, counted = torch.arange(len(states)), (places > unpooled)[:, :, None]
    if mode == "cls":
        return states[texts, (places == 1).int().argmax(dim=1)]
    if mode == "lasttoken":
        return states[texts, places.argmax(dim=1)]
    if mode == "max":
        return states.masked_fill(~counted, -1e9).amax(dim=1)
    weights = torch.where(counted, places[:, :, None] if mode == "weightedmean" else 1, 0)
    total = weights.sum(dim=1).clamp(min=1)
    return (states * weights).sum(dim=1) / (
        total.sqrt() if mode == "mean_sqrt_len_tokens" else total
    )
