"""What styles, lists, controls and enclosed files do to a document's text."""

import base64
import io
import struct
import zlib
from email.message import EmailMessage

import docx
import pptx
import pytest
from compressed_rtf import compress
from PIL import Image

from tests.extraction import builders
from tests.extraction.builders import hwp_paragraph, hwp_record, word
from tests.extraction.test_spreadsheets import workbook
from tests.extraction.test_web_and_mail import outlook
from tests.extraction.test_word_processors import paragraph, run
from tests.support import documents


def written(document, *arguments):
    document.save(file := io.BytesIO(), *arguments)
    return file.getvalue()


PICTURE = written(Image.new("L", (400, 200), 255), "PNG")
SHEET = documents.xlsx([["증설", "63,000"]])


def test_docx_named_styles_strike_raise_and_hide(text_of):
    looks = {"old": "<w:strike/>", "note": '<w:vertAlign w:val="superscript"/>', "draft": "<w:vanish/>"}
    styles = "".join(f'<w:style w:styleId="{name}"><w:rPr>{look}</w:rPr></w:style>' for name, look in looks.items())
    styles += '<w:style w:styleId="older"><w:basedOn w:val="old"/></w:style>'
    pieces = {"900": "older", "780": "", "3": "note", "9": "draft"}
    body = "<w:p>" + "".join(run(text, f'<w:rStyle w:val="{name}"/>') for text, name in pieces.items()) + "</w:p>"
    body += '<w:p><w:pPr><w:pStyle w:val="old"/></w:pPr>' + run("10") + run("20", '<w:strike w:val="0"/>') + "</w:p>"
    low = '<w:vertAlign w:val="subscript"/>'
    body += f"<w:p>{run('H')}{run('2', low)}{run('O 50')}{run('2', low)}</w:p>"
    assert text_of(word(body, styles=styles), "a.docx") == "~~900~~780^3\n\n~~10~~20\n\nH2O 50_2"


def test_a_drop_down_shows_its_choice(text_of):
    choices = '<w:ddList><w:result w:val="1"/><w:listEntry w:val="15"/><w:listEntry w:val="45"/></w:ddList>'
    body = f"<w:p>{run('Net ')}<w:r><w:fldChar><w:ffData>{choices}</w:ffData></w:fldChar></w:r></w:p>"
    rtf = rb"{\rtf1 Net {\field{\*\fldinst FORMDROPDOWN{\*\formfield{\fftype2\ffres1{\*\ffl 15}{\*\ffl 45}}}}"
    assert text_of(word(body), "a.docx") == text_of(rtf + rb"{\fldrslt }}}", "a.rtf") == "Net 45"


def packaged(name, content):
    return b"%b\2\0%b\0%b\0\0\0\3\0\2\0\0\0t\0%b%b" % (bytes(4), name, name, struct.pack("<I", len(content)), content)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xlsx", SHEET),
        ("a.bin", builders.compound({"Package": builders.word(paragraph("증설 | 63,000"))})),
        ("a.bin", builders.compound({"\x01Ole10Native": packaged(b"a.csv", "증설\t63,000".encode())})),
    ],
    ids=["workbook", "wrapped document", "packaged file"],
)
def test_an_embedded_file_is_read_where_it_stands(extract, name, content):
    embedded = f'<w:p><w:r><w:object><OLEObject xmlns:r="{builders.RELATIONSHIPS}" r:id="x"/></w:object></w:r></w:p>'
    links = f'<Relationships><Relationship Id="x" Target="{name}"/></Relationships>'
    parts = builders.parts_of(word(paragraph("앞") + embedded + paragraph("뒤")))
    found = extract(
        builders.archive(parts | {"word/_rels/document.xml.rels": links, f"word/{name}": content}), "a.docx"
    )
    assert [line for line in found.text.split("\n\n") if line[0] != "["] == ["앞", "증설 | 63,000", "뒤"]
    assert found.passages[-1].location == ""


