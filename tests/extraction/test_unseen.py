"""Text that its colour or an inherited style hides or strikes, and text that only scripts write."""

import pptx
import pytest
from pptx.dml.color import RGBColor
from pptx.enum.dml import MSO_THEME_COLOR

from tests.extraction import builders
from tests.extraction.builders import word
from tests.extraction.test_as_shown import written
from tests.extraction.test_spreadsheets import workbook
from tests.extraction.test_word_processors import paragraph, run

WHITE = '<w:color w:val="FFFFFF"/>'
NAVY = '<w:shd w:val="clear" w:fill="000080"/>'
FEE = f"<w:p>{run('50')}{run('0', WHITE)}{run('1', WHITE)}</w:p>"


def table(rows, properties="", cell=""):
    cells = ("".join(f"<w:tc><w:tcPr>{cell}</w:tcPr>{each}</w:tc>" for each in row) for row in rows)
    return f"<w:tbl><w:tblPr>{properties}</w:tblPr>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        (FEE, "50[hidden: 01]"),
        (table([[FEE]]), "50[hidden: 01]"),
        (table([[FEE]], cell=NAVY), "5001"),
        (table([[table([[FEE]])]], NAVY), "5001"),
        (FEE.replace("<w:p>", f"<w:p><w:pPr>{NAVY}</w:pPr>"), "5001"),
        (f"<w:p><w:txbxContent>{FEE}</w:txbxContent></w:p>", "5001"),
        (f'<w:p><anchor behindDoc="1"/></w:p>{FEE}', "5001"),
        ("<w:p>" + run("7", WHITE + '<w:highlight w:val="black"/>') + "</w:p>", "7"),
        ("<w:p>" + run("7", '<w:color w:val="000080"/>' + NAVY) + "</w:p>", "[hidden: 7]"),
        (f"<w:p>{run('900101-')}{run('1234568', WHITE)}</w:p>", "[masked resident number]"),
    ],
)
def test_docx_text_in_the_colour_of_its_background(text_of, body, shown):
    assert text_of(word(body), "a.docx") == shown


@pytest.mark.parametrize(
    ("options", "shown"),
    [("0760", "a | 1\nb\n~~c~~ | ~~3~~"), ("0600", "a | 1\nb | 2\nc | 3")],
)
def test_a_word_table_style_strikes_and_hides(text_of, options, shown):
    parts = {
        "firstRow": f'<w:rPr>{WHITE}<w:vanish w:val="0"/></w:rPr><w:tcPr>{NAVY}</w:tcPr>',
        "lastRow": '<w:rPr><w:strike/><w:vanish w:val="0"/></w:rPr>',
        "lastCol": "<w:rPr><w:vanish/></w:rPr>",
    }
    styles = "".join(f'<w:tblStylePr w:type="{kind}">{look}</w:tblStylePr>' for kind, look in parts.items())
    styles = f'<w:style w:styleId="a">{styles}</w:style><w:style w:styleId="b"><w:basedOn w:val="a"/></w:style>'
    rows = [map(paragraph, row) for row in ("a1", "b2", "c3")]
    body = table(rows, f'<w:tblStyle w:val="b"/><w:tblLook w:val="{options}"/>')
    assert text_of(word(body, styles=styles), "a.docx").replace("b |\n", "b\n") == shown


def test_xlsx_text_in_the_colour_of_its_fill(text_of):
    def fill(book, sheet):
        white = book.add_format({"font_color": "white"})
        sheet.write("A1", 1, white)
        sheet.write("B1", 2, book.add_format({"font_color": "white", "bg_color": "navy"}))
        sheet.write("C1", 3, book.add_format({"font_color": "navy", "bg_color": "navy"}))
        sheet.write("D1", 4, white)
        sheet.conditional_format("D1", {"type": "no_blanks", "format": book.add_format({"bg_color": "navy"})})
        sheet.write_rich_string("E1", "50", white, "0")
        sheet.add_table("A3:A4", {"columns": [{"header": "Fee", "header_format": white}]})
        sheet.conditional_format("F1", {"type": "cell", "criteria": "<", "value": 9, "format": white})

    text = text_of(workbook(fill), "a.xlsx")
    assert "[hidden: 1] | 2 | [hidden: 3] | 4 | 50[hidden: 0]\nFee" in text
    assert text.endswith("[a rule may hide cells in F1: 9]")


