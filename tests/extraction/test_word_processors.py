import struct

import pytest

from tests.extraction import builders
from tests.extraction.builders import hwp_paragraph, hwp_record, word
from tests.support import documents


def run(text, style=""):
    return f"<w:r><w:rPr>{style}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(text):
    return f"<w:p>{run(text)}</w:p>"


def test_docx_has_headings_rows_and_a_title(extract):
    found = extract(
        documents.docx("# 견적", [["품목", "수량", "금액"], ["교육", "", "350,000"]], title="제목"), "a.docx"
    )
    assert found.text == "견적\n\n품목 | 수량 | 금액\n교육 |  | 350,000"
    assert (found.title, found.passages[0].location) == ("제목", "견적")


def test_docx_reads_with_its_changes_accepted(text_of):
    body = (
        f"<w:p>{run('대금은 ')}<w:del><w:r><w:delText>700만원</w:delText></w:r></w:del><w:ins>{run('820만원')}</w:ins>"
        f"<w:moveFrom>{run('옛 자리')}</w:moveFrom><w:moveTo>{run('이다.')}</w:moveTo></w:p>"
        f"<w:tbl><w:tr><w:trPr><w:del/></w:trPr><w:tc>{paragraph('지운 행')}</w:tc></w:tr>"
        f"<w:sdt><w:sdtContent><w:tr><w:tc>{paragraph('남은 행')}</w:tc></w:tr></w:sdtContent></w:sdt></w:tbl>"
    )
    assert text_of(word(body), "a.docx") == "대금은 820만원이다.\n\n남은 행"


def test_docx_keeps_fields_boxes_notes_and_margins(text_of):
    box = f"<w:txbxContent>{paragraph('글상자')}</w:txbxContent>"
    body = (
        f"<w:p><w:r><w:instrText>MERGEFIELD x</w:instrText></w:r><w:fldSimple>{run('본문')}</w:fldSimple>"
        '<w:r><w:footnoteReference w:id="7"/></w:r>'
        f"<w:r><AlternateContent><Choice>{box}</Choice><Fallback>{box}</Fallback></AlternateContent></w:r></w:p>"
    )
    data = word(
        body,
        header=paragraph("머리"),
        footer=paragraph("꼬리"),
        footnotes=f'<w:footnote w:id="7">{paragraph("각주")}</w:footnote>',
        comments=f'<w:comment w:id="0">{paragraph("의견")}</w:comment>',
    )
    assert text_of(data, "a.docx").split("\n\n") == [
        *("[header] 머리", "본문[footnote 1]", "글상자"),
        *("[footnote 1] 각주", "[comment] 의견", "[footer] 꼬리"),
    ]


def test_docx_formatting_that_changes_a_number_is_shown(text_of):
    old = run("3,", "<w:strike/>") + run("000", "<w:strike/>")
    new = run(" 2,500") + run("1", '<w:vertAlign w:val="superscript"/>')
    assert text_of(word(f"<w:p>{old}{new}</w:p>"), "a.docx") == "~~3,000~~ 2,500^1"


