"""CSV and TSV, as the same rows whatever the separator. No value is ever read as a number or a date."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from ..draft import Draft, clean
from .grid import Grid
from .text import text_of

_SEPARATORS = "\t;|,"  # A tie goes to the first: commas are common inside the values of the others.
_SAMPLE_ROWS = 200
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE | re.ASCII)
_KEEP_AS_TEXT = re.compile(r'="([^"]*)"')  # How exports stop Excel from dropping a leading zero.
_GROUPED_NUMBER = re.compile(r"(?<![\d,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,])")


def read(data: bytes, draft: Draft) -> None:
    csv.field_size_limit(2**31 - 1)
    text = clean(text_of(data, draft).rstrip("\x1a"))
    if hint := _EXCEL_HINT.match(text):
        text, separator = text[hint.end() :], hint[1]
    else:
        separator = _separator(text[:200_000])
    grid = Grid(draft)
    for row in _rows(text, separator):
        grid.add_row(enumerate(map(_value, row)))
    grid.write()


def _value(field: str) -> str:
    return wrapped[1] if field.startswith('="') and (wrapped := _KEEP_AS_TEXT.fullmatch(field)) else field


def _separator(sample: str) -> str:
    """The one that splits the most rows to the same width, so that title and total rows do not decide."""

    def agreement(separator: str) -> int:
        rows = [row for row in islice(_rows(sample, separator), _SAMPLE_ROWS) if row]
        return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    # One column of amounts: its only commas are inside numbers.
    if scores[best] == 0 or (best == "," and "," not in _GROUPED_NUMBER.sub("", sample) and _has_one_heading(sample)):
        return "\0"
    return best


def _has_one_heading(sample: str) -> bool:
    return "," not in sample.lstrip().partition("\n")[0]


def _rows(text: str, separator: str) -> Iterator[list[str]]:
    """A row with an unmatched quote is read by itself, so that it cannot swallow the rows after it."""
    if '"' in text and separator != "\0":
        text = re.sub(f'" +(?={re.escape(separator)}|$)', '"', text, flags=re.MULTILINE)
    quoted_tabs = separator == "\t" and '"' in text
    lines = io.StringIO(text)
    while True:
        start = lines.tell()
        try:
            for row in csv.reader(iter(lines.readline, ""), delimiter=separator, skipinitialspace=True, strict=True):
                # Most tab-separated files quote nothing: two stray quotes are likelier than a value with both of these.
                if quoted_tabs and any("\n" in field and "\t" in field for field in row):
                    raise csv.Error
                start = lines.tell()
                yield row
        except csv.Error:
            lines.seek(start)
            yield _loose_row(lines.readline().rstrip("\n"), separator)
        else:
            return


def _loose_row(line: str, separator: str) -> list[str]:
    """Quotes that do not enclose a whole value are part of it. An open one takes the commas after it, but no tab."""
    gap, opening = re.escape(separator), '"[^"]*"' if separator == "\t" else '"[^"]*"?'
    fields = re.findall(f'{gap} *(?:"((?:[^"]|"")*)"(?={gap}|$)|((?:{opening})?[^{gap}]*))', separator + line)
    return [quoted.replace('""', '"') or plain for quoted, plain in fields]
