"""Finds the paragraphs and tables in a stretch of extracted text. Every word of it ends up in a block."""

import re
from collections.abc import Iterator
from itertools import groupby

from ai_workspace.api.library import Block, Line, Section
from ai_workspace.common.formats import claimed_format
from workspace_search.extraction.draft import END_OF
from workspace_search.reading.document import Document

# A bar in these is the file's own.
_WITHOUT_TABLES = ("code", "json", "notebook", "text", None)
_PARAGRAPH = re.compile(r"[^\n]+(?:\n[^\n]+)*")
_LINE = re.compile(r"[^\n]+")
_READ_BY_OCR = re.compile(r"\[read by OCR: [^\]\n]*\]")
_REMARK = re.compile(r"\[[^\[\]\n]*\]")
# A row's text is stripped, so the separator of an empty first cell has lost a space.
_SEPARATOR = re.compile(r"(?:(?<= )|^)\|(?= )")
_EMPTY_CELLS = re.compile(r"^(?:\| +)+")
_MARKDOWN_SEPARATOR = re.compile(r"(?<!\\)\|")
_MARKDOWN_RULE = re.compile(r"(?=.*\|)(?=.*-)[ |:-]+")
_MARKDOWN_HEADING = re.compile(r"#{1,6} +\S")
_MARKDOWN_FENCE = re.compile(r"(?m)^ {0,3}(?:```|~~~)")


def blocks_of(document: Document, section: Section, start: int, end: int) -> list[Block]:
    kind, blocks = claimed_format(document.file.filename), list[Block]()
    for found in _PARAGRAPH.finditer(document.text, start, end):
        is_mark = found[0] == f"[{section.location}]" or found[0].startswith(f"[{END_OF}")
        if found[0].isspace() or (is_mark and found.start() == section.offset):
            continue
        lines = [_line(each) for each in _LINE.finditer(document.text, *found.span())]
        if _READ_BY_OCR.fullmatch(found[0]) and document.content and document.content.ocr:
            blocks.append(Block(kind="ocr", lines=lines))
        elif kind == "markdown":
            blocks += _of_markdown(document.text, lines)
        elif kind in _WITHOUT_TABLES:
            blocks.append(Block(kind="text", lines=lines))
        else:
            blocks += _of_extracted(document, lines)
    return blocks


def _line(found: re.Match[str]) -> Line:
    return Line(offset=found.start(), end=found.end(), cells=[found[0]])


def _of_extracted(document: Document, lines: list[Line]) -> Iterator[Block]:
    """One sheet can hold several tables, each under its title and header."""
    start, end = lines[0].offset, lines[-1].end
    spans = [span for span in document.tables if span.start <= end and span.end > start]
    for span in spans:
        header_start = span.start - len(span.header) - 1
        yield from _without_header([line for line in lines if line.offset < header_start])
        head = [_line(each) for each in _LINE.finditer(document.text, header_start, span.start)]
        if document.text[header_start : span.start].strip() != span.header:
            # The header was too long to keep whole.
            yield from _without_header([line for line in lines if header_start <= line.offset < span.end])
        else:
            yield _table(head, [line for line in lines if span.start <= line.offset < span.end])
        lines = [line for line in lines if line.offset >= span.end]
    yield from _without_header(lines)


def _without_header(lines: list[Line]) -> Iterator[Block]:
    if sum(bool(_SEPARATOR.search(line.cells[0])) for line in lines) > 1:
        yield _table([], lines)
    elif lines:
        # A title above a table may stand in any column.
        lines = [line.model_copy(update={"cells": [_EMPTY_CELLS.sub("", line.cells[0])]}) for line in lines]
        yield Block(kind="remark" if all(_REMARK.fullmatch(line.cells[0]) for line in lines) else "text", lines=lines)


def _table(head: list[Line], rows: list[Line]) -> Block:
    head, cut = [_cut(line, _SEPARATOR) for line in head], [_cut(line, _SEPARATOR) for line in rows]
    width = max((len(line.cells) for line in head), default=0)
    if head and 2 * sum(len(line.cells) > width for line in cut) <= len(rows):
        # One of its cells may hold a bar, which would put each later value under the wrong heading.
        cut = [whole if len(line.cells) > width else line for whole, line in zip(rows, cut, strict=True)]
    return Block(kind="table", head=head, lines=cut)


def _cut(line: Line, separator: re.Pattern[str]) -> Line:
    return Line(offset=line.offset, end=line.end, cells=[cell.strip() for cell in separator.split(line.cells[0])])


def _of_markdown(text: str, lines: list[Line]) -> Iterator[Block]:
    """Its headings and tables. All else is shown as it was written."""
    first = lines[0].offset
    is_code = len(_MARKDOWN_FENCE.findall(text, 0, first)) % 2
    if is_code or _MARKDOWN_FENCE.search(text, first, lines[-1].end):
        yield Block(kind="text", lines=lines)
        return
    for kind, group in groupby(lines, _markdown_kind):
        run = list(group)
        if kind == "heading":
            for line in run:
                line.cells = [line.cells[0].lstrip("# ")]
                yield Block(kind="heading", lines=[line])
        elif kind == "table" and len(run) > 1 and _MARKDOWN_RULE.fullmatch(run[1].cells[0]):
            yield Block(kind="table", head=[_markdown_row(run[0])], lines=[_markdown_row(line) for line in run[2:]])
        elif kind == "table" and all(line.cells[0].startswith("|") for line in run):
            yield Block(kind="table", lines=[_markdown_row(line) for line in run])
        else:
            yield Block(kind="text", lines=run)


def _markdown_kind(line: Line) -> str:
    return "heading" if _MARKDOWN_HEADING.match(line.cells[0]) else "table" if "|" in line.cells[0] else "text"


def _markdown_row(line: Line) -> Line:
    line.cells = [line.cells[0].strip().removeprefix("|").removesuffix("|")]
    return _cut(line, _MARKDOWN_SEPARATOR)
