"""Sales sheets as people make them, each with the sums that it must give."""

import csv
import io
import random
from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

from xlsxwriter import Workbook

CLIENTS = ["대성상사", "청솔학원", "Total Energies", "세계기계", "Northwind, Inc."]
TITLES = [[], [["2026년 매출장"], []], [["Sales"], ["작성일", "2026-12-01"], [], ["", "", "", "(단위: 원)"]]]
SUBTOTALS = ["소계", "소 계", "{} 합계", "Subtotal", "{} Total", ""]
TOTALS = ["합계", "총 계", "Grand Total", "TOTAL", "합계(VAT 별도)", ""]


def sheet(seed):
    """A file's name and bytes, and the sum of its amounts for each client and month."""
    rng = random.Random(seed)
    kind = ["csv", "semicolons", "xlsx"][seed % 3]
    cents = kind == "semicolons" or rng.random() < 0.4
    rows, sums = list(rng.choice(TITLES)), defaultdict(Decimal)
    header_at, is_merged = len(rows), rng.random() < 0.5
    header = [["코드", "일자", "거래처", "수량", "금액"]]
    if is_merged:
        header = [["코드", "일자", "거래처", "판매", ""], ["", "", "", "수량", "금액"]]
    rows += header
    subtotal, total = rng.choice([None, *SUBTOTALS]), rng.choice([None, *TOTALS])
    for client in CLIENTS:
        amounts = [Decimal(rng.randint(-90_000, 9_000_000)).scaleb(-2 * cents) for _ in range(rng.randint(3, 9))]
        for amount in amounts:
            day = date(2026, 10, 1) + timedelta(rng.randrange(90))
            rows.append([f"{rng.randrange(999):05}", day, client, rng.randint(1, 9), amount])
            sums[client, day.month] += amount
        if subtotal is not None:
            rows.append(["", "", subtotal.format(client), "", sum(amounts)])
        rows += rng.choice([[], [], [[]], [[], *header]])
    if total is not None:
        rows.append([total, "", "", "", sum(sums.values())])
    rows += rng.choice([[], [[], ["※ 부가세 별도"]]])
    if kind == "xlsx":
        return f"sales{seed}.xlsx", _workbook(rows, header_at if is_merged else None, rng), sums
    return f"sales{seed}.csv", _text(rows, kind == "semicolons", rng), sums


def _text(rows, continental, rng):
    day_form = rng.choice(["%Y-%m-%d", "%Y. %m. %d.", "%d.%m.%Y", "%Y년 %m월 %d일", "%b %d, %Y"])
    positive, negative = rng.choice([("{}", "-{}"), ("{}원", "△{}원"), ("₩{}", "(₩{})"), ("{} €", "({})")])

    def shown(cell):
        if isinstance(cell, Decimal):
            digits = f"{abs(cell):,}".translate(str.maketrans(",.", ".,") if continental else {})
            return (negative if cell < 0 else positive).format(digits)
        return cell.strftime(day_form) if isinstance(cell, date) else cell

    file = io.StringIO()
    csv.writer(file, delimiter=";" if continental else ",").writerows(map(shown, row) for row in rows)
    return file.getvalue().encode("utf-8-sig")


def _workbook(rows, merged_at, rng):
    """The formats hide the cents, and the year or the order of day and month."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        page = book.add_worksheet("매출")
        formats = {
            Decimal: book.add_format({"num_format": rng.choice(['#,##0"원"', "#,##0;(#,##0)", "#,##0,", "General"])}),
            date: book.add_format({"num_format": rng.choice(["yyyy-mm-dd", "m/d/yy", 'm"월" d"일"', "d-mmm"])}),
        }
        if merged_at is not None:
            page.merge_range(merged_at, 3, merged_at, 4, "")
            for column in range(3):
                page.merge_range(merged_at, column, merged_at + 1, column, "")
        for number, row in enumerate(rows):
            for column, cell in enumerate(row):
                page.write(number, column, cell, formats.get(type(cell)))
    return file.getvalue()
