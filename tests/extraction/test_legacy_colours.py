"""Text in the colour of its background, in RTF, OpenDocument, HWP and the binary Office formats."""

import struct
import zlib

import pytest

from tests.extraction import builders
from tests.extraction.builders import hwp_record

HIDDEN, SEEN = "50[hidden: 01]", "5001"
FEE = r"50{\cf1 01}"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (FEE, HIDDEN),
        (r"\cf1\plain 5001", SEEN),
        (r"50{\cf2\chcbpat2 01}", HIDDEN),
        (r"50{\cf1\highlight2 01}", SEEN),
        (rf"\pard\cbpat2 {FEE}\par\pard {FEE}", f"{SEEN}\n{HIDDEN}"),
        (rf"\trowd\clcbpat2\cellx9\cellx19\pard\intbl {FEE}\cell {FEE}\cell\row", f"{SEEN} | {HIDDEN}"),
        (rf"{{\shp{{\*\shpinst\shpfblwtxt1}}}}{FEE}", SEEN),
        (r"900101-{\cf1 1234568}", "[masked resident number]"),
    ],
)
def test_rtf(text_of, body, shown):
    colours = r"{\colortbl;\red255\green255\blue255;\red0\green0\blue128;}"
    assert text_of(rf"{{\rtf1{colours}{body}\par}}", "a.rtf") == shown


def odf(kind, body):
    looks = {
        "white": '<text-properties color="#ffffff"/>',
        "navy": '<table-cell-properties background-color="#000080"/>',
        "filled": '<graphic-properties fill="solid" fill-color="#000080"/>',
    }
    styles = "".join(f'<style name="{name}">{look}</style>' for name, look in looks.items())
    styles += '<style name="heading" parent-style-name="white">' + looks["navy"] + "</style>"
    parts = builders.parts_of(builders.opendocument(kind, body))
    with_styles = f"<office:automatic-styles>{styles}</office:automatic-styles><office:body>".encode()
    return builders.archive(parts | {"content.xml": parts["content.xml"].replace(b"<office:body>", with_styles)})


ODF_FEE = '<text:p>50<text:span text:style-name="white">01</text:span></text:p>'
BOX = f"<draw:frame><draw:text-box>{ODF_FEE}</draw:text-box></draw:frame>"


def row(*cells):
    inside = "".join(f'<table:table-cell table:style-name="{style}">{text}</table:table-cell>' for style, text in cells)
    return f'<table:table table:name="S"><table:table-row>{inside}</table:table-row></table:table>'


@pytest.mark.parametrize(
    ("kind", "body", "shown"),
    [
        ("text", ODF_FEE, HIDDEN),
        ("text", row(("navy", ODF_FEE), ("", ODF_FEE)), f"{SEEN} | {HIDDEN}"),
        ("text", f"<text:p>{BOX}</text:p>", SEEN),
        ("spreadsheet", row(("heading", "<text:p>a</text:p>"), ("white", "<text:p>7</text:p>")), "a | [hidden: 7]"),
        ("presentation", f"<draw:page>{BOX}</draw:page>", HIDDEN),
        ("presentation", f'<draw:page><draw:rect draw:style-name="filled"/>{BOX}</draw:page>', SEEN),
    ],
)
def test_opendocument(text_of, kind, body, shown):
    assert text_of(odf(kind, body), "a.odt").splitlines()[-1] == shown


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("colours.doc", [f"Fee {HIDDEN}", "On navy", "Marked", "Navy [hidden: on navy]", "Heading | [hidden: 77]"]),
        ("colours.xls", ["Heading | [hidden: 77]", f"Fee {HIDDEN} | [hidden: 88]", "By rule"]),
        ("colours.ppt", [f"Fee {HIDDEN}", "In a box", "Over a shape", "[hidden: Navy on navy]", "On a dark slide"]),
    ],
)
def test_the_binary_office_formats(text_of, name, expected):
    assert [line for line in text_of(builders.sample(name), name).splitlines() if line and line[:2] != "[s"] == expected


def test_hwp(text_of):
    def paragraph(level):
        text = hwp_record(66, level, bytes(22)) + hwp_record(67, level + 1, "5001\r".encode("utf-16-le"))
        return text + hwp_record(68, level + 1, struct.pack("<4I", 0, 0, 2, 1))

    info = hwp_record(20, 0, struct.pack("<32x3Ii", 1, 0x800000, 0, -1))
    info += b"".join(hwp_record(21, 0, struct.pack("<52xI4xi6x", ink, -1)) for ink in (0, 0xFFFFFF))
    body = paragraph(0) + hwp_record(71, 1, b" lbt\1\0\0\0") + hwp_record(77, 2, struct.pack("<4x2H14x", 1, 2))
    for column, fill in enumerate((1, 0)):
        body += hwp_record(72, 2, struct.pack("<8x4H16xH", column, 0, 1, 1, fill)) + paragraph(2)
    header = (b"HWP Document File".ljust(32, b"\0") + struct.pack("<II", 0x05000300, 1)).ljust(256, b"\0")
    streams = {"DocInfo": zlib.compress(info)[2:-4], "BodyText": {"Section0": zlib.compress(body)[2:-4]}}
    assert text_of(builders.compound({"FileHeader": header} | streams), "a.hwp") == f"{HIDDEN}\n\n{SEEN} | {HIDDEN}"


def test_hwpml(text_of):
    fee = '<P><TEXT CharShape="0"><CHAR>50</CHAR></TEXT><TEXT CharShape="1"><CHAR>01</CHAR></TEXT></P>'
    head = '<CHARSHAPE Id="1" TextColor="16777215" ShadeColor="4294967295"/>'
    head += '<BORDERFILL Id="1"><FILLBRUSH><WINDOWBRUSH FaceColor="8388608"/></FILLBRUSH></BORDERFILL>'
    table = f'<TABLE><ROW><CELL BorderFill="1">{fee}</CELL><CELL ColAddr="1">{fee}</CELL></ROW></TABLE>'
    document = f'<?xml version="1.0"?><HWPML><HEAD>{head}</HEAD><BODY>{table}</BODY></HWPML>'
    assert text_of(document, "a.hml") == f"{SEEN} | {HIDDEN}"


def test_xlsb(text_of):
    def record(kind, body=b""):
        return (bytes([kind]) if kind < 128 else bytes([kind & 127 | 128, kind >> 7])) + bytes([len(body)]) + body

    def wide(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    styles = record(43, bytes(12) + b"\5\0\0\0\xff\xff\xff\xff") + record(45, bytes(12))
    styles += record(45, b"\1\0\0\0\5\0\0\0\0\0\x80\xff") + record(617)
    styles += b"".join(record(47, struct.pack("<4H", 0, 0, 0, fill)) for fill in (1, 0))
    sheet = record(0, bytes(12)) + b"".join(record(5, struct.pack("<IId", at, at, 7 + at)) for at in (0, 1))
    kinds = {"s": ("worksheet", "sheet.bin"), "t": ("styles", "styles.bin")}
    links = "".join(f'<Relationship Id="{key}" Type="a/{kind}" Target="{to}"/>' for key, (kind, to) in kinds.items())
    parts = {
        "xl/workbook.bin": record(156, bytes(8) + wide("s") + wide("S")),
        "xl/_rels/workbook.bin.rels": f"<Relationships>{links}</Relationships>",
        "xl/styles.bin": styles,
        "xl/sheet.bin": sheet,
    }
    assert text_of(builders.archive(parts), "a.xlsb") == "[sheet S]\n\n7 | [hidden: 8]"
