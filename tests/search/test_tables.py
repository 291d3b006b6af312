import io
from decimal import Decimal

import pytest
from xlsxwriter import Workbook

from tests.search.opens import files_opened
from tests.search.sheets import sheet
from tests.support.documents import docx, pdf, xlsx
from workspace_search.extraction import Limits
from workspace_search.tables import engine
from workspace_search.tables.preparing import prepare

SALES = '2026년 매출장\n\n번호,거래처,금액\n00742,대성,"1,250,000원"\n00743,청솔,(300)\n합계,,"1,249,700원"\n'


def ask(content, sql="", name="file.csv", **options):
    """What the two child processes make of a file, without a server."""
    fields, cells = prepare(content.encode() if isinstance(content, str) else content, name, Limits())
    return engine.answer(cells, name, Limits(), **fields, sql=sql, **options)[0] if sql else fields["tables"]


def query(library, artifact_id, sql=""):
    return library.hub.attempt("query_local_table", artifact_id=artifact_id, sql=sql)


@pytest.fixture(scope="module")
def sales(library):
    folder = library.hub.new_folder()
    library.index(folder, {"sales.csv": SALES, "other.csv": "word,n\nzanzibar,1\n"})
    return library.id_of("sales.csv", folder), folder


@pytest.mark.parametrize("seed", range(45))
def test_a_generated_sheet_gives_the_generators_sums(seed):
    name, content, sums = sheet(seed)
    [table] = ask(content, name=name)
    amount = next(column["name"] for column in table["columns"] if column["name"].endswith("금액"))
    rows = ask(content, f'SELECT 거래처, month(일자), sum("{amount}") FROM "{table["name"]}" GROUP BY ALL', name)[
        "rows"
    ]
    assert {(client, month): Decimal(str(total)) for client, month, total in rows} == sums


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("1,250,000원|(300)|△40|-₩5|6-|−7|₩8,000-|-", [1250000, -300, -40, -5, -6, -7, 8000, None]),
        ("15%|0.5%|(2%)", [0.15, 0.005, -0.02]),
        ("220만원|1억 2천만원|3천원|1.5억", [2200000, 120000000, 3000, 150000000]),
        ("1.234,50 €|1.000|2 500,25", [1234.5, 1000, 2500.25]),
        ("$(1,200.50)|USD 3|$480^2|~~120~~ 150|１２", [-1200.5, 3, 480, 150, 12]),
        ("00742|120|7", ["00742", "120", "7"]),
        ("1월|2월|3월", ["1월", "2월", "3월"]),
        ("2026.3.5|2026년 3월 6일 (금)|7 Mar 2026", ["2026-03-05", "2026-03-06", "2026-03-07"]),
        ("01/02/2026|25/02/2026", ["2026-02-01", "2026-02-25"]),
        ("2026-03-05 오후 1:30|2026-03-06", ["2026-03-05 13:30:00", "2026-03-06 00:00:00"]),
    ],
)
def test_cells_are_read_as_values(cells, values):
    text = "name\tvalue\n" + "".join(f"row\t{cell}\n" for cell in cells.split("|"))
    assert ask(text, "SELECT value FROM table1", "file.tsv")["rows"] == [[value] for value in values]


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        ("100|별도 협의|200", "_row 3: 별도 협의"),
        ("$100|200원", "mixes units (KRW, USD)"),
        ("1.250|2.500", "1.250 is read with a decimal point"),
        ("01/02/2026|03/04/2026", "order of day and month in 01/02/2026"),
    ],
)
def test_what_cannot_be_read_for_certain_is_said(cells, said):
    text = "name\tvalue\n" + "".join(f"row\t{cell}\n" for cell in cells.split("|"))
    assert said in " ".join(ask(text, "SELECT max(value) FROM table1", "file.tsv")["notices"])