def test_docx_clauses_have_their_automatic_numbers(text_of):
    levels = "".join(
        f'<w:lvl w:ilvl="{depth}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{label}"/></w:lvl>'
        for depth, (kind, label) in enumerate([("decimal", "제%1조"), ("ganada", "%2.")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    body = "".join(
        f'<w:p><w:pPr><w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="1"/></w:numPr></w:pPr>{run("항")}</w:p>'
        for depth in (0, 1, 1, 0, 1)
    )
    labels = text_of(word(body, numbering=numbering), "a.docx").split()[::2]
    assert labels == ["제1조", "가.", "나.", "제2조", "가."]


def test_strict_docx(text_of):
    parts = builders.parts_of(documents.docx("엄격한 형식"))
    usual = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    strict = {
        name: xml.replace(usual, b"http://purl.oclc.org/ooxml/wordprocessingml/main") for name, xml in parts.items()
    }
    assert text_of(builders.archive(strict), "a.docx") == "엄격한 형식"


def test_doc_reads_with_its_changes_accepted(text_of):
    text = text_of(builders.sample("contract.doc"), "a.doc")
    assert text == "용역 계약서\n\n대금은 820만원이다.\n\n품목 | 금액\n교육 | 350,000원"


def test_odt_reads_with_its_changes_accepted(text_of):
    cells = "".join(f"<table:table-cell><text:p>{cell}</text:p></table:table-cell>" for cell in ("교육", "350"))
    body = (
        "<text:tracked-changes><text:deletion><text:p>700만원</text:p></text:deletion></text:tracked-changes>"
        "<text:p>대금은<text:s/><text:span>820</text:span>만원<text:note><text:note-citation>1</text:note-citation>"
        "<text:note-body><text:p>세금 별도</text:p></text:note-body></text:note>이다."
        "<draw:frame><draw:text-box><text:p>글상자</text:p></draw:text-box></draw:frame></text:p>"
        f"<table:table><table:table-row>{cells}</table:table-row></table:table>"
    )
    text = text_of(builders.opendocument("text", body), "a.odt")
    assert text == "대금은 820만원이다.\n\n[footnote] 세금 별도\n\n글상자\n\n교육 | 350"


@pytest.mark.parametrize(
    "korean",
    [
        rb"\ansicpg949 \'b0\'df\'c0\'fb",
        rb"\ansicpg1252{\fonttbl{\f1\fcharset129 Batang;}}\f1\'b0\'df\'c0\'fb",
        rb"\uc2\u-21332\'b0\'df\uc1\u-14335?",
        b" " + "견적".encode("cp949"),
    ],
)
def test_rtf_korean_however_it_is_written(text_of, korean):
    assert text_of(rb"{\rtf1" + korean + b"}", "a.rtf") == "견적"


def test_rtf_keeps_rows_and_notes_and_drops_deletions(text_of):
    data = (
        rb"{\rtf1{\*\generator Writer;}{\header Draft}Fee {\deleted 700}{\revised 820}{\footnote net}\par"
        rb"{\pict\bin3 }}}}\intbl Training\cell 350\cell\row\pard End \{1\}}"
    )
    assert text_of(data, "a.rtf").split("\n\n") == [
        *("Fee 820", "Training | 350", "[not read: a picture that cannot be opened]"),
        *("End {1}", "[header] Draft", "[footnote] net"),
    ]


def test_hwp_keeps_rows_and_the_spacing_between_numbers(text_of):
    tab = "\t" + "\0" * 6 + "\t"
    table = hwp_record(71, 1, b" lbt") + hwp_record(77, 2, struct.pack("<IHH", 0, 1, 2))
    for column, text in enumerate(["교육", "350,000"]):
        table += hwp_record(72, 2, struct.pack("<H6x4H", 1, column, 0, 1, 1)) + hwp_paragraph(text, 2)
    data = builders.hwp(hwp_paragraph(f"수량 2{tab}500,000\x1f1\x182 🐘") + table)
    assert text_of(data, "a.hwp") == "수량 2\t500,000 1-2 🐘\n\n교육 | 350,000"


def test_hwpx_reads_with_its_changes_accepted(text_of):
    cells = "".join(
        f'<tc><subList><p><run><t>{text}</t></run></p></subList><cellAddr colAddr="{column}"/></tc>'
        for column, text in ((0, "교육"), (2, "350"))
    )
    body = (
        "<p><run><t>대금은 <deleteBegin/>700</t></run><run><t>만원<deleteEnd/><insertBegin/>820만원<insertEnd/></t>"
        "<ctrl><footNote><subList><p><run><t>세금<tab/>별도</t></run></p></subList></footNote></ctrl></run></p>"
        f"<p><run><tbl><tr>{cells}</tr></tbl></run></p>"
    )
    assert text_of(builders.hwpx(body), "a.hwpx") == "대금은 820만원\n\n[footnote] 세금\t별도\n\n교육 |  | 350"


def test_hwpx_and_hwpml_superscript(text_of):
    parts = builders.parts_of(builders.hwpx('<p><run><t>2,500</t></run><run charPrIDRef="7"><t>1</t></run></p>'))
    styles = {"Contents/header.xml": '<head><charPr id="7"><supscript/></charPr></head>'}
    hwpml = (
        '<?xml version="1.0"?><HWPML><HEAD><CHARSHAPE Id="7"><SUPERSCRIPT/></CHARSHAPE></HEAD><BODY><P>'
        '<TEXT><CHAR>2,500</CHAR></TEXT><TEXT CharShape="7"><CHAR>1</CHAR></TEXT></P></BODY></HWPML>'
    )
    assert text_of(builders.archive(parts | styles), "a.hwpx") == text_of(hwpml, "a.hwp") == "2,500^1"


def test_hidden_text_is_left_out(text_of):
    body = "<w:p>" + run("99", "<w:vanish/>") + run("500", '<w:vanish w:val="0"/>') + "</w:p>"
    assert text_of(word(body), "a.docx") == "500"
    assert text_of(rb"{\rtf1{\v 99}5\v 9\v0 0\v 9\plain 0}", "a.rtf") == "500"
