"""What was typed into a form or put onto a page. The page's own text has neither."""

import ctypes
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ... import marks
from ...draft import one_line
from ...layout import Box, Phrase
from .geometry import around_points
from .native import string

_UNSEEN = raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
_PATCHES = (raw.FPDF_ANNOT_SQUARE, raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_INK)
_CHOICES = (raw.FPDF_FORMFIELD_COMBOBOX, raw.FPDF_FORMFIELD_LISTBOX)
_TICKS = (raw.FPDF_FORMFIELD_CHECKBOX, raw.FPDF_FORMFIELD_RADIOBUTTON)
_PASSWORD = 1 << 13
_SHOWN = re.compile(r"\(((?:[ -'*-\[\]-~]|\\[()])*)\)\s*Tj")
_SIZE = 10  # Points.


class Entry(NamedTuple):
    """`name` stands before the text where the page has no label for it."""

    box: Box
    text: str
    name: str = ""


@dataclass
class Annotations:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    strikes: list[Box] = field(default_factory=list)
    patches: list[Box] = field(default_factory=list)
    stamps: list[Box] = field(default_factory=list)
    files: list[Any] = field(default_factory=list)


def annotations_of(page: Any) -> Annotations:
    found = Annotations()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET:
            _add_field(annotation, page.pdf.formenv, found)
        elif kind == raw.FPDF_ANNOT_FILEATTACHMENT and (file := raw.FPDFAnnot_GetFileAttachment(annotation)):
            found.files.append(pdfium.PdfAttachment(file, page.pdf))
        elif kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            _add_markup(annotation, kind, found)
        raw.FPDFPage_CloseAnnot(annotation)
    return found


def placed(entry: Entry, pieces: list[Phrase]) -> Phrase:
    """On the baseline of the label that stands beside it."""
    box = entry.box
    middle = (box.top + box.bottom) / 2 if box.height < 4 * _SIZE else box.top + _SIZE
    beside = [piece for piece in pieces if box.top - 2 < piece.middle[1] < box.bottom + 2]
    above = [piece for piece in pieces if piece.overlap(box.left, box.right) > 0 and piece.baseline < middle]
    text = f"[field {entry.name}] {entry.text}" if entry.name and not beside and not above else entry.text
    label = min(beside, key=lambda piece: abs(piece.middle[1] - middle), default=None)
    on_its_line = label and abs(label.middle[1] - middle) < 0.8 * label.size
    baseline, size = (label.baseline, label.size) if label and on_its_line else (middle + 0.3 * _SIZE, _SIZE)
    inset = min(0.45 * size, box.width / 4)  # Fields that touch are still cells of their own.
    return Phrase(text, box.left + inset, box.right - inset, baseline, size, label.order if label else 0, spaced=True)


def _add_markup(annotation: Any, kind: int, found: Annotations) -> None:
    text, box = one_line(string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents\0")), _box(annotation)
    if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        found.notes.append(marks.hidden(text))
        return
    if kind in _PATCHES:
        found.patches.append(box)
    if kind == raw.FPDF_ANNOT_STRIKEOUT:
        found.strikes += _quadrilaterals(annotation) or [box]
    if kind == raw.FPDF_ANNOT_STAMP and not text:
        found.stamps.append(box)
    if kind == raw.FPDF_ANNOT_FREETEXT and text:
        found.entries.append(Entry(box, f"[comment] {text}"))
    elif text:
        found.notes.append(f"[comment] {text}")


def _add_field(annotation: Any, form: Any, found: Annotations) -> None:
    if form:
        name = string(raw.FPDFAnnot_GetFormFieldAlternateName, form, annotation)
        name, value = name or string(raw.FPDFAnnot_GetFormFieldName, form, annotation), _value(annotation, form)
    else:
        name, value = (string(raw.FPDFAnnot_GetStringValue, annotation, key) for key in (b"T\0", b"V\0"))
    if not (value := one_line(value)):
        return
    if raw.FPDFAnnot_GetFlags(annotation) & _UNSEEN:
        found.notes.append(marks.hidden(f"{one_line(name)} {value}".strip()))
    else:
        found.entries.append(Entry(_box(annotation), value, one_line(name)))


def _value(annotation: Any, form: Any) -> str:
    """As the field shows it."""
    kind = raw.FPDFAnnot_GetFormFieldType(form, annotation)
    if kind in _TICKS:
        return "☑" if raw.FPDFAnnot_IsChecked(form, annotation) else "☐"
    if kind == raw.FPDF_FORMFIELD_TEXTFIELD and raw.FPDFAnnot_GetFormFieldFlags(form, annotation) & _PASSWORD:
        return ""
    value = string(raw.FPDFAnnot_GetFormFieldValue, form, annotation)
    if kind in _CHOICES:
        options = range(raw.FPDFAnnot_GetOptionCount(form, annotation))
        chosen = [index for index in options if raw.FPDFAnnot_IsOptionSelected(form, annotation, index)]
        return ", ".join(string(raw.FPDFAnnot_GetOptionLabel, form, annotation, index) for index in chosen) or value
    if string(raw.FPDFAnnot_GetFormAdditionalActionJavaScript, form, annotation, raw.FPDF_ANNOT_AACTION_FORMAT):
        # A script has turned 0.15 into 15%.
        drawn = string(raw.FPDFAnnot_GetAP, annotation, raw.FPDF_ANNOT_APPEARANCEMODE_NORMAL)
        return "".join(_SHOWN.findall(drawn)).replace("\\", "") or value
    return value


def _box(annotation: Any) -> Box:
    rectangle = raw.FS_RECTF()
    raw.FPDFAnnot_GetRect(annotation, ctypes.byref(rectangle))
    return around_points([(rectangle.left, -rectangle.top), (rectangle.right, -rectangle.bottom)])


def _quadrilaterals(annotation: Any) -> list[Box]:
    boxes, corners = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, ctypes.byref(corners))
        boxes.append(around_points((getattr(corners, f"x{n}"), -getattr(corners, f"y{n}")) for n in "1234"))
    return boxes