def with_picture(kind):
    if kind == "docx":
        document = docx.Document()
        document.add_paragraph("Before")
        document.add_picture(io.BytesIO(PICTURE))
        return written(document)
    if kind == "xlsx":
        options = {"image_data": io.BytesIO(PICTURE)}
        return workbook(lambda _, sheet: (sheet.write("A1", "Before"), sheet.insert_image("A2", "a.png", options)))
    if kind == "eml":
        mail = EmailMessage()
        mail.set_content("Before")
        mail.add_related(PICTURE, "image", "png", cid="<a>", disposition="inline")
        return mail.as_bytes()
    if kind == "rtf":
        return rb"{\rtf1 Before{\*\shppict{\pict{\*\picprop a}\pngblip %b}}\par}" % PICTURE.hex().encode()
    return f'<p>Before<img src="data:image/png;base64,{base64.b64encode(PICTURE).decode()}">'


@pytest.mark.parametrize("kind", ["docx", "xlsx", "eml", "rtf", "html"])
def test_a_picture_beside_text_waits_for_ocr(extract, kind):
    found = extract(with_picture(kind), f"a.{kind}")
    assert found.ocr_pending and found.text.endswith("Before\n\n[scan not read: needs OCR]")


def test_slides_have_their_numbers_and_merged_cells(text_of):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    frame = shapes.add_textbox(0, 0, 9, 9).text_frame
    frame.text = "대금\n납기"
    for each in frame.paragraphs:
        properties = each._p.get_or_add_pPr()
        properties.append(properties.makeelement(properties.tag.replace("pPr", "buAutoNum"), type="arabicParenR"))
    table = shapes.add_table(2, 2, 0, 99, 9, 9).table
    table.cell(0, 0).merge(table.cell(1, 0))
    for (row, column), text in {(0, 0): "교육", (0, 1): "10", (1, 0): "stale", (1, 1): "20"}.items():
        table.cell(row, column).text = text
    assert text_of(written(deck), "a.pptx") == "[slide 1]\n\n1) 대금\n2) 납기\n\n교육 | 10\n교육 | 20"


def test_a_formula_that_was_never_calculated_is_not_zero(text_of):
    data = workbook(lambda _, sheet: sheet.write_row("A1", [4, "=A1*2"]))
    assert text_of(data, "a.xlsx").endswith("4 | [not calculated: =A1*2]")
    saved_by_excel = {name: xml.replace(b'fullCalcOnLoad="1"', b"") for name, xml in builders.parts_of(data).items()}
    assert text_of(builders.archive(saved_by_excel), "a.xlsx").endswith("4 | 0")


def test_a_check_box_on_a_sheet(text_of):
    control = '<ClientData ObjectType="Checkbox"><Anchor>1,0,2,0</Anchor><Checked>1</Checked></ClientData>'
    parts = builders.parts_of(workbook(lambda _, sheet: sheet.write_comment("A1", "x")))
    parts["xl/drawings/vmlDrawing1.vml"] = f"<xml><shape><textbox>부가세 포함</textbox>{control}</shape></xml>"
    assert text_of(builders.archive(parts), "a.xlsx").endswith("[control in row 3] ☑ 부가세 포함")


def test_a_workbook_whose_parts_are_elsewhere(text_of):
    parts = builders.parts_of(SHEET).items()
    moved = {name.replace("xl/", "book/"): xml.replace(b"xl/", b"book/") for name, xml in parts}
    assert text_of(builders.archive(moved), "a.xlsx") == text_of(SHEET, "a.xlsx")


