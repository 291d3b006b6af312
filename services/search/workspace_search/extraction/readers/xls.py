"""Excel 97-2003 workbooks, with every value as its cell displays it."""

import io
from collections.abc import Container
from itertools import pairwise
from typing import Any

import olefile
import xlrd

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..elements import Merge, prose
from ..marks import blended, joined, lowered, raised, struck, uncalculated
from ..model import damaged, password_protected
from . import read_picture
from .embedded import read_storages
from .grid import Grid
from .number_format import BUILT_IN, format_number
from .xls_colours import blending_fonts
from .xls_records import SheetRecords, pictures_of, sheets_of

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
    stream = _stream(data) if book.biff_version >= 80 else b""
    records = sheets_of(stream)
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        draft.place(f"sheet {sheet.name}", hidden=bool(sheet.visibility))
        extras = records[index] if index < len(records) else SheetRecords(b"", 0)
        _write_cells(sheet, extras, draft)
        for cell, note in sheet.cell_note_map.items():
            draft.add(f"[comment {xlrd.cellname(*cell)}] {note.text}")
        comments = {note.text for note in sheet.cell_note_map.values()}
        draft.extend(prose(text) for text in extras.texts if text not in comments)
        if extras.has_controls:
            draft.unread("the state of form controls")
        if extras.has_pictures:
            draft.remark("this sheet has pictures or objects: those that can be read follow the last sheet")
        book.unload_sheet(index)
    for number, picture in enumerate(pictures_of(stream), 1):
        draft.place(f"picture {number}")
        read_picture(picture, draft)
    if data.startswith(olefile.MAGIC):
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            read_storages(container, r"MBD\w+", draft)


def _write_cells(sheet: Any, extras: SheetRecords, draft: Draft) -> None:
    book, grid, without_result = sheet.book, Grid(draft, sheet.name), extras.formulas
    formats = {index: _format_code(book, style.format_key) for index, style in enumerate(book.xf_list)}
    marked_fonts = {index: font for index, font in enumerate(book.font_list) if font.escapement or font.struck_out}
    unseen_fonts, grid.painted = blending_fonts(book, formats), extras.painted
    grid.merged = [Merge(top + 1, left, bottom, right - 1) for top, bottom, left, right in sheet.merged_cells]
    grid.hidden_columns = [
        range(at, at + 1) for at, column in sheet.colinfo_map.items() if column.hidden or not column.width
    ]
    for number, row in enumerate(sheet.get_rows()):
        cells, blending = {}, {}
        for column, cell in enumerate(row):
            text = _shown(cell, formats.get(cell.xf_index, ""), book)
            if (marked_fonts or unseen_fonts) and text and cell.xf_index in formats:
                runs = [
                    (0, book.xf_list[cell.xf_index].font_index),
                    *sheet.rich_text_runlist_map.get((number, column), []),
                ]
                unseen = unseen_fonts.get(cell.xf_index, ())
                if any(font in unseen for _, font in runs) and (number, column) not in without_result:
                    blending[column] = _marked(text, runs, marked_fonts, unseen)
                text = _marked(text, runs, marked_fonts)
            cells[column] = uncalculated() if (number, column) in without_result else text
        numbers = (column for column, cell in enumerate(row) if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE))
        stored = {column: repr(row[column].value) for column in numbers if (number, column) not in without_result}
        hidden = number in sheet.rowinfo_map and bool(sheet.rowinfo_map[number].hidden)
        grid.add_row(cells.items(), hidden=hidden, stored=stored, blending=blending)
    grid.write()


def _stream(data: bytes) -> bytes:
    if not data.startswith(olefile.MAGIC):
        return data
    with olefile.OleFileIO(io.BytesIO(data)) as container:
        return bytes(container.openstream("Workbook" if container.exists("Workbook") else "Book").read())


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


def _marked(text: str, runs: list[tuple[int, int]], fonts: dict[int, Any], unseen: Container[int] = ()) -> str:
    """Each run is its offset and its font."""
    pieces = []
    for (start, number), (end, _) in pairwise([*runs, (len(text), 0)]):
        piece, font = text[start:end], fonts.get(number)
        if font and start and font.escapement:
            piece = raised(piece) if font.escapement == _SUPERSCRIPT else lowered(piece)
        piece = struck(piece) if font and font.struck_out else piece
        pieces.append(blended(piece) if number in unseen else piece)
    return joined("".join(pieces))
