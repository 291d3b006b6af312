"""A damaged document gives text or a reason. No reader of ours crashes, loops or fills its memory on one."""

import re
from collections import Counter

import pytest

from tests.extraction import builders
from tests.extraction.test_bad_files import MISNAMED, WHOLE
from tests.extraction.test_web_and_mail import outlook
from tests.fuzz.mutations import cases, damaged, damaged_inside
from tests.support import documents
from workspace_search.extraction import ExtractionError, Extractor, Limits

ROWS = [["품목", "수량", "금액"], ["교육", 2, 2200000.5]]
ODF_TABLE = (
    '<table:table table:name="a"><table:table-row table:number-rows-repeated="2">'
    '<table:table-cell table:number-columns-repeated="3" table:number-rows-spanned="2">'
    '<text:p>교육<text:s text:c="2"/>3,500</text:p></table:table-cell></table:table-row></table:table>'
)
HTML = '<h1>견적</h1><ol start="3"><li>하나</li></ol><table><tr><td colspan="2" rowspan="2">3,500</td></tr></table>'
SEEDS = (
    MISNAMED
    | WHOLE
    | {
        "table.docx": documents.docx("계약", [["교육", "3,500"]]),
        "rows.xlsx": documents.xlsx(ROWS),
        "a.pptx": documents.pptx("제안"),
        "a.ods": builders.opendocument("spreadsheet", ODF_TABLE),
        "a.odt": builders.opendocument("text", f'<text:h text:outline-level="1">계약</text:h>{ODF_TABLE}'),
        "a.epub": builders.epub(HTML),
        "a.html": HTML.encode(),
        "a.msg": builders.compound(
            outlook(32, {"0037001E": "견적".encode("cp949"), "1000001F": "합계"}, [(0x3FFD, 949)])
        ),
        "a.eml": b"Subject: =?euc-kr?B?sd/A+w==?=\nDate: 5 Mar 2026 10:00 +0900\nContent-Type: multipart/mixed; "
        b'boundary="b"\n\n--b\nContent-Transfer-Encoding: base64\n\nMywgNTAw\n--b--\n',
        "a.csv": '제목\n\n품목;금액\n"교육; 2회";"3.500,00"\n'.encode("cp949"),
        "a.md": "---\ntitle: 견적\n---\n# 제목\n\n```\n# 코드\n```\n합계 3,500\n===\n".encode(),
        "a.json": b'{"a": [1, 2.50, {"b": "\\uacac"}], "c": null}',
        "a.jsonl": b'{"a": 1}\n[2, "b"]\n',
    }
)


@pytest.fixture(scope="module")
def outcome():
    with Extractor(Limits(seconds=30, characters=100_000)) as extractor:

        def read(data, filename):
            try:
                found = extractor.extract(data, filename, ocr=False)
            except ExtractionError as error:
                assert not re.search("crashed|longer than the limit|more memory", error.message), (filename, data[:300])
                return error.reason
            assert "".join(found.text[each.start : each.end] for each in found.passages) == found.text
            assert "\0" not in found.text + found.title
            return "read"

        yield read


@pytest.mark.parametrize("filename", SEEDS)
def test_a_damaged_file(outcome, filename):
    outcomes = Counter(outcome(data, filename) for data in cases(20, SEEDS[filename], mutate=damaged_inside))
    assert outcome(SEEDS[filename], filename) == "read", outcomes


def test_damaged_hwp_records(outcome):
    records = builders.hwp_paragraph("조항 1") + builders.hwp_record(71, 1, b" lbt") + builders.hwp_paragraph("칸", 2)
    assert "read" in {outcome(builders.hwp(each), "a.hwp") for each in cases(40, records, mutate=damaged)}
