"""Tables and receipts with known values: every amount comes back with its own label, under its own column."""

import io
import random
from typing import NamedTuple

import docx
import pytest

from tests.extraction import builders
from tests.extraction.test_spreadsheets import workbook

LABELS = ["교육", "유지 보수", "Hosting 2", "운송비 (1차)", "Tax", "합계"]
HEADINGS = ["출금", "입금", "Unit price", "잔액"]


class Amount(NamedTuple):
    value: int
    former: str  # Struck out before it.
    note: str  # A footnote's mark after it.

    def runs(self):
        return [run for run in ((self.former, "struck"), (f"{self.value:,}", ""), (self.note, "raised")) if run[0]]

    def __str__(self):
        return (self.former and f"~~{self.former}~~") + f"{self.value:,}" + (self.note and f"^{self.note}")


def generated(chance, columns):
    """Rows of a label and amounts. A label of None is merged with the one above."""

    def amount():
        former, note = (str(chance.randrange(1, top)) if chance.random() < 0.2 else "" for top in (9999, 9))
        return Amount(chance.randrange(-(10**4), 10**8), former, note)

    rows = [["항목", *HEADINGS[:columns]]]
    for number in range(chance.randrange(2, 9)):
        amounts = [amount() for _ in range(columns)]
        for column in chance.sample(range(columns), chance.randrange(columns)):
            amounts[column] = ""
        is_merged = columns > 1 and number and rows[-1][0] and chance.random() < 0.3
        rows.append([None if is_merged else chance.choice(LABELS), *amounts])
    return rows


def cells(rows):
    """Each row's cells as (row, column, height, runs), without those that a merge covers."""
    for top, row in enumerate(rows):
        tall = top + 1 < len(rows) and rows[top + 1][0] is None
        yield [
            (top, left, 1 + (tall and not left), cell.runs() if isinstance(cell, Amount) else [(cell, "")])
            for left, cell in enumerate(row)
            if cell is not None
        ]


def as_docx(rows):
    document = docx.Document()
    document.styles.add_style("struck", 2).font.strike = True
    document.styles.add_style("raised", 2).font.superscript = True
    table = document.add_table(len(rows), len(rows[0]))
    for top, left, height, runs in (cell for row in cells(rows) for cell in row):
        cell = table.cell(top, left).merge(table.cell(top + 1, left)) if height > 1 else table.cell(top, left)
        for text, look in runs:
            cell.paragraphs[0].add_run(text, look or None)
    document.save(file := io.BytesIO())
    return file.getvalue()


def as_xlsx(rows):
    def fill(book, sheet):
        settings = {"struck": {"font_strikeout": 1}, "raised": {"font_script": 1}, "": {"num_format": "#,##0"}}
        looks = {name: book.add_format(each) for name, each in settings.items()}
        for top, left, height, runs in (cell for row in cells(rows) for cell in row):
            if height > 1:
                sheet.merge_range(top, left, top + 1, left, runs[0][0], looks[""])
            elif len(runs) > 1:
                sheet.write_rich_string(top, left, *(each for text, look in runs for each in (looks[look], text)))
            else:
                sheet.write(top, left, getattr(rows[top][left], "value", runs[0][0]), looks[""])

    return workbook(fill)


def as_hwpx(rows):
    def cell(top, left, height, runs):
        text = "".join(f'<run charPrIDRef="{look}"><t>{text}</t></run>' for text, look in runs)
        return f'<tc><subList><p>{text}</p></subList><cellAddr colAddr="{left}"/><cellSpan rowSpan="{height}"/></tc>'

    table = "".join(f"<tr>{''.join(cell(*each) for each in row)}</tr>" for row in cells(rows))
    looks = '<charPr id="struck"><strikeout shape="SOLID"/></charPr><charPr id="raised"><supscript/></charPr>'
    parts = builders.parts_of(builders.hwpx(f"<p><run><tbl>{table}</tbl></run></p>"))
    return builders.archive(parts | {"Contents/header.xml": f"<head>{looks}</head>"})


def as_html(rows):
    """A receipt, which has one column of amounts, is laid out with boxes."""
    table, row_tag, cell_tag = ("section", "div", "span") if len(rows[0]) == 2 else ("table", "tr", "td")

    def cell(top, left, height, runs):
        text = "".join(f'<i class="{look}">{text}</i>' for text, look in runs)
        return f'<{cell_tag} rowspan="{height}">{text}</{cell_tag}>'

    body = "".join(f"<{row_tag}>{''.join(cell(*each) for each in row)}</{row_tag}>" for row in cells(rows))
    sheet = ".struck{text-decoration:line-through} .raised{vertical-align:super} section>div{display:flex}"
    return f"<style>{sheet}</style><{table}>{body}</{table}>"


@pytest.mark.parametrize("write", [as_docx, as_xlsx, as_hwpx, as_html])
def test_every_amount_keeps_its_label_and_column(text_of, write):
    for seed in range(12):
        rows = generated(random.Random(seed), columns=1 + seed % 4)
        lines = text_of(write(rows), f"a.{write.__name__[3:]}").rpartition("]\n\n")[2].split("\n")
        label, expected = "", []
        for row in rows:
            label = row[0] or label
            expected.append(" | ".join(map(str, [label, *row[1:]])).rstrip(" |"))
        assert lines == expected, seed
