import io
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.extraction import builders, drawing, photos
from tests.support import documents
from workspace_search.extraction import ExtractionError, Extractor, ocr_available

KOREAN_FONT = Path("/usr/share/fonts/truetype/nanum/NanumGothic.ttf")
needs_tesseract = pytest.mark.skipif(not ocr_available(), reason="needs tesseract-ocr and tesseract-ocr-kor")
needs_font = pytest.mark.skipif(not KOREAN_FONT.exists(), reason="needs fonts-nanum to draw a Korean scan")


def scan(text="Please pay the invoice before Friday", font=None, mode="L", paper="white"):
    page = Image.new(mode, (1000, 200), paper)
    ImageDraw.Draw(page).text((40, 60), text, fill="black", font=font or ImageFont.load_default(40))
    return page


def saved(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def test_pdf_pages_are_marked(extract):
    found = extract(documents.pdf("견적서\n합계 2,200,000원", "", "끝", title="한빛 견적"), "a.pdf")
    assert found.text == "[page 1]\n\n견적서\n합계 2,200,000원\n\n[page 2]\n\n[page 3]\n\n끝"
    assert (found.title, found.ocr, found.ocr_pending) == ("한빛 견적", False, False)


def test_a_hyphen_at_a_line_end_leaves_a_word_but_not_a_code(text_of):
    text = text_of(documents.pdf("annual mainte-\nnance under order QT-\nA17"), "a.pdf")
    assert "maintenance" in text
    assert "QT-A17" in text.replace("\n", "")


def test_what_was_typed_into_a_pdf_is_kept(text_of):
    notes = (
        b"/Annots [<< /Subtype /FreeText /Rect [0 0 9 9] /Contents (Agreed) >> "
        b"<< /Subtype /Widget /FT /Tx /Rect [0 0 9 9] /T (Fee) /V (820) >>] /Contents"
    )
    text = text_of(documents.pdf("Order form").replace(b"/Contents", notes), "a.pdf")
    assert "[comment] Agreed" in text
    assert text.endswith("] 820")


@pytest.mark.parametrize(
    ("data", "filename"),
    [
        (documents.pdf(scan()), "a.pdf"),
        (saved(scan()), "a.png"),
        (builders.archive(builders.parts_of(builders.word("")) | {"word/media/a.png": saved(scan())}), "a.docx"),
    ],
    ids=["pdf", "png", "docx"],
)
def test_a_scan_needs_ocr(refusal, data, filename):
    assert refusal(data, filename).reason == "needs_ocr"


def test_a_scanned_page_among_others_is_said_to_be_unread(extract):
    found = extract(documents.pdf("표지", scan()), "a.pdf")
    assert found.text == "[page 1]\n\n표지\n\n[page 2]\n\n[scan not read: needs OCR]"
    assert (found.ocr, found.ocr_pending) == (False, True)


def test_without_tesseract_a_scan_needs_ocr(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert not ocr_available()
    with Extractor() as extractor, pytest.raises(ExtractionError) as caught:
        extractor.extract(saved(scan()), "a.png", ocr=True)
    assert caught.value.reason == "needs_ocr"


@needs_tesseract
@needs_font
def test_a_korean_scan_is_read_and_flagged(extract):
    page = scan("계약 금액은 부가세를 포함합니다", ImageFont.truetype(KOREAN_FONT, 40))
    found = extract(documents.pdf("표지", page), "a.pdf", ocr=True)
    assert found.text.startswith("[page 1]\n\n표지\n\n[page 2]\n\n[read by OCR")
    assert "부가세를 포함합니다" in found.text
    assert (found.ocr, found.ocr_pending) == (True, False)


@needs_tesseract
def test_a_transparent_picture_is_read(extract):
    assert "invoice" in extract(saved(scan(mode="RGBA", paper=(0, 0, 0, 0))), "a.png", ocr=True).text


@needs_tesseract
def test_every_page_of_a_fax_is_read(extract):
    fax = saved(scan(), "TIFF", save_all=True, append_images=[scan("The second page holds the total")])
    assert "total" in extract(fax, "a.tif", ocr=True).text.partition("[page 2]")[2]


@needs_tesseract
@needs_font
def test_a_ruled_table_scanned_sideways_keeps_its_rows(extract):
    page, font = Image.new("L", (1100, 500), "white"), ImageFont.truetype(KOREAN_FONT, 34)
    pen = ImageDraw.Draw(page)
    rows = [["품목", "수량", "금액"], ["장비 설치 작업", "12", "960,000"], ["현장 방문 점검", "35", "700,000"]]
    for top, row in zip((100, 180, 260), rows, strict=True):
        for left, cell in zip((50, 380, 710), row, strict=True):
            pen.rectangle((left, top, left + 330, top + 80), outline="black", width=2)
            pen.text((left + 20, top + 20), cell, font=font)
    text = extract(saved(page.rotate(90, expand=True)), "a.png", ocr=True).text
    assert " | 12 | 960,000\n" in text


@needs_tesseract
def test_a_picture_without_words_is_said_to_have_none(extract):
    found = extract(documents.pdf("표지", scan("")), "a.pdf", ocr=True)
    assert found.text.endswith("[page 2]\n\n[picture: OCR found no text]")
    assert (found.ocr, found.ocr_pending) == (False, False)


@needs_tesseract
def test_a_scanned_table_keeps_its_empty_cells(extract):
    rows = [["Payee", "Paid", "Received"], ["Harbour", "1,350", ""], ["Meadow", "", "2,480"], ["Orchard", "700", ""]]
    page = Image.new("L", (900, 340), "white")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            ImageDraw.Draw(page).text((50 + 300 * x, 40 + 65 * y), cell, font=ImageFont.load_default(36))
    text = extract(saved(page.rotate(2, Image.Resampling.BICUBIC, fillcolor="white")), "a.png", ocr=True).text
    assert text.endswith("Payee | Paid | Received\nHarbour | 1,350\nMeadow |  | 2,480\nOrchard | 700")


@needs_tesseract
def test_a_picture_beside_text_is_read_at_its_place(extract):
    page = [drawing.text(40, 100, "Our offer:"), drawing.picture(40, 120, 360, 72), drawing.text(40, 220, "Regards")]
    found = extract(drawing.pdf(page, image=scan("The price is 48,600 dollars")), "a.pdf", ocr=True)
    assert found.text.endswith(
        "Our offer:\n\n[read by OCR: check digits against the original]\n\nThe price is 48,600 dollars\n\nRegards"
    )


def with_a_wrong_font_map(words):
    pairs = "".join(f"<{code:02x}> <{code - 15:04x}>\n" for code in range(48, 123))
    wrong = drawing.stream(f"1 begincodespacerange <00> <ff> endcodespacerange 75 beginbfchar\n{pairs}endbfchar")
    font = "/B << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /ToUnicode 3 0 R >>"
    return drawing.pdf([drawing.text(40, 100, words, 14, font="B")], extra=[wrong], fonts=font)


def test_a_wrong_font_map_is_noticed(extract):
    found = extract(with_a_wrong_font_map("Amount payable within thirty days is 12450"), "a.pdf")
    assert found.ocr_pending
    assert "[font not read for certain: needs OCR]" in found.text


@needs_tesseract
def test_a_wrong_font_map_is_replaced_by_ocr(extract):
    found = extract(with_a_wrong_font_map("Amount payable within thirty days is 12450"), "a.pdf", ocr=True)
    assert found.text.endswith("original]\n\nAmount payable within thirty days is 12450")


@needs_tesseract
def test_codes_that_only_look_senseless_are_kept(extract):
    codes = "Parts BRKTL XPNDR FLTRS GSKTS cost 75"
    found = extract(drawing.pdf([drawing.text(40, 100, codes, 14, font="H")]), "a.pdf", ocr=True)
    assert (found.text, found.ocr) == (f"[page 1]\n\n{codes}", False)


@needs_tesseract
def test_a_photographed_receipt_is_read(extract):
    photo = photos.with_receipt(photos.scene(1, (1200, 900)), tilt=7)
    assert "Coffee beans | 18.50\nTotal | 23.30" in extract(saved(photo, "JPEG"), "a.jpg", ocr=True).text


def test_a_photograph_without_writing_never_reaches_tesseract(monkeypatch, tmp_path):
    program = tmp_path / "tesseract"
    program.write_text('#!/bin/sh\n[ "$1" = --list-langs ] && echo kor\n')  # It fails to read anything.
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    scenes = [photos.scene(seed, (1200, 900)) for seed in range(3)]
    reasons = []
    with Extractor() as extractor:
        for photo in [*scenes, photos.with_receipt(scenes[0], letter=18)]:
            with pytest.raises(ExtractionError) as caught:
                extractor.extract(saved(photo, "JPEG"), "a.jpg", ocr=True)
            reasons.append(caught.value.reason)
    assert reasons == ["empty", "empty", "empty", "extraction_failed"]


@needs_tesseract
def test_a_phones_heic_picture_is_read(extract):
    picture = (Path(__file__).parent / "samples/receipt.heic").read_bytes()
    assert "Parking fee 12.50" in extract(picture, "a.heic", ocr=True).text
