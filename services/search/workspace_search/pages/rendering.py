"""Draws a page as a JPEG of bounded size. Runs in a child process."""

import io
from contextlib import closing
from typing import Any

import pypdfium2 as pdfium
from PIL import Image, ImageDraw, ImageOps

from workspace_search.extraction import Limits
from workspace_search.extraction.detection import detect_format
from workspace_search.extraction.model import damaged
from workspace_search.extraction.picture_files import open_picture
from workspace_search.pages.covering import boxes_to_cover

_MOST_BYTES = 700_000
_QUALITIES = (88, 70, 50, 25)
_MARGIN = 2


def render(
    data: bytes, filename: str, _limits: Limits, *, page: int, allowed: str | None, side: int
) -> tuple[dict[str, Any], bytes]:
    """`allowed` is the masked text of a page that has something to hide. There is no image if that cannot be done."""
    kind = detect_format(data, filename)
    if kind not in ("pdf", "image"):
        raise damaged("it is no PDF and no picture")
    pages, image, covered = (_pdf_page if kind == "pdf" else _picture)(data, page, allowed, side)
    if image is None:
        return {"pages": pages}, b""
    return {"pages": pages, "width": image.width, "height": image.height, "covered": covered}, _as_jpeg(image)


def _pdf_page(data: bytes, number: int, allowed: str | None, side: int) -> tuple[int, Image.Image | None, bool]:
    with closing(pdfium.PdfDocument(data)) as document:
        document.init_forms()
        if number > len(document):
            return len(document), None, False
        page = document[number - 1]
        boxes = [] if allowed is None else boxes_to_cover(page, allowed)
        if boxes is None:
            return len(document), None, False
        bitmap = page.render(scale=(side - 0.5) / max(page.get_size()))
        image, position = bitmap.to_pil().convert("RGB"), bitmap.get_posconv(page)
        for left, bottom, right, top in boxes:
            xs, ys = zip(position.to_bitmap(left, bottom), position.to_bitmap(right, top), strict=True)
            corners = (min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) + _MARGIN, max(ys) + _MARGIN)
            ImageDraw.Draw(image).rectangle(corners, fill="black")
        return len(document), image, bool(boxes)


def _picture(data: bytes, number: int, allowed: str | None, side: int) -> tuple[int, Image.Image | None, bool]:
    picture = open_picture(data)
    pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    if number > pages or allowed is not None:
        return pages, None, False
    picture.seek(number - 1)
    picture.draft("RGB", (side, side))
    upright = ImageOps.exif_transpose(picture)
    if upright.mode.startswith("I;16"):
        upright = upright.convert("I").point(lambda level: level / 256).convert("L")
    upright = upright.convert("RGBA")
    upright.thumbnail((side, side))
    # A new image has none of the file's metadata, such as where a photograph was taken.
    image = Image.new("RGB", upright.size, "white")
    image.paste(upright, mask=upright)
    return pages, image, False


def _as_jpeg(image: Image.Image) -> bytes:
    for quality in _QUALITIES:
        file = io.BytesIO()
        image.save(file, "JPEG", quality=quality)
        if file.tell() <= _MOST_BYTES:
            break
    return file.getvalue()
