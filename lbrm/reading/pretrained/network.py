"""Running an encoder. This is the only module that imports torch and transformers."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeAlias

import torch
import transformers

from lbrm.base.arrays import Floats
from lbrm.base.errors import InputError, quote
from lbrm.data.spec import PICTURES, Pretrained

#: From a batch of pictures or texts to a vector for each.
Network: TypeAlias = Callable[[list[Any]], Floats]

_SAFE: dict[str, Any] = {"local_files_only": True, "trust_remote_code": False}
_MOST_TOKENS = 256
#: DINOv2 takes any multiple of 14 pixels. This takes about half the time of its usual 224.
DINOV2_SIZES: dict[str, Any] = {
    "size": {"shortest_edge": 168},
    "crop_size": {"height": 168, "width": 168},
}


@lru_cache(maxsize=2)
def load(encoder: Pretrained, folder: Path) -> Network:
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(
            folder, use_safetensors=True, dtype=torch.float32, **_SAFE
        )
        encode = (_for_pictures if encoder.kind == PICTURES else _for_texts)(model, folder)
        return torch.inference_mode()(encode)
    except Exception as error:  # each architecture fails in its own way
        detail = str(error).strip().split("\n")[0][:200]
        raise InputError(f"the encoder {quote(encoder.name)} cannot be loaded: {detail}") from None


def _for_pictures(model: Any, folder: Path) -> Network:
    sizes = DINOV2_SIZES if model.config.model_type == "dinov2" else {}
    prepare = transformers.AutoImageProcessor.from_pretrained(folder, **_SAFE, **sizes)
    model = getattr(model, "vision_model", model)

    def encode(pictures: list[Any]) -> Floats:
        states = model(prepare(pictures, return_tensors="pt").pixel_values).last_hidden_state
        if states.ndim == 4:  # a convolutional network's maps
            return states.mean(dim=(2, 3)).numpy()
        return torch.cat([states[:, 0], states[:, 1:].mean(dim=1)], dim=1).numpy()

    return encode


def _for_texts(model: Any, folder: Path) -> Network:
    tokenise = transformers.AutoTokenizer.from_pretrained(folder, **_SAFE)
    tokenise.pad_token = tokenise.pad_token or tokenise.eos_token
    model = model.encoder if model.config.is_encoder_decoder else model

    def encode(texts: list[str]) -> Floats:
        tokens = tokenise(
            texts, padding=True, truncation=True, max_length=_MOST_TOKENS, return_tensors="pt"
        )
        total = (model(**tokens).last_hidden_state * tokens.attention_mask[:, :, None]).sum(dim=1)
        return torch.nn.functional.normalize(total).numpy()

    return encode
