"""A new Word document, from the little Markdown that models write unasked."""

import io
import re
from datetime import UTC, datetime
from itertools import groupby

import docx
from docx.document import Document
from docx.text.paragraph import Paragraph

from ai_workspace.api.office import EditDocument
from workspace_files.office.package import checked_text

_RULE = re.compile(r":?-{3,}:?")


def create_docx(request: EditDocument, _: bytes) -> bytes:
    document = docx.Document()
    about = document.core_properties
    about.author = about.comments = ""
    about.created = about.modified = datetime.now(UTC)
    lines = checked_text(request.content or "", "content").split("\n")
    for is_table, group in groupby(lines, lambda line: bool(re.fullmatch(r"\s*\|.*\|\s*", line))):
        if is_table:
            _add_table(document, list(group))
        else:
            for line in filter(str.strip, group):
                _add_line(document, line)
    document.save(saved := io.BytesIO())
    return saved.getvalue()


def _add_line(document: Document, line: str) -> None:
    """A numbered line keeps its number as typed, since Word would count on from an earlier list."""
    if heading := re.fullmatch(r"(#{1,6}) +(.*)", line):
        _fill(document.add_heading(level=len(heading[1])), heading[2])
    elif bullet := re.fullmatch(r"( *)[-*] +(.*)", line):
        _fill(document.add_paragraph(style="List Bullet 2" if bullet[1] else "List Bullet"), bullet[2])
    else:
        _fill(document.add_paragraph(), line)


def _add_table(document: Document, lines: list[str]) -> None:
    rows = [[cell.strip().replace(r"\|", "|") for cell in re.split(r"(?<!\\)\|", line.strip()[1:-1])] for line in lines]
    has_header = len(rows) > 1 and all(map(_RULE.fullmatch, rows[1]))
    if has_header:
        del rows[1]
    table = document.add_table(0, max(map(len, rows)), "Table Grid")
    for number, texts in enumerate(rows):
        for cell, text in zip(table.add_row().cells, texts, strict=False):
            _fill(cell.paragraphs[0], text, bold=has_header and not number)


def _fill(paragraph: Paragraph, text: str, *, bold: bool = False) -> None:
    for position, piece in enumerate(re.split(r"\*\*([^*\s](?:[^*]*[^*\s])?)\*\*", text)):
        if piece:
            paragraph.add_run(piece).bold = bold or bool(position % 2) or None
