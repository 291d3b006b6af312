import json
import os
import unicodedata
from datetime import UTC, datetime

import pytest

from tests.search.library import QUOTATION
from tests.support import documents

FILLER = "".join(f"Line {n} of the ledger is plain. " for n in range(6000))


@pytest.fixture(scope="module")
def shelf(library):
    folder = library.hub.new_folder()
    files = {
        "clients/hanbit/quotation.txt": QUOTATION,
        "clients/hanbit/minutes.md": "# 회의록\nExampleCo 일정 논의",
        "clients-old/b.txt": "합계 2,300,000원",
        "c.txt": "합계 22,000,000원",
        "policies/refunds.md": "# Returns\nRefund policy: thirty days. Ask about training.",
        "policies/about refunds.txt": "refunds refunds refunds, see refunds.md",
        "contract.pdf": documents.pdf("Cover page", "The warranty lasts 24 months.", title="Supply contract"),
        "prices.xlsx": documents.xlsx({"Summary": [["Nothing"]], "단가표": [["라이선스", (1250000, '#,##0"원"')]]}),
        "deck.pptx": documents.pptx("Opening\nHello", "Roadmap\nLaunch in Busan"),
        "long.txt": f"Aardvark opens it. {FILLER}Zanzibar closes it.",
        "ledger note.txt": "One more line about a ledger, among a great many other words that make it long. " * 20,
        unicodedata.normalize("NFD", "“제안” 최종 🐘.txt"): unicodedata.normalize("NFD", "김민준이 제안서를 발송했다"),
        os.fsdecode("월간보고.txt".encode("cp949")): "Unzipped on Linux",
        'it\'s "odd" 100%.txt': "Quoted name",
        "broken.pdf": b"%PDF-1.7 cut short",
    }
    for name in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    library.index(folder, files)
    old = datetime(2020, 5, 1, 20, tzinfo=UTC).timestamp()
    os.utime(folder / "c.txt", (old, old))
    library.index()
    return folder


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("ExampleCo 견적서", "quotation.txt"),
        ("ExampleCo에 보낸 견적서는 얼마였지?", "quotation.txt"),
        ("what is our refund policy?", "refunds.md"),
        ("김민준 제안서", "“제안” 최종 🐘.txt"),
        ("hanbit 일정", "minutes.md"),
        ("월간보고", "월간보고.txt"),
        ("refunds.md", "refunds.md"),
        ("REFUNDS", "refunds.md"),
        ("policies/refunds.md", "refunds.md"),
        ('it\'s "odd" 100%.txt', 'it\'s "odd" 100%.txt'),
        ("-warranty", "contract.pdf"),
        ("Zanzibra", "long.txt"),
        ("Zanzi", "long.txt"),
        ("trainnig", "refunds.md"),
        ("견젹서", "quotation.txt"),
        ("교육비", "quotation.txt"),
    ],
)
def test_the_file_meant_comes_first(library, shelf, query, first):
    assert library.names(query, shelf)[0] == first


@pytest.mark.parametrize("query", ["2200000", "2,200,000", "2.200.000", "2 200 000"])
def test_a_number_finds_only_itself(library, shelf, query):
    assert library.names(query, shelf) == ["quotation.txt"]


@pytest.mark.parametrize(
    "query", ["submarine zoology", "사과나무 일기예보", "2200001", "220000", "absent.pdf", "the", "?!"]
)
def test_unrelated_words_find_nothing(library, shelf, query):
    assert library.names(query, shelf) == []


def test_partial_matches_and_guesses_are_marked(library, shelf):
    modes = {hit["filename"]: hit["match_mode"] for hit in library.hits("ExampleCo 견적서를", shelf)}
    assert modes == {"quotation.txt": "all_terms", "minutes.md": "partial_terms"}
    assert library.hits("ExampleCo 견적서 횟수", shelf)[0]["match_mode"] == "partial_terms"
    assert library.hits("Aardvark Zanzibar ledger", shelf)[0]["match_mode"] == "all_terms"
    guessed = library.search("Zanzibra", shelf)
    assert guessed["results"][0]["match_mode"] == "partial_terms" and "zanzibar" in guessed["notices"][0]


@pytest.fixture(scope="module")
def keys(library):
    folder = library.hub.new_folder()
    files = {
        "brass.txt": f"{FILLER[:5000]}\n\nThe Brass\nkey opens the door. It is as it was.",
        "apart.txt": "A key of brass, and brass keys. Delete them with rm -rf.",
        "iron.txt": "The iron key. 지체 상금을 낸다. 합계 4,350만원",
        "draft key.txt": "One key, 43,600,000원. 상금 지체",
    }
    library.index(folder, files)
    return folder


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ('"brass key"', ["brass.txt"]),
        ("“brass key” window", ["brass.txt"]),
        ('"key brass"', []),
        ('"brass key" "iron key"', []),
        ('"as it was"', ["brass.txt"]),
        ('"지체 상금"', ["iron.txt"]),
        ("key -brass", ["draft key.txt", "iron.txt"]),
        ("key -brass -draft", ["iron.txt"]),
        ("key -지체", ["apart.txt", "brass.txt"]),
        ('brass -"brass key"', ["apart.txt"]),
        ('"brass key" -door', []),
        ("rm -rf", ["apart.txt"]),
        ('9000" iron 9001"', ["iron.txt"]),
        ("43,500,000원", ["iron.txt"]),
        ("4360만 원", ["draft key.txt"]),
    ],
)
def test_phrases_exclusions_and_amounts(library, keys, query, names):
    assert sorted(library.names(query, keys)) == names


