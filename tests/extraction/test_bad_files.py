import random
import zlib

import pytest

from tests.extraction import builders
from tests.support import documents
from workspace_search.extraction import is_supported

SPREADSHEET_XML = (
    '<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
    '<Styles><Style ID="n"><NumberFormat Format="#,##0"/></Style></Styles><Worksheet Name="a"><Table><Row>'
    '<Cell><Data Type="String">교육</Data></Cell><Cell StyleID="n"><Data Type="Number">3500</Data></Cell>'
    "</Row></Table></Worksheet></Workbook>"
)
TABLE = "<table><tr><td>교육</td><td>3,500</td></tr></table>"
HWPML_CELL = "<CELL><PARALIST><P><TEXT><CHAR>{}</CHAR></TEXT></P></PARALIST></CELL>"
MISNAMED = {
    "html.xls": f"<p>견적서</p>{TABLE}".encode("cp949"),
    "tabs.xls": "교육\t3,500".encode("utf-16"),
    "xml.xls": SPREADSHEET_XML.encode(),
    "xlsx.xls": documents.xlsx([["교육", "3,500"]]),
    "rtf.doc": rb"{\rtf1\ansicpg949\intbl\'b1\'b3\'c0\'b0\cell 3,500\cell\row}",
    "docx.doc": documents.docx([["교육", "3,500"]]),
    "archive.doc": f"MIME-Version: 1.0\nContent-Type: text/html; charset=utf-8\n\n{TABLE}".encode(),
    "hwpx.hwp": builders.hwpx("<p><run><t>교육 | 3,500</t></run></p>"),
    "hwpml.hwp": (
        f"<HWPML><BODY><P><TEXT><TABLE><ROW>{HWPML_CELL.format('교육')}{HWPML_CELL.format('3,500')}</ROW></TABLE>"
        "</TEXT></P></BODY></HWPML>"
    ).encode(),
    "pdf.jpg": documents.pdf("교육 | 3,500"),
}
LOCK = b"/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <%s> /U <%s> >> /Root" % (b"12" * 32, b"34" * 32)
ENCRYPTED = {
    "a.pdf": documents.pdf("x").replace(b"/Root", LOCK),
    "a.xlsx": builders.compound({"EncryptionInfo": b"x", "EncryptedPackage": b"x"}),
    "a.hwp": builders.hwp(b"", flags=2),
    "drm.hwp": builders.hwp(b"", flags=0x10),
    "a.hwpx": builders.hwpx("", "<manifest><encryption-data/></manifest>"),
    "a.epub": builders.epub("x", encryption='<encryption><CipherReference URI="book/c%200.xhtml"/></encryption>'),
    "smime.eml": b"Subject: a\nContent-Type: application/pkcs7-mime; smime-type=enveloped-data\n\nAAAA",
    "pgp.eml": b"Subject: a\n\n-----BEGIN PGP MESSAGE-----\nAAAA",
}
EMPTY = {
    "nothing.pdf": b"",
    "blank.txt": b"\xef\xbb\xbf \r\n",
    "blank.csv": b",,\n,,\n",
    "blank.html": b"<html><script>run()</script></html>",
    "blank.pdf": documents.pdf(""),
    "blank.docx": documents.docx(),
    "blank.xlsx": documents.xlsx([]),
}
WHOLE = {
    "a.pdf": documents.pdf("기밀 사항"),
    "a.docx": documents.docx("기밀 사항"),
    "a.xlsx": documents.xlsx([["기밀 사항"]]),
    "a.hwp": builders.hwp(builders.hwp_paragraph("기밀 사항")),
    "a.rtf": rb"{\rtf1 A sentence that runs on}",
    "a.doc": builders.sample("contract.doc"),
    "a.xls": builders.sample("quotation.xls"),
    "a.ppt": builders.sample("proposal.ppt"),
}


@pytest.mark.parametrize("filename", MISNAMED)
def test_a_file_is_read_as_what_it_is(text_of, filename):
    assert text_of(MISNAMED[filename], filename).endswith("교육 | 3,500")


@pytest.mark.parametrize("filename", ENCRYPTED)
def test_encrypted(refusal, filename):
    assert refusal(ENCRYPTED[filename], filename).reason == "encrypted"


@pytest.mark.parametrize("filename", EMPTY)
def test_empty(refusal, filename):
    assert refusal(EMPTY[filename], filename).reason == "empty"


@pytest.mark.parametrize("filename", WHOLE)
def test_a_file_cut_in_half_fails(refusal, filename):
    data = WHOLE[filename]
    assert refusal(data[: len(data) // 2], filename).reason == "extraction_failed"


def test_an_hwp_section_cut_short_fails(refusal):
    header = b"HWP Document File".ljust(36, b"\0") + b"\x01\0\0\0"
    section = zlib.compress(b"".join(builders.hwp_paragraph(f"조항 {n}") for n in range(200)))[2:-200]
    data = builders.compound({"FileHeader": header, "BodyText": {"Section0": section}})
    assert refusal(data, "a.hwp").reason == "extraction_failed"


@pytest.mark.parametrize("extension", ["txt", "csv", "json", "html", "eml", "doc", "xls", "pdf", "png", "hwp"])
def test_noise_is_not_taken_for_text(refusal, extension):
    assert refusal(random.Random(1).randbytes(5000), f"a.{extension}").reason == "extraction_failed"


def test_an_error_does_not_quote_the_file(refusal):
    merged = '<w:tbl><w:tr><w:tc><w:tcPr><w:gridSpan w:val="confidential"/></w:tcPr></w:tc></w:tr></w:tbl>'
    for body in ("<confidential>", merged):
        error = refusal(builders.word(body), "a.docx")
        assert error.reason == "extraction_failed"
        assert "confidential" not in repr(error)


def test_an_xml_entity_does_not_read_another_file(text_of, tmp_path):
    (tmp_path / "private.txt").write_text("private")
    document = (
        f'<!DOCTYPE d [<!ENTITY e SYSTEM "{(tmp_path / "private.txt").as_uri()}">]>'
        f"<w:document {builders.WORD}><w:body><w:p><w:r><w:t>public &e;</w:t></w:r></w:p></w:body></w:document>"
    )
    assert text_of(builders.archive({"word/document.xml": document}), "a.docx") == "public"


def test_unsupported(refusal):
    assert is_supported("견적.최종.HWP")
    assert not any(map(is_supported, ["a.exe", "pdf", "a.pdf.bak"]))
    assert refusal(b"text", "a.exe").reason == "unsupported"
    assert refusal(b"BLENDER\0\0", "a.unknown").reason == "unsupported"
