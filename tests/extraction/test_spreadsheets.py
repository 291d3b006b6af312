import io
import struct

import pytest
from xlsxwriter import Workbook

from tests.extraction import builders
from tests.support import documents

WON = '_-"₩"* #,##0_-;\\-"₩"* #,##0_-;_-"₩"* "-"_-;_-@_-'


def workbook(fill, **options):
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True, **options}) as book:
        fill(book, book.add_worksheet("견적"))
    return file.getvalue()


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (0.1 + 0.2, None, "0.3"),
        (123456789012345, None, "123456789012345"),
        ("00742", None, "00742"),
        (True, None, "TRUE"),
        (2200000, '#,##0"원"', "2,200,000원"),
        (2200000, "[$₩-412]#,##0", "₩2,200,000"),
        (-1500, WON, "-₩1,500"),
        (0, WON, "₩-"),
        (-1500, "#,##0_);(#,##0)", "(1,500)"),
        (-1500, "#,##0;[Red]#,##0", "-1,500"),
        (-1500, "#,##0;△#,##0", "△1,500"),
        (-1200, '#,##0"원(VAT)";[Red]#,##0"원(VAT)"', "-1,200원(VAT)"),
        (-1200, '#,##0"원(VAT)";(#,##0"원(VAT)")', "(1,200원(VAT))"),
        (-1200, '#,##0".-";-#,##0', "-1,200"),
        (2.675, "0.00", "2.68"),
        (0.125, "0.0%", "12.5%"),
        (2500000, '#,##0,"천원"', "2,500천원"),
        (42, "00000", "00042"),
        (1012345678, "000-0000-0000", "010-1234-5678"),
        (21234567, "[<=9999999]###-####;(0##) ###-####", "(02) 123-4567"),
        (3, 'General"개"', "3개"),
        (1.75, "# ?/?", "1 3/4"),
        (12345, "0.00E+00", "1.23E+04"),
        (7, ";;;", "7"),
        (7, "0ſ", "7ſ"),
        (46146, 'yyyy"년" m"월" d"일" (aaa)', "2026년 5월 4일 (월)"),
        (46146, 31, "2026-05-04"),
        (46146, 14, "2026-05-04"),
        (46146.5625, "d-mmm-yy h:mm AM/PM", "4-May-26 1:30 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (1e12, "yyyy-mm-dd", "1000000000000"),
    ],
)
def test_a_value_reads_as_displayed(text_of, value, code, shown):
    assert text_of(documents.xlsx([[(value, code)]]), "a.xlsx") == f"[sheet Sheet1]\n\n{shown}"


def test_dates_in_a_workbook_that_counts_from_1904(text_of):
    def fill(book, sheet):
        sheet.write(0, 0, 44684, book.add_format({"num_format": "yyyy-mm-dd"}))

    assert text_of(workbook(fill, date_1904=True), "a.xlsx").endswith("2026-05-04")


def test_a_table_reads_the_same_wherever_it_stands_and_as_csv(text_of):
    rows = [["품목", "수량", "금액"], ["교육", None, 350000]]
    moved = [[], [], *([None, *row] for row in rows)]
    expected = "[sheet Sheet1]\n\n" + text_of("품목,수량,금액\n교육,,350000", "a.csv")
    assert text_of(documents.xlsx(rows), "a.xlsx") == text_of(documents.xlsx(moved), "a.xlsm") == expected


def test_everything_around_the_cells_is_kept(extract):
    def fill(book, sheet):
        sheet.write("A1", 900, book.add_format({"font_strikeout": True}))
        sheet.write("XFD1048576", "끝")
        sheet.write_comment("A1", "단가 확인")
        sheet.insert_textbox("C3", "유효기간 30일")
        sheet.set_header("&C&12R&&D 대외비")
        hidden = book.add_worksheet("원가")
        hidden.write_formula("A1", "=1+1", value=2)
        hidden.write_formula("B1", "=A1*2", value="")
        hidden.hide()

    found = extract(workbook(fill), "a.xlsx")
    assert found.text.split("\n\n") == [
        *("[sheet 견적]", "~~900~~\n| 끝", "[comment A1] 단가 확인", "유효기간 30일", "[header] R&D 대외비"),
        *("[sheet 원가]", "[hidden sheet]", "2 | [not calculated: =A1*2]"),
    ]
    assert [each.location for each in found.passages] == ["sheet 견적", "sheet 원가"]


def test_a_long_sheet_is_read_to_its_end_and_cut_between_rows(extract):
    found = extract(documents.xlsx([[f"품목 {n}", n] for n in range(5000)]), "a.xlsx")
    assert found.text.split("\n")[2:] == [f"품목 {n} | {n}" for n in range(5000)]
    assert all(found.text[each.start - 1] == "\n" for each in found.passages[1:])


def test_xls(text_of):
    assert text_of(builders.sample("quotation.xls"), "a.xls").split("\n\n") == [
        *("[sheet 견적]", "00815 | 2,200,000원 | 12.5% | 2026-05-04"),
        *("[comment B1] 부가세 포함", "유효기간 30일"),
    ]


def test_ods_expands_repeats_that_hold_something(text_of):
    body = (
        '<table:table table:name="견적"><table:table-row table:number-rows-repeated="2">'
        '<table:table-cell office:value="0.15" table:number-columns-repeated="2"><text:p>15%</text:p>'
        '</table:table-cell></table:table-row><table:table-row table:number-rows-repeated="1048574">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row></table:table>'
        '<table:table table:name="둘째"><table:table-row><table:table-cell office:value-type="float" office:value="7"/>'
        "</table:table-row></table:table>"
    )
    text = text_of(builders.opendocument("spreadsheet", body), "a.ods")
    assert text == "[sheet 견적]\n\n15% | 15%\n15% | 15%\n\n[sheet 둘째]\n\n7"


def test_xls_whose_sectors_form_a_circle_is_damaged(refusal):
    data = builders.compound({"Workbook": bytes(192)})
    circular = data.replace(struct.pack("<3i", 1, 2, -2), struct.pack("<3i", 1, 2, 0))
    assert "circle" in refusal(circular, "a.xls").message


def test_formatting_on_part_of_a_cell_is_shown(text_of):
    def fill(book, sheet):
        sheet.write_rich_string("A1", "2,500", book.add_format({"font_script": 1}), "1")
        sheet.write_rich_string("B1", book.add_format({"font_strikeout": True}), "400", "300")

    assert text_of(workbook(fill), "a.xlsx").endswith("2,500^1 | ~~400~~300")


def test_xls_superscript(text_of):
    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def begin(part):
        return record(0x809, struct.pack("<4H8x", 0x600, part, 0, 0))

    fonts = b"".join(record(0x31, struct.pack("<8xH4x", script) + b"\1\0A") for script in (0, 1))
    strings = record(0xFC, struct.pack("<IIHBH6sHH", 1, 1, 6, 8, 1, b"2,5001", 5, 1))
    head = begin(5) + fonts + record(0xE0, struct.pack("<4xH14x", 0xFFF4)) + strings
    head += record(0x85, struct.pack("<IH", len(head) + 17, 0) + b"\1\0S") + record(0x0A)
    sheet = begin(0x10) + record(0xFD, bytes(10)) + record(0x0A)
    assert text_of(builders.compound({"Workbook": head + sheet}), "a.xls") == "[sheet S]\n\n2,500^1"
