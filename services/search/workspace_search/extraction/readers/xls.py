"""Excel 97-2003 workbooks, with every value as its cell displays it."""

import io
import struct
from collections.abc import Iterator
from typing import Any

import olefile
import xlrd

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..marks import raised
from ..model import damaged, password_protected
from .grid import Grid
from .number_format import BUILT_IN, format_number

_BEGIN, _END, _SHEET, _TEXT_OBJECT, _CONTINUE = 0x809, 0x0A, 0x85, 0x1B6, 0x3C
_FIRST_CUSTOM_FORMAT = 164
_SUPERSCRIPT = 1


def read(data: bytes, draft: Draft) -> None:
    _refuse_endless_stream(data)
    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
        )
    except xlrd.XLRDError as error:
        raise password_protected() if "encrypted" in str(error) else error from None
    formats = {index: _format_code(book, style.format_key) for index, style in enumerate(book.xf_list)}
    superscript = {index for index, font in enumerate(book.font_list) if font.escapement == _SUPERSCRIPT}
    notes = _text_objects(data) if book.biff_version >= 80 else []
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        draft.place(f"sheet {sheet.name}")
        if sheet.visibility:
            draft.remark("hidden sheet")
        grid = Grid(draft)
        runs = sheet.rich_text_runlist_map if superscript else {}
        for number, row in enumerate(sheet.get_rows()):
            cells = [_shown(cell, formats.get(cell.xf_index, ""), book) for cell in row]
            if runs:
                cells = [_with_raised(text, runs.get((number, at), []), superscript) for at, text in enumerate(cells)]
            grid.add_row(enumerate(cells))
        grid.write()
        comments = {note.text: xlrd.cellname(*cell) for cell, note in sheet.cell_note_map.items()}
        for cell, note in sheet.cell_note_map.items():
            draft.add(f"[comment {xlrd.cellname(*cell)}] {note.text}")
        for text in notes[index] if index < len(notes) else ():
            if text not in comments:
                draft.add(text)
        book.unload_sheet(index)


def _refuse_endless_stream(data: bytes) -> None:
    """xlrd follows the sectors of a small workbook without noticing a circle, until memory runs out."""
    if not data.startswith(olefile.MAGIC):
        return
    container = xlrd.compdoc.CompDoc(data, logfile=io.StringIO())
    for entry in container.dirlist:
        if entry.name.lower() in ("workbook", "book") and entry.tot_size < container.min_size_std_stream:
            sector, seen = entry.first_SID, set()
            while 0 <= sector < len(container.SSAT):
                if sector in seen:
                    raise damaged("its sectors form a circle")
                seen.add(sector)
                sector = container.SSAT[sector]


def _format_code(book: Any, key: int) -> str:
    # xlrd fills in American forms of the formats that follow the locale, and nothing for the Korean ones.
    stored = getattr(book.format_map.get(key), "format_str", None)
    if key < _FIRST_CUSTOM_FORMAT and stored in (None, xlrd.formatting.std_format_strings.get(key)):
        return BUILT_IN.get(key, "")
    return stored or ""


def _shown(cell: Any, code: str, book: Any) -> str:
    if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
        return format_number(cell.value, code, from_1904=bool(book.datemode))
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return "TRUE" if cell.value else "FALSE"
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return str(xlrd.error_text_from_code.get(cell.value, "#N/A"))
    if book.encoding == "iso-8859-1" and not cell.value.isascii():  # An old file that names no code page.
        return decode(cell.value.encode("latin-1"))
    return str(cell.value)


def _with_raised(text: str, runs: list[tuple[int, int]], superscript: set[int]) -> str:
    """Each run is its offset and its font."""
    for start, font in reversed(runs):
        if font in superscript:
            text = text[:start] + raised(text[start:])
    return text


def _text_objects(data: bytes) -> list[list[str]]:
    """Each worksheet's text boxes and comments. xlrd gives only the comments."""
    if not data.startswith(olefile.MAGIC):
        return []
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    starts = [
        int.from_bytes(body[:4], "little") for kind, body in _records(stream, 0) if kind == _SHEET and not body[5]
    ]
    return [list(_texts(_records(stream, start))) for start in starts]


def _records(stream: bytes, offset: int) -> Iterator[tuple[int, bytes]]:
    """The records of the part that begins at `offset`, with those of the charts inside it."""
    depth = 0
    while offset + 4 <= len(stream):
        kind, size = struct.unpack_from("<HH", stream, offset)
        yield kind, stream[offset + 4 : offset + 4 + size]
        offset += 4 + size
        depth += (kind == _BEGIN) - (kind == _END)
        if depth <= 0:
            return


def _texts(records: Iterator[tuple[int, bytes]]) -> Iterator[str]:
    text, remaining = "", 0
    for kind, body in records:
        if kind == _TEXT_OBJECT:
            text, remaining = "", int.from_bytes(body[10:12], "little")
        elif kind == _CONTINUE and remaining > 0 and body:
            wide = body[0] & 1
            text += body[1:].decode("utf-16-le" if wide else "latin-1", "replace")
            remaining -= (len(body) - 1) >> wide
            if remaining <= 0:
                yield text
