import os

import pytest

from tests.search.library import write

OFFER = "한빛물류 견적서\n창고 관리 시스템 개선 작업\n납기는 계약 후 석 달\n하자 보수 1년\n합계 {}원\n"
INVOICE = "Invoice\nDate: {}\nBill to Northwind\nHosting and support as agreed, payable within thirty days\nTotal 500\n"
NOVEMBER, DECEMBER = INVOICE.format("2026-11-30"), INVOICE.format("2026-12-31")
FIRST, SECOND = OFFER.format("54,000,000"), OFFER.format("43,500,000")

# The older and the newer name. The names decide, so the older is given the later time.
BY_NAME = [
    ("견적서_v2.txt", "견적서_v10.txt"),
    ("견적서_최종.txt", "견적서_최종_진짜.txt"),
    ("견적서최종.txt", "견적서최종2.txt"),
    ("견적서(초안).txt", "견적서.txt"),
    ("견적서_1차수정.txt", "견적서_2차수정.txt"),
    ("Offer draft.txt", "[FINAL] offer.md"),
    ("261101_견적서.txt", "2026-11-15 견적서.txt"),
    ("old/offer.txt", "offer.txt"),
]
# Here the second file is the later one on disk.
BY_TIME = [("offer.txt", "offer (1).txt"), ("견적서_최종.txt", "견적서_v3.txt")]
UNRELATED = [
    {"invoice_2026-11.txt": NOVEMBER, "invoice_2026-12.txt": DECEMBER},
    {"northwind_20261130.txt": NOVEMBER, "northwind_20261231.txt": DECEMBER},
    {"invoice.txt": NOVEMBER, "invoice (1).txt": DECEMBER},
    {"청구서_최종.txt": "11월 청구서\n" + FIRST, "청구서_v2.txt": "12월 청구서\n" + SECOND},
    {"대성/견적서.txt": FIRST, "청솔/견적서_v2.txt": SECOND},
    {"견적서.txt": "대성 귀중\n" + FIRST, "견적서 (1).txt": "청솔 귀중\n" + SECOND},
    {"notes_v1.txt": FIRST, "notes_v2.txt": NOVEMBER},
    {"offer.txt": FIRST, "offer - Copy.txt": FIRST},
    {"보고서.txt": FIRST, "최종보고서.txt": SECOND},
]


def lay_out(folder, files):
    """Each file is a day later than the one before."""
    write(folder, files)
    for day, name in enumerate(files):
        os.utime(folder / name, (1_700_000_000 + 86400 * day,) * 2)


def newer_of(library, folder, name):
    where = f"documents/{folder.name}/{name}".rpartition("/")[0]
    hit = next(hit for hit in library.hits(name.rpartition("/")[2], where) if hit["path"] == str(folder / name))
    return hit.get("newer", {}).get("filename")


def test_versions_are_told_by_name_folder_likeness_and_date(library):
    cases = [({new: SECOND, old: FIRST}, {old: new}) for old, new in BY_NAME]
    cases += [({old: FIRST, new: SECOND}, {old: new}) for old, new in BY_TIME]
    cases += [(files, {}) for files in UNRELATED]
    folders = [library.hub.new_folder() for _ in cases]
    for folder, (files, _) in zip(folders, cases, strict=True):
        lay_out(folder, files)
    library.index()
    found = [
        {name: newer for name in files if (newer := newer_of(library, folder, name))}
        for folder, (files, _) in zip(folders, cases, strict=True)
    ]
    assert found == [expected for _, expected in cases]


@pytest.fixture(scope="module")
def offers(library):
    folder = library.hub.new_folder()
    files = {
        "견적서_v1.txt": FIRST,
        "견적서_최종.txt": OFFER.format("45,000,000") + "최신 견적서",
        "견적서_최종_진짜.txt": SECOND,
    }
    lay_out(folder, files | {"invoice_2026-12.txt": DECEMBER, "invoice_2026-11.txt": NOVEMBER + "latest invoice"})
    library.index()
    return folder


def test_latest_ranks_by_version(library, offers):
    assert library.names("최신 견적서", offers, limit=1) == ["견적서_최종_진짜.txt"]
    assert library.names("the latest invoice", offers, limit=1) == ["invoice_2026-12.txt"]


def test_latest_leaves_numbered_files_in_their_order(library, folder):
    lay_out(folder, {"note1.txt": "zanzibar zanzibar zanzibar", "note2.txt": FIRST + "zanzibar"})
    library.index()
    assert library.names("latest zanzibar", folder) == ["note1.txt", "note2.txt"]


def test_compare_to_gives_what_changed(library, offers):
    old = library.hits("견적서_v1.txt", offers)[0]
    changes = library.read(old["newer"]["id"], compare_to=old["id"])["text"]
    assert changes.split("\n")[1:] == ["  하자 보수 1년", "- 합계 54,000,000원", "+ 합계 43,500,000원"]
    assert library.read(old["id"], compare_to=old["id"])["notices"] == ["The two files have the same text."]
    assert library.read(old["id"], compare_to="nothing")["field"] == "compare_to"
    assert library.fingerprint(old["id"])["newer"] == old["newer"]
