"""Objects, hidden text and controls in the binary formats and in OpenDocument."""

import io
import struct
import zlib

import olefile
import pytest

from tests.extraction import builders
from tests.extraction.builders import hwp_paragraph, hwp_record
from tests.extraction.test_as_shown import packaged

NOTE = {"\x01Ole10Native": packaged(b"a.txt", b"Extra 63,000")}


def record(kind, body=b""):
    return struct.pack("<HH", kind, len(body)) + body


def xls_stream():
    """Two rows of one number each. The first is struck through and the second hidden."""
    fonts = b"".join(record(0x31, struct.pack("<2xH10x", flags) + b"\1\0A") for flags in (0, 8))
    head = record(0x809, struct.pack("<4H8x", 0x600, 5, 0, 0)) + fonts
    head += b"".join(record(0xE0, struct.pack("<H2xH14x", font, 0xFFF4)) for font in (0, 1))
    head += record(0x85, struct.pack("<IH", len(head) + 17, 0) + b"\1\0S") + record(0x0A)
    sheet = record(0x809, struct.pack("<4H8x", 0x600, 0x10, 0, 0)) + record(
        0x208, struct.pack("<H4xH4xI", 1, 255, 0x20)
    )
    sheet += record(0x203, struct.pack("<3Hd", 0, 0, 1, 900)) + record(0x203, struct.pack("<3Hd", 1, 0, 0, 780))
    return head + sheet + record(0x0A)


def streams_of(sample):
    with olefile.OleFileIO(io.BytesIO(builders.sample(sample))) as container:
        return {path[0]: container.openstream(path).read() for path in container.listdir() if len(path) == 1}


def test_xls_strikes_hides_and_holds_objects(text_of):
    text = text_of(builders.compound({"Workbook": xls_stream(), "MBD0001": NOTE}), "a.xls")
    assert text.startswith("[sheet S]\n\n~~900~~\n[hidden row] 780\n\n[embedded a.txt]\n\nExtra 63,000")


def test_doc_holds_objects(text_of):
    objects = {"ObjectPool": {"_1": {"Workbook": xls_stream()}, "_2": NOTE, "_3": {"Other": b"x"}}}
    text = text_of(builders.compound(streams_of("contract.doc") | objects), "a.doc")
    assert "820만원" in text and "~~900~~" in text and "Extra 63,000" in text
    assert text.endswith("[not read: an embedded object]")


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        (b"\x3c\x08\1", "700만원만원이다."),
        (b"\0\x08\1\x3c\x08\0", "700만원만원이다."),
        (b"\x37\x08\1\x53\x2a\0", "700만원~~820~~만원이다."),
        (b"\x53\x2a\1", "700만원~~820~~만원이다."),
    ],
    ids=["hidden", "deleted and not hidden", "struck and not twice", "struck twice"],
)
def test_doc_hides_and_strikes(text_of, settings, shown):
    streams = streams_of("contract.doc")
    body, table = bytearray(streams["WordDocument"]), streams["1Table"]
    # Replace the one page of character formats: plain, then `settings` on the amount, then plain.
    (listing,) = struct.unpack_from("<I", body, 0xFA)
    first, last, page = struct.unpack_from("<3I", table, listing)
    start = body.index("820".encode("utf-16-le"))
    formats = struct.pack("<4I3B", first, start, start + 6, last, 0, 100, 0).ljust(200, b"\0")
    body[page * 512 : page * 512 + 512] = (formats + bytes([len(settings)]) + settings).ljust(511, b"\0") + b"\3"
    assert shown in text_of(builders.compound(streams | {"WordDocument": bytes(body)}), "a.doc")


def test_ppt_holds_a_workbook_with_macros(text_of):
    inner = builders.compound({"Workbook": xls_stream(), "_VBA_PROJECT_CUR": {"dir": b"x"}})
    packed = struct.pack("<I", len(inner)) + zlib.compress(inner)
    streams = streams_of("proposal.ppt")
    streams["PowerPoint Document"] += struct.pack("<HHI", 0x10, 0x1011, len(packed)) + packed
    assert "~~900~~" in text_of(builders.compound(streams), "a.ppt")


def test_hwp_holds_objects(text_of):
    shape = hwp_record(71, 1, b" osg") + hwp_record(76, 2, b"elo$") + hwp_record(84, 3, struct.pack("<12xH", 1))
    inner = builders.compound(NOTE)
    streams = hwp_record(18, 0, struct.pack("<HH", 2, 1)), hwp_paragraph("앞") + shape, bytes(4) + inner
    info, section, item = (zlib.compress(stream)[2:-4] for stream in streams)
    header = b"HWP Document File".ljust(36, b"\0") + b"\1\0\0\0"
    tree = {"FileHeader": header, "DocInfo": info, "BodyText": {"Section0": section}, "BinData": {"BIN0001.OLE": item}}
    assert text_of(builders.compound(tree), "a.hwp").startswith("앞\n\n[embedded a.txt]\n\nExtra 63,000")


@pytest.mark.parametrize(
    ("control", "shown"),
    [
        ('<text id="a" value="12" current-value="36"/>', "36"),
        ('<formatted-text id="a" value="12"/>', "12"),
        ('<listbox id="a"><option selected="true"/><option label="36" current-selected="true"/></listbox>', "36"),
        ('<listbox id="a"><option label="12"/><option label="36" selected="true"/></listbox>', "36"),
        ('<checkbox id="a" label="36" current-state="checked"/>', "☑ 36"),
    ],
)
def test_opendocument_controls(text_of, control, shown):
    body = f'<forms><form>{control}</form></forms><p>Months<draw:control control="a"/></p>'
    assert text_of(builders.opendocument("text", body), "a.odt") == f"Months {shown}"
