"""A PDF reads as its page shows it."""

import textwrap
from itertools import zip_longest

import pytest
from PIL import Image

from tests.extraction.drawing import HEIGHT, patch, pdf, picture, rectangle, rule, stream, text
from workspace_search.extraction import Limits
from workspace_search.extraction.draft import Draft
from workspace_search.extraction.pipeline import read_tables
from workspace_search.extraction.readers import read_file

FIRST = (
    "The supplier delivers the goods to the yard, and the buyer checks them within a week of their arrival. "
    "Anything that is missing or broken is replaced at no cost, unless the buyer has used it already."
)
SECOND = (
    "Payment falls due a month after the check, by transfer to the account that the order names. "
    "A late payment bears interest from that day on, and the supplier may hold back further goods."
)


@pytest.fixture
def read(text_of):
    return lambda *content, **options: text_of(pdf(content, **options), "a.pdf").removeprefix("[page 1]\n\n")


def lines(x, y, texts, **options):
    return [text(x, y + 13 * index, line, **options) for index, line in enumerate(texts)]


@pytest.mark.parametrize("order", ["column by column", "line by line", "backwards"])
def test_columns_are_read_one_after_the_other(read, order):
    left, right = lines(40, 100, textwrap.wrap(FIRST, 38)), lines(310, 100, textwrap.wrap(SECOND, 38))
    across = [line for pair in zip_longest(left, right, fillvalue="") for line in pair]
    drawn = {"column by column": left + right, "line by line": across, "backwards": right + left}[order]
    title = "Terms of supply between the two parties, as signed in March"
    assert read(*drawn, text(40, 60, title)).split() == f"{title} {FIRST} {SECOND}".split()


def test_long_descriptions_keep_their_amounts_though_drawn_apart(read):
    labels, amounts = textwrap.wrap(FIRST, 50), ["10.00", "220.00", "3,000.00", "4.00", "55.00"]
    found = read(*lines(40, 100, labels), *lines(500, 100, amounts[: len(labels)], right=True))
    assert found.split("\n") == [f"{label} | {amount}" for label, amount in zip(labels, amounts, strict=False)]


def test_a_merged_cell_belongs_to_each_of_its_rows():
    grid = [rule(x, 100, x, 160) for x in (40, 140, 240, 340)] + [rule(40, y, 340, y) for y in (100, 120, 160)]
    cells = [text(45 + 100 * x, 114, cell) for x, cell in enumerate(["Region", "Shop", "Sales"])]
    cells += [text(45, 143, "North"), text(145, 134, "Mill"), text(245, 134, "70")]
    cells += [text(145, 154, "Quay"), text(245, 154, "85")]
    [table] = read_tables(pdf([*grid, rule(140, 140, 340, 140), *cells]), "a.pdf", Limits())
    assert [row.cells for row in table.rows] == [
        ["Region", "Shop", "Sales"],
        ["North", "Mill", "70"],
        ["", "Quay", "85"],
    ]
    assert (table.location, list(table.merged)) == ("page 1", [(2, 0, 3, 0)])


def test_leaders_and_currency_signs_do_not_make_cells(read):
    rows = [text(40, 100, "Cash" + "." * 20), text(200, 100, "$"), text(290, 100, "1,200", right=True)]
    rows += [text(40, 113, "Loans" + " ." * 9), text(290, 113, ".75", right=True)]
    assert read(*rows) == "Cash | $1,200\nLoans | .75"


@pytest.mark.parametrize("matrix", ["0 1 -1 0 842 0", "-1 0 0 -1 595 842", "0 -1 1 0 -300 700"])
def test_a_table_that_lies_on_its_side_keeps_its_rows(read, matrix):
    table = [*lines(40, 300, ["Rent", "Fuel"]), *lines(200, 300, ["900", "45"], right=True)]
    assert read(f"{matrix} cm\n", *table) == "Rent | 900\nFuel | 45"


def test_a_slanted_watermark_stays_out_of_the_lines(read):
    mark = "BT /H 40 Tf .7 .7 -.7 .7 60 700 Tm (DRAFT 2) Tj ET\n"
    assert read(text(40, 100, "Total"), mark, text(200, 100, "75")) == "Total | 75\n\nDRAFT 2"