def test_a_hit_points_at_its_phrase_and_the_reply_says_what_was_left_out(library, keys):
    [hit] = library.hits('ledger "brass key"', keys)
    assert "opens the door" in library.read(hit["id"], offset=hit["offset"], limit=2000)["text"]
    assert any(each.startswith("2 files were left out") for each in library.search("key -brass", keys)["notices"])
    assert any("words only" in each for each in library.search("key", keys)["notices"])


def test_a_long_file_does_not_crowd_out_the_others(library, shelf):
    assert sorted(library.names("ledger line", shelf)) == ["ledger note.txt", "long.txt"]


@pytest.mark.parametrize(
    ("query", "location", "shown"),
    [
        ("warranty", "page 2", "24 months"),
        ("1250000", "단가표", "1,250,000원"),
        ("Busan", "slide 2", "Launch in Busan"),
    ],
)
def test_a_hit_shows_where_and_why(library, shelf, query, location, shown):
    [hit] = library.hits(query, shelf)
    assert location in hit["location"] and shown in hit["snippet"]
    assert shown in library.read(hit["id"], offset=hit["offset"], limit=2000)["text"]


def test_a_hit_describes_its_file(library, shelf):
    [hit] = library.hits("warranty", shelf)
    assert (hit["path"], hit["collection"]) == (str(shelf / "contract.pdf"), "documents")
    assert (hit["topic"], hit["status"], hit["ocr"]) == ("Supply contract", "available", False)
    [far] = library.hits("Zanzibar", shelf)
    assert far["offset"] > 100_000 and far["snippet"].endswith("Zanzibar closes it.") and len(far["snippet"]) < 400


def test_a_file_without_text_answers_to_its_name_with_the_reason(library, shelf):
    assert [(hit["filename"], hit["status"]) for hit in library.hits("broken.pdf", shelf)] == [
        ("broken.pdf", "extraction_failed")
    ]


def test_filters(library, shelf):
    assert library.names("합계", f"documents/{shelf.name}/clients/") == ["quotation.txt"]
    assert library.names("합계", str(shelf / "clients-old")) == ["b.txt"]
    assert library.names("합계", f"documents/{shelf.name}/nowhere") == []
    assert library.names("ExampleCo", shelf, type=".MD") == ["minutes.md"]
    assert sorted(library.names("warranty 라이선스 Busan", shelf, type="pdf, excel")) == ["contract.pdf", "prices.xlsx"]
    # It was modified on the 2nd in Seoul, the server's zone.
    assert library.names("22000000", shelf, modified_after="2020-05-02") == ["c.txt"]
    assert library.names("22000000", shelf, modified_after="2020-05-02T00:00:00Z") == []
    assert len(library.names("합계", shelf, limit=2)) == 2


def test_term_statistics_are_those_of_the_folder(library, folder):
    files = {f"{side}/{name}.txt": f"{name} note" for side in ("x", "y") for name in ("apple", "pear")}
    files |= {f"x/{n}.txt": f"apple {n}" for n in range(8)} | {f"y/{n}.txt": f"pear {n}" for n in range(8)}
    library.index(folder, files)
    firsts = [library.names("apple pear", f"documents/{folder.name}/{side}")[0] for side in ("x", "y")]
    assert firsts == ["pear.txt", "apple.txt"]


@pytest.mark.parametrize(
    "bad",
    [
        {"query": " "},
        {"query": "a\x00"},
        {"limit": 21},
        {"folder": "elsewhere"},
        {"folder": "documents/../.."},
        {"type": 'pdf"] OR 1'},
        {"type": "exe"},
        {"modified_after": "last week"},
    ],
)
def test_bad_input_names_its_field(library, bad):
    reply = library.hub.attempt("search_local", **{"query": "x"} | bad)
    assert (reply["code"], reply["field"]) == ("invalid_request", *bad)


def test_a_very_long_query_says_what_it_left_out(library, shelf):
    reply = library.search("warranty " + " ".join(f"가{chr(0xAC00 + n)}나{chr(0xB000 + n)}" for n in range(300)), shelf)
    assert reply["results"][0]["filename"] == "contract.pdf" and any("first 64" in each for each in reply["notices"])


def test_rest_gives_what_the_tools_give_and_needs_the_scope(library, shelf):
    hub, folder = library.hub, f"documents/{shelf.name}"
    found = hub.api("GET", "/documents", query="warranty", folder=folder)
    assert found["results"] == library.hits("warranty", shelf)
    artifact = found["results"][0]["id"]
    assert hub.api("GET", f"/documents/{artifact}", limit=9) == library.read(artifact, limit=9)
    stranger, reader = hub.agent(scopes=["memory:read"]), hub.agent(scopes=["documents:read"])
    for path in ("/documents", f"/documents/{artifact}", "/index", "/index/skipped"):
        assert stranger.request("GET", path).status_code == 403
    assert reader.request("GET", "/index/explain", None).status_code == 403
    assert reader.request("POST", "/index/accept", {"label": "documents"}).status_code == 403
    tools = [tool for tool in reader.rpc("tools/list")["tools"] if "local" in tool["name"]]
    assert len(tools) == 5 and len(json.dumps(tools, ensure_ascii=False, separators=(",", ":")).encode()) < 5000


def test_the_command_line_searches_and_reads(library, shelf):
    cli = library.hub.cli
    found = cli("search", "Zanzibar", "closes", "--folder", f"documents/{shelf.name}").stdout
    artifact = library.id_of("Zanzibar", shelf)
    assert str(shelf / "long.txt") in found and artifact in found
    assert cli("read", artifact).stdout.strip() == (shelf / "long.txt").read_text()
    failed = cli("read", "0123abcd", "--json")
    assert failed.returncode == 1 and json.loads(failed.stdout)["status"] == "not_found"