@pytest.mark.parametrize(
    ("text", "tables"),
    [
        ("a,1\nb,2\n", [(["column1", "column2"], 2)]),
        ("amount\n1\n2\n", [(["amount"], 2)]),
        ("Staff\nname,team\nKim,Sales\nLee,\n", [(["name", "team"], 2)]),
        ("item,2025,2026\nrent,10,20\nfood,30,40\n", [(["item", "2025", "2026"], 2)]),
        (
            ",2025,,2026,\nitem,in,out,in,out\nx,1,2,3,5\n",
            [(["item", "2025 in", "2025 out", "2026 in", "2026 out"], 1)],
        ),
        (
            "품목,단위,입고,,출고,\n,,n,pay,n,pay\nx,EA,1,2,4,9\n",
            [(["품목", "단위", "입고 n", "입고 pay", "출고 n", "출고 pay"], 1)],
        ),
        (
            "CHF,,H1 2026\nzone,a,b\nx,1,5\ny,2,7\n\nCHF,,H1 2025\nzone,a,b\nx,9,4\n",
            [(["zone", "a", "b"], 2), (["zone", "a", "b"], 1)],
        ),
        ("a,A,_row\n1,2,3\n", [(["a", "A_2", "_row_2"], 1)]),
        ("Date,2026-01-05\nBy,Kim\nitem,n,sum\nx,1,5\ny,2,7\n", [(["item", "n", "sum"], 2)]),
        ("item,n\nx,1\ny,2\nz,4\n\nStaff\nname,age,pay\nKim,30,9\n", [(["item", "n"], 3), (["name", "age", "pay"], 1)]),
        ("name,n\nKim,100\nLee,200\nTotal Energies,50\nAll Star,350\nPark,1\n", [(["name", "n"], 5)]),
        (
            "품목,수량,금액\nA,1,100\nB,2,200\n공급가액,,300\n할인,,-10\n부가세,,29\n합계,,319\n",
            [(["품목", "수량", "금액"], 2)],
        ),
    ],
)
def test_headers_and_rows_of_data_are_found(text, tables):
    assert [([column["name"] for column in each["columns"]], each["row_count"]) for each in ask(text)] == tables


def test_headings_between_rows_become_a_column():
    text = "수입\n항목,금액\n회비,500\n후원,70\n\n지출\n항목,금액\n대관,300\n"
    rows = ask(text, "SELECT _section, sum(금액) FROM table1 GROUP BY ALL ORDER BY 2")["rows"]
    assert rows == [["지출", 300], ["수입", 570]]


def test_a_unit_above_the_rows_is_passed_on():
    for text in ("(단위: 천원)\nitem,n,pay\nx,1,5\ny,2,7\n", "item,n,pay\n,(개),(천원)\nx,1,5\ny,2,7\n"):
        reply = ask(text, "SELECT count(*), sum(pay) FROM table1")
        assert reply["rows"] == [[2, 12]] and "천원" in reply["notices"][0]


def test_numbers_typed_as_text_add_up_with_stored_ones():
    content = xlsx([["item", "pay"], ["x", "1250,5"], ["y", 1.125], ["z", "-300,25"]])
    assert ask(content, "SELECT sum(pay) FROM Sheet1", "file.xlsx")["rows"] == [[951.375]]


def test_sums_are_exact():
    assert ask("n\n" + "0.1\n" * 1000, "SELECT sum(n) FROM table1")["rows"] == [[100]]
    assert ask('k,n\na,"90,071,992,547,409.93"\nb,"9,007,199,254,740,993.01"\n', "SELECT sum(n) FROM table1")[
        "rows"
    ] == [["9097271247288402.94"]]


def test_hidden_rows_and_merged_amounts_are_not_counted_unseen():
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        page = book.add_worksheet("Q1")
        page.merge_range(1, 0, 2, 0, "")
        page.merge_range(1, 2, 2, 2, "")
        for number, row in enumerate([["city", "pay", "fee"], ["Seoul", 10, 5], [None, 20], ["Busan", 400, 1]]):
            page.write_row(number, 0, row)
        page.set_row(3, options={"hidden": True})
    shown = ask(file.getvalue(), "SELECT city, sum(pay), sum(fee) FROM Q1 GROUP BY ALL", "file.xlsx")
    assert shown["rows"] == [["Seoul", 30, 5]] and "1 hidden (_row 4)" in shown["notices"][0]
    assert ask(file.getvalue(), "SELECT sum(pay) FROM Q1_all", "file.xlsx")["rows"] == [[430]]


