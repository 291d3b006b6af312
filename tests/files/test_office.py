import base64
import datetime
import io
import random
import zipfile

import docx
import openpyxl
import pytest
import xlsxwriter
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfReader, PdfWriter

from ai_workspace.api.errors import HubError
from ai_workspace.api.office import EditDocument
from tests.files.project import Project
from tests.support import documents
from workspace_files.office.sheets import set_cells
from workspace_files.office.word import replace_text
from workspace_search.extraction import ocr_available

needs_tesseract = pytest.mark.skipif(not ocr_available(), reason="a picture that OCR cannot read is refused")


def saved(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def parts(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def rezipped(data, name, old, new):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for each, content in parts(data).items():
            assert each != name or old.encode() in content
            archive.writestr(each, content.replace(old.encode(), new.encode()) if each == name else content)
    return buffer.getvalue()


def changed_parts(before, after):
    return {name for name, content in parts(before).items() if parts(after).get(name) != content}


def request(operation, **inputs):
    ids = {"projectId": "0" * 32, "requestId": "r", "expectedHash": "0" * 64}
    return EditDocument(**ids, path="a", operation=operation, **inputs)


def contract():
    document = docx.Document()
    paragraph = document.add_paragraph("계약금액은 ")
    for piece in ("4,5", "00만", "원"):
        paragraph.add_run(piece).bold = True
    paragraph.add_run("으로 한다.").italic = True
    document.add_table(1, 1).cell(0, 0).text = "ExampleCo\tSeoul"
    document.sections[0].header.paragraphs[0].text = "ExampleCo"
    return saved(document.save)


def workbook():
    book = xlsxwriter.Workbook(buffer := io.BytesIO())
    sheet, other = book.add_worksheet("견적 1"), book.add_worksheet("Sum")
    money = book.add_format({"num_format": "#,##0"})
    sheet.write_column("A1", [1000, 2000], money)
    sheet.write_formula("A3", "=SUM(A1:A2)", money, 3000)
    sheet.write_formula("B3", '=A2*2&"A1"', None, "4000A1")
    sheet.merge_range("C1:D1", "Title")
    sheet.add_table("F1:G3")
    sheet.write_array_formula("H1:H2", "{=A1:A2*3}", None, 3000)
    other.write_formula("A1", "='견적 1'!$A$3*1.1", None, 3300)
    chart = book.add_chart({"type": "bar"})
    chart.add_series({"values": "='견적 1'!$A$1:$A$2"})
    sheet.insert_chart("J1", chart)
    book.close()
    return buffer.getvalue()


def test_a_new_docx_reads_back_through_searchs_extractor(project):
    content = "# 견적서\n\n합계 **2,200,000원** <b>&\n- one\n| Item | Price |\n|---|---|\n| Training | 2 |"
    assert project.propose("document_edit", path="a.docx", operation="create_docx", content=content)["state"] == "done"
    read = project.read("a.docx")
    assert (
        read["kind"] == "document" and "합계 2,200,000원 <b>&" in read["content"] and "Training | 2" in read["content"]
    )
    assert [each.style.name for each in docx.Document(project.folder / "a.docx").paragraphs] == [
        "Heading 1",
        "Normal",
        "List Bullet",
    ]


def test_text_is_replaced_across_runs_and_the_rest_is_kept(hub):
    project = Project(hub, files={"a.docx": (before := contract())})
    edits = [{"oldText": "계약금액은 4,500만원", "newText": "계약금액은 5,000만원"}]
    job = project.change("document_edit", "a.docx", operation="replace_text", edits=edits)
    runs = docx.Document(project.folder / "a.docx").paragraphs[0].runs
    assert [(run.text, run.bold, run.italic) for run in runs if run.text] == [
        ("계약금액은 ", None, None),
        ("5,000만원", True, None),
        ("으로 한다.", None, True),
    ]
    assert changed_parts(before, project.bytes("a.docx")) == {"word/document.xml"}
    assert "+계약금액은 5,000만원으로 한다." in project.agent.tool("file_diff", jobId=job["id"])["diff"]
    project.propose("file_restore", jobId=job["id"])
    assert project.bytes("a.docx") == before


def test_a_diff_says_when_masks_may_hide_the_change(hub):
    book = openpyxl.Workbook()
    book.active.append(["Pay by card 4539 1488 0343 6467", "Due in May"])
    project = Project(hub, "review", {"a.xlsx": saved(book.save)})

    def notices(*cells):
        job = project.change("document_edit", "a.xlsx", operation="set_cells", cells=list(cells))
        return " ".join(hub.api("GET", f"/jobs/{job['id']}/diff")["notices"])

    card = {"cell": "A1", "text": "Pay by card 4556 7375 8689 9855"}
    assert "cannot show the change" in notices(card) and "masked" in notices(card, {"cell": "B1", "text": "June"})


def test_any_split_into_runs_gives_the_same_text():
    chance = random.Random(1)
    for _ in range(40):
        text = "".join(chance.choices("ab 가\t,", k=12)) + "|" + "".join(chance.choices("ab 가", k=12))
        cuts = [0, *sorted(chance.sample(range(25), 5)), 25]
        document = docx.Document()
        paragraph = document.add_paragraph()
        for start, end in zip(cuts, cuts[1:], strict=False):  # noqa: RUF007
            paragraph.add_run(text[start:end])
        old, new = (
            text[chance.randrange(13) : chance.randrange(13, 26)],
            "".join(chance.choices("ab \n|", k=chance.randrange(6))),
        )
        edited = replace_text(request("replace_text", edits=[{"oldText": old, "newText": new}]), saved(document.save))
        assert docx.Document(io.BytesIO(edited)).paragraphs[0].text == text.replace(old, new)


def test_repeated_text_needs_all_and_tracked_text_is_refused():
    edit = {"oldText": "ExampleCo", "newText": "NewCo"}
    with pytest.raises(HubError, match="occurs 2 times"):
        replace_text(request("replace_text", edits=[edit]), contract())
    edited = docx.Document(io.BytesIO(replace_text(request("replace_text", edits=[edit | {"all": True}]), contract())))
    assert (edited.tables[0].cell(0, 0).text, edited.sections[0].header.paragraphs[0].text) == ("NewCo\tSeoul", "NewCo")
    tracked = rezipped(
        contract(), "word/document.xml", "<w:body>", "<w:body><w:p><w:ins><w:r><w:t>later</w:t></w:r></w:ins></w:p>"
    )
    with pytest.raises(HubError, match="tracked change"):
        replace_text(request("replace_text", edits=[{"oldText": "later", "newText": "x"}]), tracked)


def test_cells_are_set_values_stay_values_and_no_stale_total_is_left(hub):
    project = Project(hub, files={"a.xlsx": (before := workbook())})
    cells = [
        {"cell": "a1", "number": 1500},
        {"cell": "B9", "text": "=1+1"},
        {"cell": "A9", "text": " 007 "},
        {"cell": "A7", "formula": "=A1+1"},
        {"cell": "B7", "boolean": False},
        {"cell": "C7", "date": "2026-03-01"},
        {"cell": "C1"},
    ]
    assert (
        project.change("document_edit", "a.xlsx", operation="set_cells", sheet="견적 1", cells=cells)["state"] == "done"
    )
    sheet = openpyxl.load_workbook(project.folder / "a.xlsx")["견적 1"]
    assert [(sheet[cell["cell"]].value, sheet[cell["cell"]].data_type) for cell in cells] == [
        (1500, "n"),
        ("=1+1", "s"),
        (" 007 ", "s"),
        ("=A1+1", "f"),
        (False, "b"),
        (datetime.datetime.fromisoformat("2026-03-01"), "d"),
        (None, "n"),
    ]
    text = project.read("a.xlsx")["content"]
    assert "1,500" in text and "4000A1" in text and "[not calculated: =SUM(A1:A2)]" in text
    assert not any(stale in text for stale in ("3,000", "3000", "3300"))
    assert changed_parts(before, project.bytes("a.xlsx")) == {
        "xl/worksheets/sheet1.xml",
        "xl/worksheets/sheet2.xml",
        "xl/styles.xml",
    }


def test_a_shared_formula_is_stale_only_in_the_rows_that_changed():
    rows = "".join(
        f"<row><c><v>{row}</v></c><c>{formula}<v>{row * 2}</v></c></row>"
        for row, formula in enumerate(['<f t="shared" si="0" ref="B1:B3">A1*2</f>', *['<f t="shared" si="0"/>'] * 2], 1)
    )
    book = rezipped(
        saved(openpyxl.Workbook().save),
        "xl/worksheets/sheet1.xml",
        "<sheetData></sheetData>",
        f"<sheetData>{rows}</sheetData>",
    )
    edited = set_cells(request("set_cells", cells=[{"cell": "A3", "number": 9}]), book)
    assert [cell.value for cell in openpyxl.load_workbook(io.BytesIO(edited), data_only=True).active["B"]] == [
        2,
        4,
        None,
    ]
    with pytest.raises(HubError, match="fills all of B1:B3"):
        set_cells(request("set_cells", cells=[{"cell": "B1", "number": 9}]), book)


@pytest.mark.parametrize(
    ("sheet", "cell", "cause"),
    [
        (None, {"cell": "A1"}, "견적 1, Sum"),
        ("견적 1", {"cell": "D1"}, "merged C1:D1"),
        ("견적 1", {"cell": "F1"}, "table's heading"),
        ("견적 1", {"cell": "H2"}, "fills all of H1:H2"),
        ("sum", {"cell": "ZZZ1"}, "XFD"),
        ("sum", {"cell": "A1", "formula": "SUM(1"}, "left open"),
        ("sum", {"cell": "A1", "text": "\x07"}, "control characters"),
    ],
)
def test_a_cell_that_cannot_be_set_safely_is_refused(sheet, cell, cause):
    with pytest.raises(HubError, match=cause):
        set_cells(request("set_cells", sheet=sheet, cells=[cell]), workbook())


def test_pdf_pages_are_selected_or_the_loss_is_named(hub):
    writer = PdfWriter()
    for word in ("first", "second", "third"):
        writer.append(io.BytesIO(documents.pdf(word)), outline_item=word)
    writer.metadata = {"/Title": "Offer"}
    plain = saved(writer.write)
    writer.add_attachment("terms.txt", b"terms")
    project = Project(hub, files={"a.pdf": plain, "b.pdf": saved(writer.write), "c.pdf": plain[:200]})

    def select(path, **more):
        return project.change("document_edit", path, operation="select_pages", **{"pages": [3, 1]} | more)

    assert "3 pages" in select("a.pdf", pages=[4])["message"] and select("a.pdf")["state"] == "done"
    reader = PdfReader(project.folder / "a.pdf")
    assert [page.extract_text().strip() for page in reader.pages] == ["third", "first"]
    assert (reader.metadata.title, len(reader.outline)) == ("Offer", 2) and b"second" not in project.bytes("a.pdf")
    assert "its attachments" in select("b.pdf")["message"] and select("b.pdf", destination="d.pdf")["state"] == "done"
    assert select("c.pdf")["code"] == "extraction_failed"


@needs_tesseract
@pytest.mark.anyio
async def test_a_preview_reaches_the_official_client_as_a_bounded_image(hub):
    noise = Image.frombytes("RGB", (2400, 1200), random.Random(1).randbytes(2400 * 1200 * 3))
    project = Project(hub, files={"a.png": saved(lambda to: noise.save(to, "png", compress_level=0)), "b.png": "text"})
    async with project.agent.mcp() as client:
        result = await client.call_tool("image_preview", {"projectId": project.id, "path": "a.png"})
    picture = base64.b64decode(result.content[1].data)
    assert max(Image.open(io.BytesIO(picture)).size) <= 1568 and len(picture) <= 700_000
    assert result.structured_content["width"] == 2400 and "data" not in result.structured_content
    assert project.ask("image_preview", path="b.png")["code"] == "invalid_request"


@needs_tesseract
def test_a_picture_that_shows_a_secret_is_refused_and_no_picture_keeps_its_metadata(hub):
    def picture(text, kind, **options):
        page = Image.new("RGB", (900, 160), "white")
        ImageDraw.Draw(page).text((40, 50), text, fill="black", font=ImageFont.load_default(40))
        return saved(lambda to: page.save(to, kind, **options))

    (exif := Image.Exif())[0x010E] = "wombat"
    secret = picture("Card number 4111 1111 " + "1111 1111", "gif")
    plain = picture("Please pay before Friday", "jpeg", exif=exif, comment="wombat", xmp=b"wombat")
    project = Project(hub, files={"card.gif": secret, "card.txt": secret, "note.jpg": plain})
    assert {project.ask("image_preview", path=path)["code"] for path in ("card.gif", "card.txt")} == {"not_allowed"}
    shown = base64.b64decode(
        hub.api("POST", "/files/image_preview", {"projectId": project.id, "path": "note.jpg"})["data"]
    )
    assert Image.open(io.BytesIO(shown)).size == (900, 160) and b"wombat" not in shown
