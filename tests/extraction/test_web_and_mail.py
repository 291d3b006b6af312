import base64
import struct
from email.message import EmailMessage

import pytest
from compressed_rtf import compress

from tests.extraction import builders
from tests.extraction.test_pdf_and_scans import saved, scan
from tests.support import documents


def test_html_keeps_all_that_a_reader_sees(extract):
    page = (
        "<title>안내</title><style>p{}</style><header>머리</header><nav>차례</nav><main><h1>견적</h1>"
        "<p>-500,000원<br>7</p><ul><li>○○상사</li></ul><p><del>700</del><ins>8</ins><b>20</b>만원</p>"
        '<form><label>수량</label><input value="3"><input type="hidden" value="x"></form>'
        "<details><summary>요약</summary></details><script>run()</script></main></body></html><p>꼬리</p>"
    )
    found = extract(page, "a.html")
    assert found.text.split("\n\n") == [
        *("머리", "차례", "견적", "-500,000원", "7"),
        *("○○상사", "~~700~~820만원", "수량 3", "요약", "꼬리"),
    ]
    assert (found.title, found.passages[0].location) == ("안내", "견적")


def test_html_cells_stay_under_their_columns(text_of):
    page = (
        '<table><caption>단가</caption><tr><td rowspan="2">교육<td>1<br>2<td>350'
        '<tr><td>3<td>400<tr><td colspan="2">합계<td>750</table>'
    )
    assert text_of(page, "a.html") == "단가\n\n교육 | 1 2 | 350\n교육 | 3 | 400\n합계 |  | 750"


@pytest.mark.parametrize("tag", ["<div>", "<font>"])
def test_html_with_hundreds_of_unclosed_tags_is_read_to_its_end(text_of, tag):
    assert text_of("".join(f"{tag}줄{n} " for n in range(600)), "a.html").split() == [f"줄{n}" for n in range(600)]


@pytest.mark.parametrize(("label", "encoding"), [("euc-kr", "cp949"), ("utf-8", "cp949"), ("euc-kr", "utf-8")])
def test_html_whose_label_is_wrong(text_of, label, encoding):
    assert text_of(f'<meta charset="{label}"><p>똠방각하 귀하</p>'.encode(encoding), "a.htm") == "똠방각하 귀하"


def test_epub_follows_its_spine(extract):
    chapter = '<?xml version="1.0"?><html><head><title/></head><body><p>{}</p></body></html>'
    found = extract(builders.epub(chapter.format("첫 장"), chapter.format("둘째 장")), "a.epub")
    assert (found.title, found.text) == ("책", "첫 장\n\n둘째 장")


def test_mail_with_attachments(extract):
    earlier = EmailMessage()
    earlier["Subject"] = "지난 메일"
    earlier.set_content("이전 금액 900")
    mail = EmailMessage()
    mail["Subject"], mail["From"] = "견적 송부", "김민준 <kim@example.com>"
    mail.set_content("View this message as HTML.")
    mail.add_alternative("<p>첨부를 보세요</p>", subtype="html")
    mail.add_attachment(documents.pdf("합계 820만원"), "application", "pdf", filename="견적서.pdf")
    mail.add_attachment(b"broken", "application", "pdf", filename="b.pdf")
    mail.add_attachment(earlier)
    found = extract(mail.as_bytes(), "a.eml")
    assert found.title == "견적 송부"
    assert found.text.startswith("Subject: 견적 송부\nFrom: 김민준 <kim@example.com>\n\n첨부를 보세요")
    assert "[attachment 견적서.pdf, page 1]\n\n합계 820만원" in found.text
    assert "[attachment b.pdf]\n\n[not read: The file is damaged" in found.text
    assert found.text.endswith("Subject: 지난 메일\n\n이전 금액 900")


