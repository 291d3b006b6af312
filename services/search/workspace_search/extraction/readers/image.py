"""Pictures and scanned pages, read by OCR."""

import contextlib
import hashlib
import subprocess
import time
from collections.abc import Callable
from functools import partial

from PIL import Image, ImageOps

from ..draft import Draft
from ..layout import Block
from ..model import ExtractionError
from ..ocr import read_page
from ..picture_files import open_picture
from ..tesseract import ocr_available
from .blocks import write_block

OCR_REMARK = "read by OCR: check digits against the original"
MAX_PIXELS = 16_000_000  # A3 at nearly 300 dpi. More only costs time and memory.
_TIME_TO_FINISH = 0.1  # The share of the time limit that is kept for the rest of the file.
_REMEMBERED = 32

_read_lately: dict[tuple[tuple[int, int], bytes], list[Block]] = {}


def read(data: bytes, draft: Draft) -> None:
    try:
        picture = open_picture(data)
    except Image.DecompressionBombError:
        raise ExtractionError("too_large", "The picture has too many pixels.") from None
    pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    for index in range(pages):
        if pages > 1:
            draft.place(f"page {index + 1}")
        read_scan(partial(_page, picture, index), draft)


def read_scan(render: Callable[[], Image.Image], draft: Draft, kind: str = "scan") -> None:
    """Add the text of one scan or picture, or a remark in its place."""
    blocks = scanned_blocks(render, draft)
    if blocks is None:
        draft.ocr_pending = True
        draft.remark(f"{kind} not read: needs OCR")
    elif blocks:
        draft.used_ocr = True
        draft.remark(OCR_REMARK)
        for block in blocks:
            write_block(block, draft)
    else:
        draft.remark("picture: OCR found no text")


def scanned_blocks(render: Callable[[], Image.Image], draft: Draft) -> list[Block] | None:
    """None if OCR is not allowed now, is not installed, or has no time left."""
    deadline = draft.deadline - _TIME_TO_FINISH * draft.limits.ocr_seconds
    if draft.ocr_allowed and time.monotonic() < deadline and ocr_available():
        with contextlib.suppress(subprocess.TimeoutExpired):  # The pages read so far are still worth returning.
            return _read_once(render().convert("L"), deadline)
    return None


def _read_once(picture: Image.Image, deadline: float) -> list[Block]:
    """A letterhead is on every page, and in every letter."""
    key = picture.size, hashlib.sha256(picture.tobytes()).digest()
    blocks = _read_lately.pop(key) if key in _read_lately else read_page(picture, deadline)
    _read_lately[key] = blocks
    if len(_read_lately) > _REMEMBERED:
        del _read_lately[next(iter(_read_lately))]
    return blocks


def _page(picture: Image.Image, index: int) -> Image.Image:
    picture.seek(index)
    scale = min(1.0, (MAX_PIXELS / (picture.width * picture.height)) ** 0.5)
    picture.draft("L", (int(picture.width * scale), int(picture.height * scale)))
    page = _grey(ImageOps.exif_transpose(picture))
    if page.width * page.height > MAX_PIXELS:
        page = ImageOps.scale(page, (MAX_PIXELS / (page.width * page.height)) ** 0.5)
    return page


def _grey(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith("I;16"):
        return picture.convert("I").point(lambda level: level / 256).convert("L")
    if not picture.has_transparency_data:
        return picture.convert("L")
    # Transparent pixels are usually stored as black, like the letters.
    grey, alpha = picture.convert("RGBA").convert("LA").split()
    return Image.composite(grey, Image.new("L", picture.size, 255), alpha)