def test_raised_digits_are_not_part_of_the_number(read):
    assert read(text(40, 100, "Fee $480"), text(88, 96, "2", 6), text(96, 100, "a site")) == "Fee $480^2 a site"


def test_struck_text_is_marked_and_underlined_text_is_not(read):
    assert (
        read(text(40, 100, "Price 120150 each"), rule(76, 97, 94, 97), rule(94, 102, 112, 102))
        == "Price ~~120~~150 each"
    )


def test_a_reviewers_strike_is_marked(read):
    note = f"/Annots [<< /Subtype /StrikeOut {rectangle(75, 91, 20, 12)} /Contents (Now 150) >>]"
    assert read(text(40, 100, "Price 120 each"), page=note) == "Price ~~120~~ each\n\n[comment] Now 150"


def test_a_correction_over_a_patch_replaces_what_it_covers(read):
    assert read(text(40, 100, "Total 120 net"), patch(74, 90, 22, 14), text(76, 100, "150")) == "Total 150 net"


def test_a_correction_that_an_editor_laid_over_the_page_replaces_what_it_covers(read):
    box = rectangle(74, 90, 120, 14)
    notes = (
        f"/Annots [<< /Subtype /Square {box} /IC [1 1 1] /C [1 1 1] >> << /Subtype /FreeText {box} /Contents (150) >>]"
    )
    assert read(text(40, 100, "Total 120"), page=notes) == "Total [comment] 150"


def test_blacked_out_text_is_not_given_away(read):
    assert read(text(40, 100, "Pay 9,100 now"), patch(62, 90, 34, 14, "0 g")) == "Pay [blacked out] now"


def test_a_highlighter_covers_nothing(read):
    marker = "/ExtGState << /M << /BM /Multiply >> >>"
    assert read(text(40, 100, "Pay 9,100"), patch(30, 90, 90, 14, "/M gs 1 1 0 rg"), resources=marker) == "Pay 9,100"


def test_white_text_on_a_dark_bar_is_ordinary(read):
    assert read(patch(30, 90, 90, 14, "0 g"), text(40, 100, "Total 75", style="1 g")) == "Total 75"


@pytest.mark.parametrize(
    "unseen",
    [
        text(120, 100, "or 99", style="1 g"),
        text(120, 100, "or 99", style="3 Tr"),
        text(120, 100, "or 99", 0.3),
        text(700, 100, "or 99"),
        f"q 0 0 9 9 re W n {text(120, 100, 'or 99')} Q\n",
        f"/OC /Off BDC {text(120, 100, 'or 99')} EMC\n",
    ],
    ids=["white", "invisible", "tiny", "off the page", "clipped", "on a layer that is off"],
)
def test_text_that_cannot_be_seen_is_set_apart(read, unseen):
    layer = {
        "extra": ["<< /Type /OCG /Name (Old) >>"],
        "catalog": "/OCProperties << /OCGs [3 0 R] /D << /OFF [3 0 R] >> >>",
        "resources": "/Properties << /Off 3 0 R >>",
    }
    assert read(text(40, 100, "Pay 75"), unseen, **layer) == "Pay 75\n\n[hidden: or 99]"


def test_text_printed_twice_to_look_bold_is_read_once(read):
    page = [f"Line {number} costs 1,100" for number in range(8)]
    assert read(*lines(40, 100, page), *lines(40.4, 100.3, page)) == "\n".join(page)


def test_two_amounts_printed_over_each_other_are_not_mixed(read):
    letters = [text(40 + 6 * index, 100, digit) for number in ("1234", "5678") for index, digit in enumerate(number)]
    assert read(*letters) == "1234 5678"


def test_text_in_a_form_object_stands_in_its_place(read):
    form = stream(text(0, HEIGHT, "450", 5), "/Subtype /Form /BBox [0 -9 99 99] /Matrix [2 0 0 2 0 0]")
    drawn = [f"q 1 0 0 1 200 {HEIGHT - 100} cm /X Do Q\n", *lines(40, 100, ["Rent", "Fuel"]), text(200, 113, "30")]
    assert read(*drawn, extra=[form], resources="/XObject << /X 3 0 R >>") == "Rent | 450\nFuel | 30"


