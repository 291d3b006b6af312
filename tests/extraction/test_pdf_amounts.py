"""Tables and receipts with known values: each amount comes back with its own label, in its own column."""

import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from html import escape

import pytest
from playwright.sync_api import sync_playwright

from tests.extraction import drawing

ENGLISH = [
    "Rent",
    "Paper",
    "Courier fee",
    "Toner",
    "Window cleaning",
    "Tax",
    "Repairs",
    "Legal advice",
    "Fuel",
    "Bonus",
]
KOREAN = ["임차료", "소모품비", "택배 요금", "부가세", "유지 보수", "급여", "회의비", "통신 요금", "보험료", "교육비"]
HEADINGS = {False: ["Item", "Paid", "Received", "Fee", "Balance"], True: ["적요", "출금", "입금", "수수료", "잔액"]}
LONG_LABELS = ["Annual maintenance of the lifts in the north wing", "Replacement of the water pump and its two valves"]


def amount(rng):
    number = rng.randrange(1, 10 ** rng.randint(1, 7))
    return rng.choice([f"{number:,}", f"{number:,}", f"{number / 100:,.2f}", f"-{number:,}", f"({number:,})"])


def made_up(rng, *, korean):
    """A receipt of labels and amounts, or a table with headings and empty cells."""
    labels = rng.sample(KOREAN if korean else ENGLISH, rng.randint(4, 10))
    if rng.random() < 0.3:
        free = rng.randrange(1, len(labels) - 1)
        return [[label, "" if index == free else amount(rng)] for index, label in enumerate(labels)]
    headings = HEADINGS[korean][: rng.randint(3, 5)]
    rows = [[label, *(amount(rng) if rng.random() < 0.65 else "" for _ in headings[1:])] for label in labels]
    for row in rows:
        row[rng.randrange(1, len(row))] = amount(rng)
    return [headings, *rows]


def assert_read(text, tables):
    for number, rows in enumerate(tables, 1):
        page = text.partition(f"[page {number}]")[2].partition("[page ")[0]
        expected = "\n".join(" | ".join(row).rstrip(" |") for row in rows)
        assert f"\n{expected}\n" in f"{page}\n", f"Page {number} should have\n{expected}\nbut has{page}"


def drawn(rng, rows, *, korean):
    size = rng.choice([7, 9, 10])
    step, top = size * rng.uniform(1.3, 2.4), 120
    borders = [40 + size * width for width in (0, 11, 20, 29, 38, 47)][: len(rows[0]) + 1]
    headings_right, amounts_right = rng.random() < 0.6, rng.random() < 0.8
    cells = {}
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            is_heading = y == 0 and len(row) > 2
            right = x > 0 and amounts_right and (headings_right or not is_heading)
            font = "K" if korean and (x == 0 or is_heading) else "C"
            at = borders[x + 1] - 3 if right else borders[x] + 3
            cells[y, x] = drawing.text(at, top + (y + 0.5) * step + size / 3, cell, size, font=font, right=right)
    order = rng.choice([lambda at: at, lambda at: at[::-1], lambda at: rng.random()])
    across, down = rng.random() < 0.5, rng.random() < 0.5
    levels = range(len(rows) + 1) if across else (0, 1, len(rows)) if down else ()
    return [
        drawing.text(40, 70, "Statement of the account for the month of March, as agreed", font="H"),
        *(drawing.rule(borders[0], top + y * step, borders[-1], top + y * step) for y in levels),
        *(drawing.rule(x, top, x, top + len(rows) * step) for x in borders if down),
        *(cells[at] for at in sorted(cells, key=order)),
    ]


def test_drawn_tables_and_receipts(text_of):
    rng = random.Random(int(os.environ.get("SEED", 1)))
    languages = [rng.random() < 0.5 for _ in range(150)]
    tables = [made_up(rng, korean=korean) for korean in languages]
    pages = [drawn(rng, rows, korean=korean) for rows, korean in zip(tables, languages, strict=True)]
    assert_read(text_of(drawing.pdf(*pages), "a.pdf"), tables)


def marked_up(rng, rows):
    font = f"font: {rng.choice([11, 13, 16])}px {rng.choice(['sans-serif', 'serif', 'monospace', 'NanumGothic'])}"
    if len(rows[0]) == 2 and rng.random() < 0.7:
        line = rng.choice(
            [
                '<div><span style="float: right">{1}</span>{0}</div>',
                '<div style="display: flex; justify-content: space-between"><b>{0}</b><span>{1}</span></div>',
                '<div style="position: relative">{0}<span style="position: absolute; right: 0">{1}</span></div>',
            ]
        )
        body = f'<div style="width: 320px">{"".join(line.format(*row) for row in rows)}</div>'
    else:
        border = rng.choice(["", "border: 1px solid", "border-bottom: 1px solid #ccc", "border-left: 1px solid"])
        cell = f"{border}; padding: 5px 10px; vertical-align: {rng.choice(['top', 'middle', 'bottom'])}"
        if len(rows[0]) > 2 and rows[1][0].isascii():
            rows[2][0] = rng.choice(LONG_LABELS)
        shade = rng.choice(["", "background: #eee"])
        lines = [
            f'<tr style="{shade if y % 2 else ""}"><td style="{cell}; width: 13em">{escape(row[0])}</td>'
            + "".join(f'<td style="{cell}; text-align: right; white-space: nowrap">{each}</td>' for each in row[1:])
            for y, row in enumerate(rows)
        ]
        collapse = rng.choice(["collapse", "separate"])
        body = f'<table style="font: inherit; border-collapse: {collapse}">{"".join(lines)}</table>'
    return (
        f'<section style="{font}; break-after: page"><h2>Receipt</h2><p>Thank you for your order.</p>{body}</section>'
    )


@pytest.fixture(scope="module")
def printed():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Install chromium to read what a browser prints.")

    def run(markup):
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=chromium).new_page()
            page.set_content(markup)
            return page.pdf(print_background=True, landscape=True)

    # In a thread of its own, since another test's Playwright may be running in this one.
    with ThreadPoolExecutor(1) as thread:
        yield lambda markup: thread.submit(run, markup).result()


def test_tables_and_receipts_printed_by_a_browser(text_of, printed):
    rng = random.Random(int(os.environ.get("SEED", 1)))
    tables = [made_up(rng, korean=rng.random() < 0.4) for _ in range(60)]
    styled = "<p>Was <s>120</s> 150 a month<sup>2</sup>, or $49<sup>95</sup>. <span style='color: white'>Pay 7</span>"
    text = text_of(printed("".join(marked_up(rng, rows) for rows in tables) + styled), "a.pdf")
    assert_read(text, tables)
    assert text.endswith("Was ~~120~~ 150 a month^2, or $49^95.\n\n[hidden: Pay 7]")
