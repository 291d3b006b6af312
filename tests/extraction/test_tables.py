import pytest

from tests.extraction.test_spreadsheets import workbook
from tests.support import documents
from workspace_search.extraction import Limits
from workspace_search.extraction.pipeline import read_tables


def test_every_passage_of_a_long_table_has_its_header(extract):
    rows = [["2026년 매출"], [], ["거래처", "금액"], *([f"거래처 <{n}>", n] for n in range(900))]
    found = extract(documents.xlsx(rows), "a.xlsx")
    assert [each.header for each in found.passages] == ["", *["거래처 | 금액"] * (len(found.passages) - 1)]
    (span,) = found.tables
    assert found.text[span.start : span.end].split("\n") == [f"거래처 <{n}> | {n}" for n in range(900)]


@pytest.mark.parametrize(
    ("saved", "headers"),
    [
        ("a,1\nb,2\nc,3", []),
        ("배포일,2026. 5. 4.(월) 오전,부서,총무과\n담당,민준,직급,과장", []),
        ("지역,2025,2026\n서울,1,2", ["지역 | 2025 | 2026"]),
        ("품목,상반기,,하반기\n,수량,금액,수량\n교육,1,2,3", ["품목 | 상반기 |  | 하반기\n| 수량 | 금액 | 수량"]),
        ("품목,금액\n교육,1\n설치,미정\n보수,3", ["품목 | 금액"]),
        ("품목,금액\n교육,1\n\n인건비\n이름,시간\n민준,3", ["품목 | 금액", "이름 | 시간"]),
    ],
)
def test_headers_are_found(extract, saved, headers):
    assert [span.header for span in extract(saved, "a.csv").tables] == headers


def test_a_row_longer_than_a_passage_is_cut_between_words(extract):
    found = extract("품목,설명\n교육," + "긴 설명 1.250 " * 900 + "\n설치,끝", "a.csv")
    assert sum(found.text[each.start : each.end].count("1.250") for each in found.passages) == 900


def hide_and_merge(book, sheet):
    sheet.write_row("B2", ["구분", "원가", "금액"])
    sheet.merge_range("B3:B4", "용역", book.add_format())
    sheet.write_row("C3", [70, 1234.567], book.add_format({"num_format": "#,##0"}))
    sheet.write_row("C4", [80, 900])
    sheet.merge_range("D5:D6", 500, book.add_format())
    sheet.write_column("B5", ["교육", "설치"])
    sheet.set_row(3, options={"hidden": True})
    sheet.set_column("C:C", options={"hidden": True})


def test_hidden_and_merged_cells_are_marked(text_of):
    assert text_of(workbook(hide_and_merge), "a.xlsx").split("\n")[2:] == [
        *("구분 | [hidden: 원가] | 금액", "용역 | [hidden: 70] | 1,235", "[hidden row] 용역 | [hidden: 80] | 900"),
        *("교육 |  | 500", "설치 |  | [merged with above]"),
    ]


def test_a_sheet_as_cells():
    (table,) = read_tables(workbook(hide_and_merge), "a.xlsx", Limits(characters=10))
    assert (table.location, table.hidden_columns, table.merged) == ("sheet 견적", [1], [(3, 0, 4, 0), (5, 2, 6, 2)])
    assert table.rows[1:3] == [
        (3, ["용역", "70", "1,235"], False, ["", "70", "1234.567"]),
        (4, ["", "80", "900"], True, ["", "80", "900"]),
    ]


def test_a_document_s_table_as_cells():
    (table,) = read_tables(documents.docx("# 단가", [["품목", "금액"], ["a | b", "350"]]), "a.docx", Limits())
    assert (table.location, [row.cells for row in table.rows]) == ("단가", [["품목", "금액"], ["a | b", "350"]])
