"""Rows' pictures, as data URLs that need no server."""

import base64
import io
import math
from collections.abc import Iterable

import numpy as np
from PIL import Image

from lbrm.dataset.dataset import Dataset
from lbrm.dataset.features import dense
from lbrm.display.markup import Markup, join, tag


def has_pictures(dataset: Dataset) -> bool:
    shape = dataset.card.picture
    is_pixels = bool(shape) and math.prod(shape) == len(dataset.features.schema.numbers)
    return bool(dataset.thumbnails) or is_pixels


def picture_url(dataset: Dataset, row: int) -> str:
    """Empty for data without pictures."""
    if not has_pictures(dataset):
        return ""
    return data_url(dataset.thumbnails[row] if dataset.thumbnails else _from_pixels(dataset, row))


def data_url(webp: bytes) -> str:
    return "data:image/webp;base64," + base64.b64encode(webp).decode() if webp else ""


def images(urls: Iterable[str]) -> Markup:
    """For a table's cell, beside words that say what they show."""
    return join(*(tag("img", src=url, alt="", class_="thumbnail") for url in urls if url))


def _from_pixels(dataset: Dataset, row: int) -> bytes:
    ink = np.nan_to_num(dense(dataset.features.take(np.array([row])).loaded().numbers))
    greys = (255 - ink.clip(0, 255)).astype(np.uint8).reshape(dataset.card.picture)
    Image.fromarray(greys).save(stream := io.BytesIO(), "WEBP", lossless=True, method=0)
    return stream.getvalue()
