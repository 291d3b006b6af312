"""A picture small enough for a model, without the original's metadata."""

import io

from PIL import Image, ImageOps, UnidentifiedImageError

from ai_workspace.api.errors import InvalidRequest, TooLarge
from ai_workspace.common.client import Json

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")
_MAX_SIDE = 1568
_MAX_BYTES = 700_000
_MAX_PIXELS = 120_000_000
_ORIENTATION, _FIRST_SIDEWAYS = 0x0112, 5


def preview(data: bytes) -> tuple[Json, bytes]:
    Image.MAX_IMAGE_PIXELS = None
    try:
        original = Image.open(io.BytesIO(data), formats=_FORMATS)
    except UnidentifiedImageError:
        raise InvalidRequest(f"This is not an image of these types: {', '.join(_FORMATS)}.", field="path") from None
    if original.width * original.height > _MAX_PIXELS:
        raise TooLarge(f"The image has more than {_MAX_PIXELS:,} pixels.")
    width, height = original.size[:: -1 if original.getexif().get(_ORIENTATION, 1) >= _FIRST_SIDEWAYS else 1]
    original.draft(None, (_MAX_SIDE, _MAX_SIDE))
    image = _flattened(ImageOps.exif_transpose(original))
    # A screenshot stays sharp as PNG, if that is small enough.
    kind, side = "jpeg" if original.format in ("JPEG", "MPO") else "png", _MAX_SIDE
    while True:
        image.thumbnail((side, side))
        image.save(saved := io.BytesIO(), kind, quality=85)
        if saved.tell() <= _MAX_BYTES:
            return {"width": width, "height": height, "mime_type": f"image/{kind}"}, saved.getvalue()
        kind, side = "jpeg", side if kind == "png" else side * 3 // 4


def _flattened(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Sixteen bits would be clipped to white.
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    image = image.convert("RGBA")
    image.thumbnail((_MAX_SIDE, _MAX_SIDE))
    flat = Image.new("RGB", image.size, "white")
    flat.paste(image, mask=image)
    return flat
