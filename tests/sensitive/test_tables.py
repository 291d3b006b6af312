import csv
import io

import pytest

from ai_workspace.sensitive import find_sensitive, mask_document, mask_table


def extracted(rows):
    return "\n".join(" | ".join(row).rstrip(" |").strip() for row in rows)


def separated(delimiter, **options):
    def write(rows):
        csv.writer(text := io.StringIO(), delimiter=delimiter, **options).writerows(rows)
        return text.getvalue()

    return write


def markdown(rows):
    return "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


FORMS = [extracted, markdown, separated(","), separated(";"), separated("\t"), separated(",", quoting=csv.QUOTE_ALL)]
# A row a line, with « before each cell that must be masked.
TABLES = {
    "credential": [
        "Site|Username|Password\nA|kim|«Aaa!2026x\nShops\nwiki|guest\nB|lee|«tulipgarden\nC|park|n/a\n|choi|«0042",
        "사이트|비밀번호\n은행|«Bnk!2026aa\n카페|«우리집강아지\n메일|별도 전달\n공유기|«admin",
        "거래처|ID/PW|비고\n가|kim / «pw77!|공용\n나|lee/«tulip\n다|«Only1234",
        "Vendor|Plan|Wi-Fi password (guest)\nA|Basic|«correct horse battery\nB|Pro|«a,b;c1",
        "구분|비 밀 번 호|PIN|CVC\n법인|«qwer1234|«4821|«123",
        "Password|Expires|Used for\n«tulip|May|Wiki",
        "Service|API key\nMaps|«Zk3j9QpL0x7TmV2b\nMail|not issued",
        "이름|PW|메모\n가|«x1!y2|a\n사이트|아이디|비밀번호\n나|kim|«tulip",
    ],
    "resident number": [
        "성명|주민등록번호\n가|«102033123451\n나|«2103053456781\n퇴사자\n다|«1013123456\n라|900101-1******",
        "성명|주민등록번호||부서\n가|«900101|«1234567|영업\n나|«10203|«3123451|총무",
        "성명|주민번호 앞자리|뒷자리\n가|«900101|«1234567",
        "성명|생년월일|주민번호 뒷자리\n가|900101|«1234567",
        "상호|주민(사업자)등록번호\n가|123-45-67890\n나|«2103053456781\n다|«9.001011234568E+12",
    ],
    "card number": ["이름|카드번호\n가|«1234-5678-9012-3456", "Holder|Card no.|||\nAnn|«4111|«1111|«1111|«1112"],
    "nothing": [
        "은행|계좌번호\n가|4111111111111111\n나|900101-1234568",
        "상호|법인등록번호\n가|200111-3234567",
        "Test|Pass|Fail\nlogin|1284|none",
        "Method|Password|Token\nBasic|required|no\nOAuth|not used at all|yes",
        "필드|설명|형식\nuserId|아이디|String\nuserPw|비밀번호|String\nuserNm|이름|String",
        "Pin|Name\n1|GPIO12\n2|VCC",
        "지역|주민 수\n가|1234567",
    ],
}
CASES = [(kind, table) for kind, tables in TABLES.items() for table in tables]


def both(kind, table):
    rows = [line.split("|") for line in table.split("\n")]
    plain = [[cell.replace("«", "") for cell in row] for row in rows]
    return plain, [[cell.split("«")[0] + f"[masked {kind}]" * ("«" in cell) for cell in row] for row in rows]


@pytest.mark.parametrize(("kind", "table"), CASES, ids=range(len(CASES)))
def test_a_column_is_masked_by_its_heading_in_every_form(kind, table):
    plain, masked = both(kind, table)
    assert mask_table(plain[0], plain[1:]) == (masked[0], masked[1:])
    for form in FORMS:
        text = mask_document(f"[Sheet 1]\n\n{form(plain)}\n\nThat is all, thanks")[0]
        assert text.replace('"', "") == f"[Sheet 1]\n\n{form(masked)}\n\nThat is all, thanks".replace('"', "")
        assert mask_document(text) == (text, 0)


@pytest.mark.parametrize(
    "text",
    [
        "Site | PW\nA | «Aa!2026»\n\nAcme\n\n[Page 2]\n\nB | «Bb!2026»\nC | «tulip»",
        "Site | PW\nA | «Aa!2026»\n\nItem | Price\nDesk | 120000",
        "Site | Note | Password\nA | x | y | «Aa!2026»\nB | z | «a|b1234»",
        'name,note,password\nA,"one, two\n\nthree",«tulip»\n\nB,,«daisy»',
        "사이트 아이디 비밀번호\n국민 은행 kim «Bnk2026aa»\n메일 «Ml2026bb»\n위 계정은 2026 년 말에 모두 바꿀 예정",
        "Host     User    Password\ndb one   app     «s3cretly»",
        "ID | [hidden: PW^1]\n[hidden row] a | [hidden: «tulip»]\nb | [merged with above]\nc | ~~«daisy»~~",
        "비밀번호\n«Aa!2026»\n«482913»",
        "아이디 | kim | lee\n비밀번호 | «Aa!2026» | «Bb2026x»\n부서 | 영업 | 총무",
        "아이디 | kim | 비밀번호 | «Aa!2026»\n이름 | 김 | 부서 | 영업",
        '[\n  ["site", "user", "password"],\n  ["a", "kim", "«Aa2026x»"]\n]',
        "성명 | 김 | 주민등록번호 | «210305 | - | 3456781»",
        '{"주민번호": «102033123451»}',
        "주문번호 | 금액\n1 | 2\n이름 | 결제\n가 | «4111111111111111»",
    ],
)
def test_tables_with_breaks_and_odd_shapes(text):
    plain = text.replace("«", "").replace("»", "")
    expected = [piece.partition("»")[0] for piece in text.split("«")[1:]]
    hidden = " ".join(plain[finding.start : finding.end] for finding in find_sensitive(plain))
    assert hidden == " ".join(expected)


def test_a_table_of_cells_is_masked_for_what_no_heading_names():
    token = "gh" + "p_" + "a1B2" * 9
    assert mask_table([token, "b"], [[], ["x\ny|z", f"see {token} too"]]) == (
        ["[masked credential]", "b"],
        [[], ["x\ny|z", "see [masked credential] too"]],
    )


@pytest.mark.parametrize(
    ("row", "masked"),
    [
        ("Password: |  | Xk9!mmQz", "Password: |  | [masked credential]"),
        ("비밀번호 |  |  | Xk9!mmQz", "비밀번호 |  |  | [masked credential]"),
        ("Card no | 4111 | 1111 | 1111 | 1111", "Card no | [masked card number]"),
        ("Card | 2023 | 2024 | 2025 | 2026", "Card | 2023 | 2024 | 2025 | 2026"),
    ],
)
def test_a_labelled_value_is_masked_past_empty_cells_and_across_boxes(row, masked):
    assert mask_document(row)[0] == masked
