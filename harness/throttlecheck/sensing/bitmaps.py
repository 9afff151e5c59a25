"""Bitmap costumes, through Pillow."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING

from PIL import ExifTags, Image

from throttlecheck import limits
from throttlecheck.errors import LimitError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

# What a browser reads. Pillow would hand some other formats to outside programs.
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "ICO")
_TURNED_ON_ITS_SIDE = (5, 6, 7, 8)
_TOO_LARGE = f"a costume has over {limits.IMAGE_PIXELS:,} pixels"
_UNREADABLE = (OSError, ValueError, SyntaxError, EOFError)


def _open(content: bytes) -> Image.Image:
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(io.BytesIO(content), formats=_FORMATS)
    except Image.DecompressionBombError as error:
        raise LimitError(_TOO_LARGE) from error
    if image.width * image.height > limits.IMAGE_PIXELS:
        raise LimitError(_TOO_LARGE)
    return image


def size_of(content: bytes) -> tuple[int, int] | None:
    """Without decoding it. None if it is no image."""
    try:
        image = _open(content)
        has_exif = "exif" in image.info
        turned = has_exif and image.getexif().get(ExifTags.Base.Orientation) in _TURNED_ON_ITS_SIDE
    except _UNREADABLE:
        return None
    return (image.height, image.width) if turned else image.size


def decode(content: bytes) -> NDArray[np.uint8] | None:
    """Premultiplied RGBA rows, from the top, as a canvas holds them."""
    import numpy as np
    from PIL import ImageOps

    try:
        image = _open(content)
        if "exif" in image.info:
            image = ImageOps.exif_transpose(image)
        return np.asarray(
            (image if image.mode == "RGBA" else image.convert("RGBA")).convert("RGBa")
        )
    except _UNREADABLE:
        return None
