"""PDF, by its text layer. Only pages that have none go to OCR."""

import ctypes
import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ..draft import Draft
from ..model import damaged, password_protected
from . import FEW_CHARACTERS

_OCR_DPI = 200
_OUTLINED_LETTERS = 50  # Print shops turn letters into drawings.
_UNMAPPED = re.compile(r"[\x00\x01\x03-\x08\x0e-\x1f\ue000-\uf8ff\ufffd]")
_HYPHEN = re.compile(r"(?<=[a-z])[\x02\ufffe](?:\r\n)?(?=[a-z])")


def read(data: bytes, draft: Draft) -> None:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise password_protected() from None
        raise damaged("it cannot be opened as a PDF") from None
    with closing(document):
        document.init_forms()
        draft.title = _string(partial(raw.FPDF_GetMetaText, document, b"Title\0"))
        unreadable = 0
        for index in range(len(document)):
            draft.place(f"page {index + 1}")
            try:
                with closing(document[index]) as page:
                    _read_page(page, draft)
            except pdfium.PdfiumError:
                unreadable += 1
                draft.remark("not read: the page is damaged")
    cut_short = b"%%EOF" not in data.rstrip(b"\0")[-8192:]  # pdfium opens what is left without complaint.
    if (unreadable or cut_short) and not (draft.has_text or draft.ocr_pending):
        raise damaged("its pages cannot be read")
    if cut_short:
        draft.remark("parts of this file may be missing: it is cut short")


def _read_page(page: Any, draft: Draft) -> None:
    with closing(page.get_textpage()) as layer:
        # pdfium marks a hyphen at the end of a line. Within a word it goes; in a code such as QT-A it stays.
        text = _HYPHEN.sub("", layer.get_text_range()).replace("\x02", "-").replace("\ufffe", "-")
    visible = len("".join(text.split()))
    garbled = len(_UNMAPPED.findall(text)) > 0.3 * visible
    if not garbled:
        draft.add(text)
    if garbled or (visible < FEW_CHARACTERS and _is_picture(page, has_text=visible > 0)):
        from .image import MAX_PIXELS, read_scan

        scale = min(_OCR_DPI / 72, (MAX_PIXELS / (page.get_width() * page.get_height())) ** 0.5)
        read_scan(lambda: page.render(scale=scale, grayscale=True).to_pil(), draft)
    draft.add("\n".join(_annotations(page)))


def _is_picture(page: Any, *, has_text: bool) -> bool:
    picture_area, strokes = 0.0, 0
    for item in page.get_objects():
        if item.type == raw.FPDF_PAGEOBJ_IMAGE:
            outermost = item
            while outermost.container:  # Only the outermost form is measured in the page's units.
                outermost = outermost.container
            left, bottom, right, top = outermost.get_bounds()
            picture_area += (right - left) * (top - bottom)
        elif item.type == raw.FPDF_PAGEOBJ_PATH:
            strokes += raw.FPDFPath_CountSegments(item)
    if has_text:
        return bool(picture_area > 0.4 * page.get_width() * page.get_height())
    return picture_area > 0 or strokes > 4 * _OUTLINED_LETTERS


def _annotations(page: Any) -> Iterator[str]:
    """What was typed into a form or onto the page. The text layer has neither."""
    form = page.pdf.formenv
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        name, value = "", ""
        if kind == raw.FPDF_ANNOT_WIDGET and form:
            name = _string(partial(raw.FPDFAnnot_GetFormFieldName, form, annotation))
            value = _string(partial(raw.FPDFAnnot_GetFormFieldValue, form, annotation))
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            key = b"V\0" if kind == raw.FPDF_ANNOT_WIDGET else b"Contents\0"
            value = _string(partial(raw.FPDFAnnot_GetStringValue, annotation, key))
        raw.FPDFPage_CloseAnnot(annotation)
        if value.strip() and value != "Off":
            yield f"[field {name}".rstrip() + f"] {value}" if kind == raw.FPDF_ANNOT_WIDGET else f"[comment] {value}"


def _string(getter: Callable[[Any, int], int]) -> str:
    """pdfium gives a string's size on the first call, and its UTF-16 on the second."""
    size = getter(None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(buffer, size)
    return bytes(buffer)[:-2].decode("utf-16-le", "replace")