@pytest.mark.parametrize("encoded", [True, False])
def test_korean_mail_is_cp949_whatever_it_says(text_of, encoded):
    words = "똠방각하 귀하".encode("cp949")
    subject = b"=?ks_c_5601-1987?B?" + base64.b64encode(words) + b"?=" if encoded else words
    mail = b"Subject: Re: " + subject + b"\r\nContent-Type: text/plain; charset=euc-kr\r\n\r\n" + words
    assert text_of(mail, "a.eml") == "Subject: Re: 똠방각하 귀하\n\n똠방각하 귀하"


def outlook(header_size, streams, numbers=()):
    table = bytes(header_size) + b"".join(struct.pack("<HHIQ", 3, key, 0, value) for key, value in numbers)
    named = {
        key if key.startswith("__") else f"__substg1.0_{key}": value.encode("utf-16-le")
        if isinstance(value, str)
        else value
        for key, value in streams.items()
    }
    return {"__properties_version1.0": table, **named}


def test_outlook_message_with_a_file_and_a_message_attached(text_of):
    inner = outlook(24, {"0037001F": "지난 메일", "10090102": compress(rb"{\rtf1 Earlier fee 900}")})
    streams = {
        "0037001E": "견적 송부".encode("cp949"),
        "1000001F": "첨부를 보세요",
        "__recip_version1.0_#00000000": outlook(8, {"3001001F": "김민준", "39FE001F": "k@example.com"}, [(0xC15, 2)]),
        "__attach_version1.0_#00000000": outlook(8, {"3707001F": "단가.csv", "37010102": b"a,b\n1,2"}),
        "__attach_version1.0_#00000001": outlook(8, {"3001001F": "전달", "3701000D": inner}),
    }
    assert text_of(builders.compound(outlook(32, streams, [(0x3FFD, 949)])), "a.msg").split("\n\n") == [
        *("Subject: 견적 송부\nCc: 김민준 <k@example.com>", "첨부를 보세요", "[attachment 단가.csv]", "a | b\n1 | 2"),
        *("[attachment 전달]", "Subject: 지난 메일", "Earlier fee 900"),
    ]


def test_a_scan_pasted_into_an_attachment_waits_for_ocr(extract):
    pasted = builders.archive(builders.parts_of(builders.word("")) | {"word/media/a.png": saved(scan())})
    mail = EmailMessage()
    mail.set_content("The signed order is attached. " * 5)
    mail.add_attachment(pasted, "application", "octet-stream", filename="a.docx")
    found = extract(mail.as_bytes(), "a.eml")
    assert found.ocr_pending and found.text.endswith("[attachment a.docx, picture 1]\n\n[scan not read: needs OCR]")


def test_an_inline_file_is_read_and_a_style_sheet_is_not(text_of):
    mail = EmailMessage()
    mail.set_content("Prices")
    mail.add_attachment("a,b\n1,2", subtype="csv", filename="p.csv", disposition="inline", cid="<p>")
    mail.add_attachment("p {}", subtype="css", filename="s.css", disposition="inline", cid="<s>")
    assert text_of(mail.as_bytes(), "a.eml") == "Prices\n\n[attachment p.csv]\n\na | b\n1 | 2"


@pytest.mark.parametrize(
    ("page", "shown"),
    [
        ('<span style="DISPLAY: none">9<b>9</b></span>500', "[hidden: 99]500"),
        ("<p>1<i hidden>99</i><i hidden> </i>500", "1[hidden: 99] 500"),
        ('<span style="color:red;text-decoration:line-through"><s>400</s></span>300', "~~400~~300"),
        ('<table><tr><td colspan="2" style="text-decoration: line-through">400<td>300</table>', "~~400~~ |  | 300"),
        ('<body style="display:none"><p style="backface-visibility:hidden">500', "500"),
        ('<ol><li value="7">x<li>y</ol>', "7. x\n\n8. y"),
        ('<ol type="a"><li>x<li type="I">y</ol>', "a. x\n\nII. y"),
        ("<ol reversed><li>x<li>y</ol>", "2. x\n\n1. y"),
    ],
)
def test_html_styles_and_list_numbers(text_of, page, shown):
    assert text_of(page, "a.html") == shown
