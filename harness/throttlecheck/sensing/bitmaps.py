"""Bitmap costumes, through Pillow. Skia reads those that need Chromium's colour management."""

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
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "WEBP", "ICO", "AVIF")
_PNG_DEPTH = 24
_USUAL_GAMMA, _GAMMA_TOLERANCE = 1 / 2.2, 0.05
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


def _has_own_colors(image: Image.Image) -> bool:
    """Chromium takes a gamma near 1/2.2, with nothing else, for sRGB."""
    info = image.info
    has_odd_gamma = abs(info.get("gamma", _USUAL_GAMMA) / _USUAL_GAMMA - 1) > _GAMMA_TOLERANCE
    has_primaries = "chromaticity" in info and "gamma" in info
    return "icc_profile" in info or ("srgb" not in info and (has_odd_gamma or has_primaries))


def _needs_skia(image: Image.Image, content: bytes) -> bool:
    """Pillow applies no gamma or profile, and misreads transparency at other depths than 8."""
    has_odd_depth = image.format == "PNG" and content[_PNG_DEPTH] != 8 and image.mode != "P"
    return has_odd_depth or (_has_own_colors(image) and image.mode != "CMYK")


def _through_skia(content: bytes, converts: bool) -> Image.Image | None:
    """As Chromium does, this goes to premultiplied bytes first, and only then to sRGB."""
    from throttlecheck.sensing.svg import load_drawing

    load_drawing()
    import skia

    # The codec does not keep its data alive.
    data = skia.Data.MakeWithCopy(content)
    try:
        codec = skia.Codec.MakeFromData(data)
    except RuntimeError:
        return None
    width, height = size = tuple(codec.dimensions())
    plain = skia.ImageInfo.Make(width, height, skia.kRGBA_8888_ColorType, skia.kUnpremul_AlphaType)
    pixels = bytearray(4 * width * height)
    codec.getPixels(plain, pixels, 4 * width)
    image = Image.frombytes("RGBA", size, bytes(pixels)).convert("RGBa")
    if not converts:
        return image
    stored = plain.makeAlphaType(skia.kPremul_AlphaType)
    unconverted = bytearray(image.tobytes())
    tagged = skia.Pixmap(
        stored.makeColorSpace(codec.getInfo().refColorSpace()), unconverted, 4 * width
    )
    tagged.readPixels(stored.makeColorSpace(skia.ColorSpace.MakeSRGB()), pixels, 4 * width)
    return Image.frombytes("RGBa", size, bytes(pixels))


def decode(content: bytes) -> NDArray[np.uint8] | None:
    """Premultiplied RGBA rows, from the top, as a canvas holds them."""
    import numpy as np
    from PIL import ImageOps

    try:
        image = _open(content)
        if _needs_skia(image, content) and (
            managed := _through_skia(content, _has_own_colors(image))
        ):
            managed.info, image = image.info, managed
        if "exif" in image.info:
            image = ImageOps.exif_transpose(image)
        return np.asarray(
            (image if image.mode in ("RGBA", "RGBa") else image.convert("RGBA")).convert("RGBa")
        )
    except _UNREADABLE:
        return None