def test_hwpx_strikes_and_numbers(text_of):
    head = (
        '<head><charPr id="1"><strikeout shape="SOLID"/></charPr><charPr id="2"><strikeout shape="3D"/></charPr>'
        '<numbering id="4"><paraHead level="1" start="2">제^1조</paraHead>'
        '<paraHead level="2" numFormat="CIRCLED_DIGIT">^2</paraHead></numbering>'
        + "".join(f'<paraPr id="{n}"><heading type="NUMBER" idRef="4" level="{n}"/></paraPr>' for n in (0, 1))
    )
    runs = '<run charPrIDRef="1"><t>45</t></run><run charPrIDRef="2"><t>41</t></run>'
    parts = builders.parts_of(builders.hwpx("".join(f'<p paraPrIDRef="{n}">{runs}</p>' for n in (0, 1, 0, 1))))
    text = text_of(builders.archive(parts | {"Contents/header.xml": f"{head}</head>"}), "a.hwpx")
    assert text.split("\n\n") == [f"{label} ~~45~~41" for label in ("제2조", "①", "제3조", "①")]


def test_hwp_strikes_raises_and_numbers(text_of):
    info = b"".join(hwp_record(21, 0, struct.pack("<46xI", flags)) for flags in (0, 1 << 18, 1 << 15))
    info += hwp_record(23, 0, struct.pack("<12xH", 4) + "제^1조".encode("utf-16-le"))
    info += hwp_record(25, 0, struct.pack("<I26xH", 2 << 23, 1))
    clause = hwp_paragraph("45411") + hwp_record(68, 1, struct.pack("<6I", 0, 1, 2, 0, 4, 2))
    header = b"HWP Document File".ljust(36, b"\0") + b"\1\0\0\0"
    info, section = (zlib.compress(stream)[2:-4] for stream in (info, clause * 2))
    data = builders.compound({"FileHeader": header, "DocInfo": info, "BodyText": {"Section0": section}})
    assert text_of(data, "a.hwp") == "제1조 ~~45~~41^1\n\n제2조 ~~45~~41^1"


def styled_opendocument(kind, body):
    styles = (
        '<styles><style name="old"><text-properties text-line-through-style="solid"/></style>'
        '<style name="older" parent-style-name="old"/><style name="draft"><text-properties display="none"/></style>'
        '<list-style name="clauses"><level level="1" num-prefix="제" num-suffix="조" num-format="1"/>'
        "</list-style></styles>"
    )
    return builders.archive(builders.parts_of(builders.opendocument(kind, body)) | {"styles.xml": styles})


def test_odt_styles_and_numbers(text_of):
    item = '<list-item><p><span style-name="older">9</span>7<span style-name="draft">1</span></p></list-item>'
    data = styled_opendocument("text", f'<list style-name="clauses">{item * 2}</list>')
    assert text_of(data, "a.odt") == "제1조 ~~9~~7[hidden: 1]\n\n제2조 ~~9~~7[hidden: 1]"


def test_ods_hidden_struck_and_uncalculated_cells(text_of):
    cells = '<table-cell style-name="old"><p>9</p></table-cell><table-cell><p>7</p></table-cell>'
    body = (
        '<table name="a"><table-column/><table-column visibility="collapse"/><table-column/>'
        f'<table-row visibility="filter">{cells}<table-cell formula="of:=1+1"/></table-row></table>'
    )
    text = text_of(styled_opendocument("spreadsheet", body), "a.ods")
    assert text == "[sheet a]\n\n[hidden row] ~~9~~ | [hidden: 7] | [not calculated: =1+1]"


def test_word_saved_as_xml(text_of):
    body = f'<w:p><w:pPr><w:listPr><t val="1."/></w:listPr></w:pPr>{run("9", "<w:strike/>")}{run("7")}</w:p>'
    properties = "<DocumentProperties><Author>Kim</Author></DocumentProperties>"
    old = f"<w:wordDocument {builders.WORD}>{properties}<w:body>{body}</w:body></w:wordDocument>"
    assert text_of(old, "a.doc") == text_of(old, "a.xml") == "1. ~~9~~7"
    part = f'<part name="/word/document.xml"><xmlData><w:document {builders.WORD}><w:body>{paragraph("7")}</w:body>'
    flat = f'<?mso-application progid="Word.Document"?><package>{part}</w:document></xmlData></part></package>'
    assert text_of(flat, "a.xml") == "7"


