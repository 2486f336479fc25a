"""One picture's bytes, as a person would see them."""

import io

import numpy as np
from PIL import Image, ImageOps

from lbrm.base import limits
from lbrm.base.errors import InputError

_FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF")
#: Of files that are meant as pictures. One that cannot be read is named, and not just skipped.
SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".bmp", ".gif", ".tif", ".tiff", ".heic")

_LONGEST_SIDE = 768  # more than an encoder looks at, and little enough to hold a batch
_THUMBNAIL_SIDE = 112
_MOST_ELONGATED = 8


def decode(data: bytes) -> Image.Image:
    """Upright, in RGB, with transparency on white."""
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
            if file.width * file.height > limits.PICTURE_PIXELS:
                raise Image.DecompressionBombError
            file.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
            picture = _on_white(ImageOps.exif_transpose(file))
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise InputError(f"it has more than {limits.PICTURE_PIXELS:,} pixels") from None
    except Exception:  # each decoder fails in its own way
        raise InputError("it is damaged, or not a JPEG, PNG or WebP picture") from None
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    # Encoders scale the shorter side up, which would make a thin strip huge.
    most = _MOST_ELONGATED * min(picture.size)
    return picture.resize((min(picture.width, most), min(picture.height, most)))


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):  # converting would cut these greys off at 255
        picture = Image.fromarray((np.asarray(picture) >> 8).astype(np.uint8))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")


def thumbnail(picture: Image.Image) -> bytes:
    """A small WebP, with none of the picture's metadata."""
    small = ImageOps.contain(picture, (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    small.info.clear()
    small.save(stream := io.BytesIO(), "WEBP", quality=70, method=1)
    return stream.getvalue()
