"""A filtered sum over a large sheet through the gateway, against only loading that sheet with openpyxl.

python -m benchmarks.tables [--rows 200000]
"""

import argparse
import random
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import openpyxl
from xlsxwriter import Workbook

from ai_workspace.api.base import compact_json
from benchmarks.targets import Target, report
from tests.support.stacks import running_hub

_PROGRAMS = ["postgres", "redis", "meilisearch", "search", "indexer", "worker", "gateway"]
_CLIENTS = [f"거래처 {number}호점" for number in range(200)]
_SQL = """SELECT sum("금액") FROM "매출" WHERE "거래처" = '{}' AND month("일자") = 11"""


def write_sheet(path: Path, rows: int) -> dict[str, int]:
    """Gives each client's sum for November."""
    rng, november = random.Random(1), dict.fromkeys(_CLIENTS, 0)
    with Workbook(path) as book:
        sheet = book.add_worksheet("매출")
        as_day, as_won = (book.add_format({"num_format": code}) for code in ("yyyy-mm-dd", '#,##0"원"'))
        sheet.write(0, 0, "2026년 매출장")
        sheet.write_row(2, 0, ["번호", "일자", "거래처", "수량", "금액"])
        for number in range(rows):
            day, client = date(2026, 1, 1) + timedelta(rng.randrange(365)), rng.choice(_CLIENTS)
            amount = rng.randrange(1000, 9_000_000)
            cells = [(f"S{number:06}",), (day, as_day), (client,), (rng.randint(1, 50),), (amount, as_won)]
            for column, cell in enumerate(cells):
                sheet.write(number + 3, column, *cell)
            november[client] += amount if day.month == 11 else 0
    return november


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=200_000)
    rows = parser.parse_args().rows
    with running_hub(_PROGRAMS) as hub:
        path = hub.new_folder() / "sales.xlsx"
        november = write_sheet(path, rows)
        hub.finish("index", 900)
        artifact_id = hub.tool("search_local", query=path.name)["results"][0]["id"]
        seconds = []
        for client in _CLIENTS[:2]:
            started = time.perf_counter()
            reply = hub.tool("query_local_table", artifact_id=artifact_id, sql=_SQL.format(client))
            seconds.append(time.perf_counter() - started)
            assert (reply["rows"][0][0] or 0) == november[client], reply
        started = time.perf_counter()
        openpyxl.load_workbook(path)
        loading = time.perf_counter() - started
    print(f"{rows:,} rows: openpyxl {loading:.2f} s, first query {seconds[0]:.2f} s, second {seconds[1]:.2f} s")
    return report(
        [
            Target("first query / openpyxl", seconds[0] / loading, 1),
            Target("second query / openpyxl", seconds[1] / loading, 0.1),
            Target("bytes of the reply", len(compact_json(reply).encode()), 2000),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