def test_a_korean_word_broken_over_lines_is_whole(read):
    paragraph = ["공급자는 이번 달까지 한빛정", "밀에 장비를 납품하고 대금을", "청구한다."]
    assert (
        read(*lines(40, 100, paragraph, font="K"))
        == "공급자는 이번 달까지 한빛정밀에 장비를 납품하고 대금을\n청구한다."
    )


def test_the_lines_of_a_korean_list_stay_apart(read):
    names = ["영업부 김민수", "총무부 이영희", "개발부 박철수"]
    assert read(*lines(40, 100, names, font="K")) == "\n".join(names)


def test_form_values_stand_beside_their_labels_as_they_are_shown(read):
    fields = [
        "/FT /Tx /V (845.00)",
        "/FT /Tx",
        "/FT /Ch /Ff 131072 /Opt [[(1) (12)] [(3) (36)]] /V (3)",
        "/FT /Btn /V /Yes /AS /Yes /AP << /N << /Yes 9 0 R >> >>",
        "/FT /Tx /V (0.15) /AA << /F << /S /JavaScript /JS (AFPercent_Format) >> >> /AP << /N 9 0 R >>",
        "/FT /Tx /F 2 /V (7)",
    ]
    widgets = [
        f"<< /Subtype /Widget /T (Text{index}) {rectangle(200, 90 + 13 * index, 90, 13)} {field} >>"
        for index, field in enumerate(fields)
    ]
    listed = " ".join(f"{3 + index} 0 R" for index in range(len(fields)))
    found = read(
        *lines(40, 100, ["Lodging", "Meals", "Months", "Approved", "Discount"]),
        extra=[*widgets, stream("BT (15%) Tj ET", "/Subtype /Form /BBox [0 0 90 13]")],
        page=f"/Annots [{listed}]",
        catalog=f"/AcroForm << /Fields [{listed}] >>",
    )
    assert found == "Lodging | 845.00\nMeals\nMonths | 36\nApproved | ☑\nDiscount | 15%\n\n[hidden: Text5 7]"


def attached(name, entries=""):
    return f"/Names << /EmbeddedFiles << /Names [(a) << /F ({name}) /UF ({name}) /EF << /F 3 0 R >> {entries} >>] >> >>"


def test_the_files_of_a_portfolio_are_read(read):
    found = read(text(40, 100, "Cover"), catalog=attached("bill.pdf"), extra=[stream(pdf([text(40, 100, "Due 310")]))])
    assert found.endswith("[attachment bill.pdf, page 1]\n\nDue 310")


def test_a_file_pinned_to_a_page_is_read(read):
    pin = f"/Annots [<< /Subtype /FileAttachment {rectangle(9, 9, 9, 9)} /FS << /F (a.txt) /EF << /F 3 0 R >> >> >>]"
    assert read(text(40, 100, "Cover"), page=pin, extra=[stream("Due 310")]).endswith("[attachment a.txt]\n\nDue 310")


def test_a_rights_protected_wrapper_is_encrypted(refusal):
    catalog = attached("real.pdf", "/AFRelationship /EncryptedPayload")
    wrapper = pdf([text(40, 100, "Use another viewer")], catalog=catalog, extra=[stream(b"\x01\x02")])
    assert refusal(wrapper, "a.pdf").reason == "encrypted"


def test_an_xfa_form_gives_its_values_with_their_captions(read):
    template = (
        '<template xmlns="http://www.xfa.org/schema/xfa-template/3.3/"><field name="f1">'
        "<caption><value><text>Months</text></value></caption>"
        '<items><text>36</text></items><items save="1"><text>3</text></items></field></template>'
    )
    data = (
        '<xfa:datasets xmlns:xfa="http://www.xfa.org/schema/xfa-data/1.0/"><xfa:data><order><f1>3</f1>'
        "<line><item>Desk</item><price>410</price></line><line><item>Lamp</item><price>35</price></line>"
        "</order></xfa:data></xfa:datasets>"
    )
    form = "/AcroForm << /Fields [] /XFA [(template) 3 0 R (datasets) 4 0 R] >>"
    found = read(text(40, 100, "Please wait"), catalog=form, extra=[stream(template), stream(data)])
    assert "[form data]\n\nMonths | 36\nitem | Desk | price | 410\nitem | Lamp | price | 35" in found