def test_a_table_that_runs_over_two_pages_is_one():
    def page(*rows):
        return "\n".join(f"{item:<20}{count:<20}{price}" for item, count, price in [("Item", "Count", "Price"), *rows])

    content = pdf(
        page(("desk", 1, 100), ("lamp", 2, 20), ("mat", 9, 7)), page(("pen", 3, 3), ("ink", 4, 4), ("cup", 8, 1))
    )
    assert [(table["location"], table["row_count"]) for table in ask(content, name="file.pdf")] == [
        ("page 1 to page 2", 6)
    ]


def test_a_query_that_runs_too_long_is_stopped():
    assert "took more than" in ask(SALES, "SELECT sum(hash(range)) FROM range(100000000000000)", seconds=0.1)["problem"]


def test_tables_are_listed_and_queried_by_tool_route_and_command(library, sales):
    artifact_id, _ = sales
    [table] = query(library, artifact_id)["tables"]
    assert (table["title"], table["row_count"]) == ("2026년 매출장", 2)
    assert table["columns"][2] == {"name": "금액", "type": "number", "unit": "KRW"}
    reply = library.hub.api("POST", f"/documents/{artifact_id}/tables", {"sql": "SELECT * FROM table1"})
    assert reply["rows"] == [["00742", "대성", 1250000, 4], ["00743", "청솔", -300, 5]]
    assert "1 total (_row 6)" in reply["notices"][0]
    assert "1249700" in library.hub.cli("table", artifact_id, "SELECT sum(금액) FROM table1").stdout
    long = query(library, artifact_id, "SELECT * FROM range(100000)")
    assert long["truncated"] and len(long["rows"]) == 500 and "first 500" in long["notices"][0]


def test_a_second_query_does_not_open_the_file(library, sales):
    artifact_id, folder = sales
    query(library, artifact_id)
    with files_opened(folder) as opened:
        assert query(library, artifact_id, "SELECT max(금액) FROM table1")["rows"] == [[1250000]]
    assert not opened


def test_sql_changes_nothing_and_reaches_nothing_else(library, sales):
    artifact_id, folder = sales
    other = folder / "other.csv"
    assert query(library, library.id_of("other.csv", folder), "FROM table1")["rows"] == [["zanzibar", 1, 2]]
    for sql in (
        'SELECT "금엑" FROM table1',
        "SELEKT 1",
        "DROP VIEW table1",
        "SELECT 1; DELETE FROM table1_all",
        "SET enable_external_access = true",
        f"COPY table1 TO '{folder}/copy.csv'",
        f"SELECT * FROM '{other}'",
        f"SELECT * FROM read_text('{other}')",
        "SELECT * FROM duckdb_settings()",
    ):
        error = query(library, artifact_id, sql)
        assert (error["code"], error["field"]) == ("invalid_request", "sql") and "zanzibar" not in str(error), sql
        assert '"table1" ("번호" text, "거래처" text, "금액" number, _row)' in error["message"]
    assert query(library, artifact_id, "SELECT count(*) FROM table1")["rows"] == [[2]]
    assert not (folder / "copy.csv").exists()


def test_a_query_is_of_the_file_as_it_is_now(library, folder):
    library.index(folder, {"terms.docx": docx("Prices", [["item", "price"], ["desk", "1,000원"], ["lamp", "20원"]])})
    artifact_id, sql = library.id_of("terms.docx", folder), "SELECT sum(price) FROM table1"
    assert query(library, artifact_id, sql)["rows"] == [[1020]]
    (folder / "terms.docx").write_bytes(docx([["item", "price"], ["desk", "3,000원"]]))
    assert query(library, artifact_id, sql)["rows"] == [[3000]]
    (folder / "terms.docx").write_bytes(docx("Only words"))
    assert query(library, artifact_id)["tables"] == []


def test_sql_sees_only_what_a_read_shows():
    rows = [
        ["아이디", "비밀번호", "주민번호", "card"],
        ["kim", "Zx9!kq77Lm", "900101-1234568", (378282246310005, "0.0E+00")],
    ]
    content = xlsx([*rows, ["lee", 48213377, "", (378282246310005, "0")]])
    seen = str([ask(content, name="file.xlsx"), ask(content, "SELECT * FROM Sheet1_all", "file.xlsx")])
    assert "kim" in seen and not [secret for secret in ("Zx9", "1234568", "378282246", "48213377") if secret in seen]
