"""One picture's bytes, as a person would see them."""

import io

import numpy as np
from PIL import Image, ImageOps

from lbrm._utils import limits
from lbrm._utils.arrays import Floats, Ints
from lbrm._utils.errors import InputError

_FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "BMP", "GIF", "TIFF")
#: Of files that are meant as pictures. One that cannot be read is named, and not just skipped.
SUFFIXES = (
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".avif"),
    *(".bmp", ".gif", ".tif", ".tiff", ".heic"),
)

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
        raise InputError("it is damaged, or not a JPEG, PNG, WebP or AVIF picture") from None
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    # Encoders scale the shorter side up, which would make a thin strip huge.
    most = _MOST_ELONGATED * min(picture.size)
    return picture.resize((min(picture.width, most), min(picture.height, most)))


def _on_white(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):  # converting would cut these greys off at 255
        picture = Image.fromarray(_in_8_bits(np.asarray(picture)))
    if picture.has_transparency_data:
        white = Image.new("RGBA", picture.size, "white")
        picture = Image.alpha_composite(white, picture.convert("RGBA"))
    return picture.convert("RGB")


def _in_8_bits(greys: Floats) -> Ints:
    """Scaled from the first usual range that holds them, or else from their own."""
    finite = greys[np.isfinite(greys)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    is_float = greys.dtype.kind == "f"
    tops = (1, 2**8) if is_float else (2**8, 2**12, 2**16)
    top = next((top for top in tops if high < top or high == top == 1), None)
    # Measurements in another unit may fill only a sliver of such a range.
    is_sliver = is_float and top is not None and 0 < high - low < top / 16
    if top is None or low < 0 or is_sliver:
        scaled = (greys.astype(np.float64) - low) * (256 / ((high - low) or 1))
    else:
        scaled = greys.astype(np.float64) * (256 / top)
    return np.nan_to_num(scaled).clip(0, 255).astype(np.uint8)


def thumbnail(picture: Image.Image) -> bytes:
    """A small WebP, with none of the picture's metadata."""
    small = ImageOps.contain(picture, (_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    small.info.clear()
    small.save(stream := io.BytesIO(), "WEBP", quality=70, method=1)
    return stream.getvalue()