def test_pptx_text_in_the_colour_of_what_is_behind_it(text_of):
    deck = pptx.Presentation()
    for ground in ("plain", "filled", "shape behind", "shape elsewhere", "dark slide"):
        slide = deck.slides.add_slide(deck.slide_layouts[6])
        if ground.startswith("shape"):
            slide.shapes.add_shape(1, 0 if ground == "shape behind" else 900, 0, 99, 99)
        box = slide.shapes.add_textbox(9, 9, 50, 50)
        box.text_frame.text = "7"
        box.text_frame.paragraphs[0].runs[0].font.color.theme_color = MSO_THEME_COLOR.BACKGROUND_1
        if fill := {"filled": box.fill, "dark slide": slide.background.fill}.get(ground):
            fill.solid()
            fill.fore_color.rgb = RGBColor(0, 0, 80)
    assert text_of(written(deck), "a.pptx").split("\n\n")[1::2] == ["[hidden: 7]", "7", "7", "[hidden: 7]", "7"]


def test_a_master_strikes_and_hides(text_of):
    deck = pptx.Presentation()
    title, body = deck.slides.add_slide(deck.slide_layouts[1]).placeholders
    title.text, body.text = "900", "780"
    styles = deck.slide_master.element
    styles.find(".//{*}titleStyle//{*}defRPr").set("strike", "sngStrike")
    styles.find(".//{*}bodyStyle//{*}defRPr//{*}schemeClr").set("val", "bg1")
    assert text_of(written(deck), "a.pptx") == "[slide 1]\n\n~~900~~\n[hidden: 780]"


@pytest.mark.parametrize(
    ("around", "shown"),
    [
        ("{}", "50[hidden: 0]"),
        ('<p><run><tbl><tr><tc borderFillIDRef="2">{}</tc></tr></tbl></run></p>', "500"),
        ("<p><run><rect><drawText>{}</drawText></rect></run></p>", "500"),
        ('<p><run><rect textWrap="BEHIND_TEXT"/></run></p>{}', "500"),
    ],
)
def test_hwpx_text_in_the_colour_of_its_background(text_of, around, shown):
    head = (
        '<head><borderFill id="2"><fillBrush><winBrush faceColor="#000080"/></fillBrush></borderFill>'
        '<charPr id="1" textColor="#FFFFFF" shadeColor="none"/></head>'
    )
    body = around.format('<p><run><t>50</t></run><run charPrIDRef="1"><t>0</t></run></p>')
    parts = builders.parts_of(builders.hwpx(body)) | {"Contents/header.xml": head}
    assert text_of(builders.archive(parts), "a.hwpx") == shown


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ("<p>50<i>0</i>", "50[hidden: 0]"),
        ("<p><i>5<b style='color:red'>0</b></i>", "[hidden: 5]0"),
        ("<table><tr><td bgcolor=navy><i>1</i><td><font color=white>2</font></table>", "1 | [hidden: 2]"),
        ("<p style='background:#000'><i>1</i><b style='color:black'>2</b>", "1[hidden: 2]"),
        ("<p style='background:url(a.png);background-color:#fff'><i>1</i>", "1"),
        ("<p style='background:var(--brand)'><i>1</i>", "1"),
        ("<div style='position:absolute;background:#000'></div><p><i>1</i>", "1"),
        ("<link rel=stylesheet href=a.css><p><i>1</i>", "1"),
    ],
)
def test_html_text_in_the_colour_of_its_background(text_of, page, shown):
    assert text_of(f"<style>i{{color:#fff}}</style>{page}", "a.html").split("\n\n")[0] == shown


@pytest.mark.parametrize(
    ("page", "is_marked"),
    [
        ("<p>Total <script>document.write(5 * 100)</script>", True),
        ("<p>Total <b id=a>0</b><script>a.textContent = 500</script>", True),
        ("<p>Total <b id=a>0</b><script>a.innerHTML += 5</script>", True),
        ("<script src=app.js></script><body><div id=root></div>", True),
        ("<script src=counter.js></script><p>Total 500<script>if (a.innerHTML == 5) go()</script>", False),
        ("<p>Never call document.write(x)", False),
    ],
)
def test_what_scripts_write_is_marked_as_not_read(text_of, page, is_marked):
    assert text_of(page, "a.html").startswith("[not read: what this page's scripts write") == is_marked