def test_a_picture_between_paragraphs_is_marked_at_its_place(extract):
    page = [
        text(40, 100, "The offer:"),
        picture(40, 120, 300, 60),
        text(40, 220, "Valid for a week"),
        picture(9, 9, 12, 12),
    ]
    found = extract(pdf(page, image=Image.new("L", (30, 6))), "a.pdf")
    assert found.text == "[page 1]\n\nThe offer:\n\n[picture not read: needs OCR]\n\nValid for a week"
    assert found.ocr_pending


@pytest.mark.parametrize("text_first", [False, True])
def test_a_scanners_own_text_is_used_and_said_to_be_ocr(extract, text_first):
    scan = picture(0, 0, 595, HEIGHT)
    page = [text(40, 100, "Due 310"), scan] if text_first else [scan, text(40, 100, "Due 310", style="3 Tr")]
    found = extract(pdf(page, image=Image.new("L", (6, 8), 240)), "a.pdf")
    assert found.text == "[page 1]\n\n[read by OCR: check digits against the original]\n\nDue 310"
    assert (found.ocr, found.ocr_pending) == (True, False)


def test_the_groups_of_a_typed_number_are_not_cells(read):
    assert read(text(40, 100, "Account 1002 345 678901 holds 1 250 000")) == "Account 1002 345 678901 holds 1 250 000"


def test_cells_that_are_drawn_in_one_piece_are_still_cells(read):
    rows = "BT /H 10 Tf 13 TL 40 700 Td [(Rent ) -9000 (450)] TJ T* [(Fuel ) -9170 (300)] TJ ET"
    assert read(rows) == "Rent | 450\nFuel | 300"


def test_the_edge_of_a_covered_digit_does_not_join_the_correction(read):
    assert read(text(40, 100, "Total 640"), patch(79.5, 90, 30, 14), text(80.5, 100, "515")) == "Total | 515"


@pytest.mark.parametrize("ruled", [False, True])
def test_a_column_that_is_empty_on_the_next_page_keeps_its_place(text_of, ruled):
    def page(*rows):
        grid = [rule(x, 90, x, 116) for x in range(35, 436, 100)] + [rule(35, y, 435, y) for y in (90, 103, 116)]
        return [
            *(grid if ruled else ()),
            *(cell for x, column in enumerate(zip(*rows, strict=True)) for cell in lines(40 + 100 * x, 100, column)),
        ]

    first = page(["Payee", "Out", "In", "Balance"], ["Rent", "900", "", "100"])
    second = page(["Sale", "", "20", "120"], ["Gift", "", "30", "150"])
    assert text_of(pdf(first, second), "a.pdf").endswith("Sale |  | 20 | 120\nGift |  | 30 | 150")


def test_pages_that_there_is_no_time_to_lay_out_are_given_bare_and_marked():
    draft = Draft(Limits(), ocr=False)
    draft.deadline = 0
    read_file(pdf([text(40, 100, "Rent"), text(200, 100, "450")]), "a.pdf", draft)
    assert draft.finish().endswith("may be covered or struck]\n\nRent 450")
    assert draft.ocr_pending


@pytest.mark.parametrize("label", ["", "Card"])
def test_a_card_number_in_groups_far_apart_is_masked(read, label):
    groups = [text(100 + 45 * index, 100, group) for index, group in enumerate(["4532", "0151", "1283", "0366"])]
    assert read(text(40, 100, label), *groups).endswith("[masked card number]")


def test_a_password_far_from_its_label_is_masked(read):
    above = [text(40, 87, "Server"), text(140, 87, "Port"), text(240, 87, "Site")]
    above += [text(40, 100, "alpha"), text(140, 100, "22"), text(240, 100, "Leeds")]
    assert read(*above, text(40, 113, "Password:"), text(240, 113, "Xk29!fjq8Lm")).endswith("[masked credential]")