def test_word_95_is_read_or_refused(text_of, refusal):
    def saved(flags):
        header = struct.pack("<HH6xH12xII", 0xA5DC, 104, flags, 32, 54)
        return builders.compound({"WordDocument": header + b"Fee \x13REF a\x14500\x15 today\r" + b"noise"})

    assert text_of(saved(0), "a.doc").endswith("]\n\nFee 500 today")
    assert refusal(saved(4), "a.doc").reason == "unsupported"


def test_outlook_keeps_its_code_page_and_its_formatting(text_of):
    page = rb"{\rtf1\fromhtml1{\*\htmltag1 <s>}\htmlrtf{\strike x\htmlrtf0 900\htmlrtf}\htmlrtf0{\*\htmltag2 </s>}780}"
    streams = {"0037001E": "Re: да".encode("cp1251"), "1000001F": "900780", "10090102": compress(page)}
    assert (
        text_of(builders.compound(outlook(32, streams, [(0x3FDE, 1251)])), "a.msg") == "Subject: Re: да\n\n~~900~~780"
    )


@pytest.mark.parametrize(
    ("sheet", "page", "shown"),
    [
        (".a b{text-decoration:line-through}", "<p class=a><b>12</b>15</p><b>1</b>", "~~12~~15\n\n1"),
        ("i{display:none} #a{display:inline}", "<p><i>9</i><i id=a>5</i>", "[hidden: 9]5"),
        ("@media print{i{display:none}}", "<p><i>9</i>", "9"),
        ("i{vertical-align:super}", "<p>$480<i>2</i>", "$480^2"),
        ("i::before{content:'-'}", "<p><i>300</i>", "-300"),
        ("i{margin:0 8px}", "<p><i>2</i><i>500</i>", "2 500"),
        ("i{float:right}", "<p>Boxes 2<i>500</i>", "Boxes 2 500"),
        (
            "p{display:flex}",
            "<p>Boxes<i>2</i><i>500</i></p><p><i>Tax</i><i></i><i>50</i>",
            "Boxes | 2 | 500\nTax |  | 50",
        ),
        ("dl{display:grid;grid-template-columns:repeat(2,1fr)}", "<dl><dt>a<dd>1<dt>b<dd>2</dl>", "a | 1\nb | 2"),
        ("main{display:flex}", "<main><div><p>a<p>b</div><div><p>1<p>2</div></main>", "a | 1\nb | 2"),
        ("", "<table><tr><td>a<td>1<tr hidden><td>b<td>2</table>", "a | 1\n[hidden row] b | 2"),
        ("p{display:flex}", "<table><tr><td>a<td><p><i>2</i><i>5</i></table>", "a | 2 5"),
        ("", "<p>Total<img src=a.png alt=price>", "Total\n\n[not read: a picture price]"),
    ],
)
def test_a_page_reads_as_its_styles_show_it(text_of, sheet, page, shown):
    assert text_of(f"<style>{sheet}</style>{page}", "a.html") == shown


def test_a_page_without_its_style_sheet_keeps_numbers_apart_and_says_so(text_of):
    text = text_of("<link rel=stylesheet href=a.css><p class=row><i>2</i><i>500</i>", "a.html")
    assert text.startswith("2 500\n\n[not read: a style sheet")


def test_a_password_is_masked_in_a_hidden_row_or_column(text_of):
    def fill(_, sheet):
        for number, row in enumerate([["아이디", "비밀번호"], ["kim", "Zq7!vR2pLx"], ["lee", "Wm4#tY8kQa"]]):
            sheet.write_row(number, 0, row)
        sheet.set_column("B:B", options={"hidden": True})
        sheet.set_row(0, options={"hidden": True})

    text = text_of(workbook(fill), "a.xlsx")
    assert "Zq7" not in text and "Wm4" not in text and "lee" in text
