import json
import unicodedata

import pytest

QUOTATION = "견적서 한빛상사\n\n  합계 2,200,000원 (VAT included)\n-500,000원 할인"
ROWS = "품목 | 수량 | 금액 | 전화\n유지보수 | 2 | 2,200,000 | 01012345678\n교육 |  | 1,5 | 00742"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_text_is_the_same_in_any_encoding_and_line_end(text_of, encoding, line_end):
    assert text_of(QUOTATION.replace("\n", line_end).encode(encoding), "a.txt") == QUOTATION


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("견적서", "cp949"),
        ("Total £500 due", "cp1252"),
        ("ใบเสนอราคา สำหรับลูกค้า", "cp874"),
        ("똠방각하 귀하", "cp949"),
        ("Plain English line.\n" * 500 + "담당 박지훈", "cp949"),
        ("氏名 鈴木一郎\n住所 東京都港区", "cp932"),
        ("これは見積書です。合計は二万円です。", "euc_jp"),
        ("这是一份报价单，总金额为两万元，包括培训和维护费用。", "gb18030"),
        ("René paid €12 – “merci” für die Größe", "cp1252"),
        ("Договор на поставку оборудования и обучение персонала заказчика", "cp1251"),
    ],
)
def test_the_encoding_is_recognised(text_of, text, encoding):
    mark = f"[encoding guessed as {encoding}: if letters look wrong, save the file again as UTF-8]\n\n"
    assert text_of(text.encode(encoding), "a.txt") == (text if encoding == "cp949" else mark + text)


@pytest.mark.parametrize("kind", ["txt", "md", "csv", "json", "html", "xml", "py", "vcf"])
def test_utf8_with_a_stray_byte_is_marked(text_of, kind):
    damaged = "<p>NOTE:합계 5,000원".encode() + b"\xa0" + "부가세 포함</p>".encode()
    assert text_of(damaged, f"a.{kind}").startswith("[encoding guessed as ")


@pytest.mark.parametrize("encoding", ["utf-8", "cp949"])
def test_a_file_cut_in_the_middle_of_a_letter_keeps_the_rest(text_of, encoding):
    assert (
        text_of("납품 기한은 계약일로부터 삼십일".encode(encoding)[:-1], "a.txt")
        == "납품 기한은 계약일로부터 삼십\ufffd"
    )


def test_utf16_without_a_mark_is_refused_with_its_reason(refusal):
    assert "byte order mark" in refusal(QUOTATION.encode("utf-16-le"), "a.txt").message


def test_text_is_composed_and_free_of_control_characters(text_of):
    assert text_of(unicodedata.normalize("NFD", "김민준\0 \x1b[32m승인\x1b[0m\x1c끝"), "a.txt") == "김민준 승인 끝"


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp949", "utf-16"])
@pytest.mark.parametrize("title", ["", "2026년 견적, 최종"])
def test_csv_is_the_same_with_any_separator(text_of, separator, encoding, title):
    rows = [[title] if title else [], [], *(row.split(" | ") for row in ROWS.split("\n"))]
    lines = [separator.join(f'"{cell}"' if separator in cell else cell for cell in row) for row in rows]
    assert text_of("\r\n".join(lines).encode(encoding), "a.csv") == f"{title}\n{ROWS}".strip()


@pytest.mark.parametrize(
    ("saved", "shown"),
    [
        ("sep=;\na,b;c\n", "a,b | c"),
        ("금액\n1,250,000\n300,000\n", "금액\n1,250,000\n300,000"),
        ("width,height\n100,200\n", "width | height\n100 | 200"),
        ('code,n\n="007",1\n', "code | n\n007 | 1"),
        ('a,b\n"two\nlines",3\n', "a | b\ntwo lines | 3"),
        ('a,b\n"open,1\nnext,"2,000"\nlast,3\n', 'a | b\n"open,1\nnext | 2,000\nlast | 3'),
        ('a,b\n"Big" box,"1,000"\n', 'a | b\n"Big" box | 1,000'),
        ('A\t"Big" box\nB\t"x\nC\t5"\n', 'A | "Big" box\nB | "x\nC | 5"'),
        ('a\tb\n"open\t1\n', 'a | b\n"open | 1'),
        ('a\tb\n"two\nlines"\t"27"" wide"\n', 'a | b\ntwo lines | 27" wide'),
        ('a,b\n27" monitor,"1,000"\n', 'a | b\n27" monitor | 1,000'),
    ],
)
def test_awkward_csv_loses_no_value(text_of, saved, shown):
    assert text_of(saved, "a.csv") == shown


@pytest.mark.parametrize("options", [{}, {"ensure_ascii": False}, {"indent": 4}, {"separators": (",", ":")}])
def test_json_is_the_same_in_any_layout(text_of, options):
    saved = json.dumps({"고객": "한빛상사 🐘", "금액": [2200000, None], "메모": "첫 줄\nTotal C:\\new"}, **options)
    assert (
        text_of(saved, "a.json") == '{"고객": "한빛상사 🐘", "금액": [2200000, null], "메모": "첫 줄\nTotal C:\\\\new"}'
    )


def test_json_keeps_its_digits_and_repeated_keys(text_of):
    saved = '{"n": 12345678901234567890.10, "n": 1.50}'
    assert text_of(saved, "a.json") == saved


def test_a_broken_json_line_is_kept_with_the_others(text_of):
    saved = '{"a":"\\uacac\\uc801"}\r\n\r\n{"a":"\\ud800"}\n{"a":"\\uacc4\\uc57d'
    assert text_of(saved, "a.jsonl") == '{"a": "견적"}\n{"a": "\ufffd"}\n{"a":"계약'
