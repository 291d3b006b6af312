"""Matches, headers, folders and pages, and the bounds that every way into a document keeps."""

import base64
import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from tests.support.documents import pdf
from workspace_search.extraction import ocr_available

CARD = "4111 1111 1111 1111"
LEDGER = "매출장\n\n번호,거래처,금액\n" + "".join(
    f"INV-{n:05},{'대성' if n % 100 else '청솔'},{n}00\n" for n in range(1, 901)
)
FILLER = "The parties act in good faith.\n\n" * 200
CONTRACT = (
    f"# Term\n\nTermination needs 45 days of notice.\n\n{FILLER}# Amendment\n\nTo terminate, give\n60 days' notice."
)


@pytest.fixture(scope="module")
def shelf(library):
    folder = library.hub.new_folder()
    files = {
        "ledger.csv": LEDGER,
        "contract.md": CONTRACT,
        "로고_시안.blend": b"\0\1",
        "empty.txt": "",
        "server.pem": "k",
    }
    files |= {"order.pdf": pdf("Total 480", f"Thank you\n\n\n\nCard {CARD}"), "private/pay.txt": "pay"}
    library.index(folder, files | {f"clips/{number}.mov": b"\0" for number in range(1, 104)})
    return folder


def image_of(reply):
    return Image.open(io.BytesIO(base64.b64decode(reply["data"]))).convert("L")


def test_a_slice_and_a_snippet_inside_a_table_carry_its_header(library, shelf):
    hit = library.hits("INV-00777", shelf)[0]
    assert hit["snippet"].startswith("번호 | 거래처 | 금액\n") and "77700" in hit["snippet"]
    assert library.read(hit["id"], offset=hit["offset"])["header"] == "번호 | 거래처 | 금액"
    assert "header" not in library.read(hit["id"])


def test_find_gives_every_match_and_a_hit_counts_them(library, shelf):
    hit = library.hits("termination notice", shelf)[0]
    assert hit["more_matches"] == 1
    reply = library.read(hit["id"], find="termination notice", offset=3000)
    assert [match["text"] for match in reply["matches"]] == [
        "Termination needs 45 days of notice.",
        "To terminate, give\n60 days' notice.",
    ]
    last = reply["matches"][1]
    assert last["location"] == "Amendment" and library.read(hit["id"], offset=last["offset"])["text"] == last["text"]
    assert [library.read(hit["id"], find=find)["total_matches"] for find in ('"45 days"', '"5 days"', "of")] == [
        1,
        0,
        1,
    ]
    nearest = library.read(hit["id"], find="notice penalty")
    assert nearest["total_matches"] == 2 and "No place has all" in nearest["notices"][0]
    assert "60 days" in library.hub.cli("read", hit["id"], "--find", "notice").stdout


def test_many_matches_come_in_pages(library, shelf):
    artifact_id, offset, rows = library.id_of("ledger.csv", shelf), 0, []
    while offset is not None:
        reply = library.read(artifact_id, find="청솔 금액", offset=offset, limit=400)
        assert reply["matches"][0]["header"] == "번호 | 거래처 | 금액" and reply["total_matches"] == 9
        rows, offset = rows + [match["text"] for match in reply["matches"]], reply["next_offset"]
    assert rows == [f"INV-{n:05} | 청솔 | {n}00" for n in range(100, 901, 100)]
    assert library.read(artifact_id, find="77,700")["total_matches"] == 1


def test_every_file_but_an_excluded_one_is_found_by_its_name(library, shelf):
    for query in ("로고_시안.blend", "시안"):
        assert [(hit["filename"], hit["status"]) for hit in library.hits(query, shelf)] == [
            ("로고_시안.blend", "unsupported")
        ]
    assert library.names("empty.txt", shelf) == ["empty.txt"]
    assert library.names("server.pem", shelf) == library.names("server", shelf) == library.names("pay.txt", shelf) == []


def test_a_folder_is_listed_in_pages(library, shelf):
    hub, here = library.hub, f"documents/{shelf.name}"
    assert "documents" in [entry["filename"] for entry in hub.tool("browse_local")["results"]]
    listing = hub.tool("browse_local", folder=here)
    assert [(entry["filename"], entry.get("status", entry["kind"])) for entry in listing["results"]] == [
        ("clips", "folder"),
        ("contract.md", "available"),
        ("empty.txt", "empty"),
        ("ledger.csv", "available"),
        ("order.pdf", "available"),
        ("로고_시안.blend", "unsupported"),
    ]
    assert listing["notices"] == ["2 excluded files or folders are not listed."]
    assert library.read(listing["results"][1]["id"])["filename"] == "contract.md"
    assert hub.api("GET", "/folders", folder=f"{here}/clips")["next_offset"] == 100
    rest = hub.api("GET", "/folders", folder=f"{here}/clips", offset=100)
    assert [entry["filename"] for entry in rest["results"]] == ["101.mov", "102.mov", "103.mov"]
    times = [entry["modified_at"] for entry in hub.tool("browse_local", folder=here, sort="date")["results"]]
    assert times == sorted(times, reverse=True)
    assert hub.cli("browse", f"{here}/clips").stdout.count(".mov") == 103
    for outside in (f"{here}/private", f"{here}/nothing", "documents/..", "/etc", f"{here}/%"):
        assert hub.attempt("browse_local", folder=outside)["field"] == "folder"


def test_a_page_is_seen_with_its_secrets_covered(library, shelf, tmp_path):
    hub, artifact_id = library.hub, library.id_of("order.pdf", shelf)
    result = hub.rpc("tools/call", name="view_local_page", arguments={"artifact_id": artifact_id})
    assert max(image_of(result["content"][1]).size) == 1600 and result["structuredContent"]["notices"] == []
    second = hub.api("GET", f"/documents/{artifact_id}/pages/2")
    # Letters are 6 points wide from x = 50, and lines 14 points apart from y = 50.
    image, scale = image_of(second), 1600 / 842
    last_digits, greeting = ([round(scale * at) for at in box] for box in ((171, 100, 193, 106), (50, 42, 104, 50)))
    assert image.crop(last_digits).getextrema()[1] < 40 and image.crop(greeting).getextrema()[1] > 200
    assert hub.attempt("view_local_page", artifact_id=artifact_id, page=3)["message"] == "Give a page from 1 to 2."
    assert hub.attempt("view_local_page", artifact_id=library.id_of("contract.md", shelf))["code"] == "invalid_request"
    assert hub.cli("page", artifact_id, "--to", tmp_path / "page.jpg").returncode == 0
    assert Image.open(tmp_path / "page.jpg").height == 1600


def test_a_picture_is_seen_unless_it_shows_what_a_read_masks(library, folder):
    if not ocr_available():
        pytest.skip("needs tesseract")
    for name, text in (("plain.png", "Total due 480 dollars"), ("card.png", f"Card number {CARD}")):
        picture = Image.new("L", (2000, 300), "white")
        ImageDraw.Draw(picture).text((100, 100), text, font=ImageFont.load_default(56))
        picture.save(folder / name)
    library.index()
    plain = library.hub.api("GET", f"/documents/{library.id_of('plain.png', folder)}/pages/1")
    assert image_of(plain).size == (1600, 240)
    card = library.id_of("card.png", folder)
    assert library.read(card)["redactions"] == 1
    assert library.hub.attempt("view_local_page", artifact_id=card)["code"] == "not_allowed"


def test_no_way_into_a_document_passes_a_scope_a_mask_or_a_link(library, folder, tmp_path):
    files = {"cards.csv": f"name,card\nKim,{CARD}\n", "none.csv": "name,card\nKim,\n", "scan.pdf": pdf("Hello")}
    library.index(folder, files)
    cards, none, scan = (library.id_of(name, folder) for name in files)
    calls = [
        ("query_local_table", {"artifact_id": cards, "sql": "SELECT * FROM table1_all"}),
        ("read_local_artifact", {"artifact_id": cards, "find": "Kim"}),
        ("read_local_artifact", {"artifact_id": none, "compare_to": cards}),
        ("view_local_page", {"artifact_id": scan}),
    ]
    assert "1111 1111" not in str([library.hub.tool(tool, **arguments) for tool, arguments in calls])
    assert library.read(cards, find=f'"{CARD}"')["matches"] == []
    stranger = library.hub.agent(scopes=["memory:read"])
    assert not any(stranger.attempt(tool, **arguments)["ok"] for tool, arguments in [*calls, ("browse_local", {})])
    for name in ("cards.csv", "scan.pdf"):
        (folder / name).rename(tmp_path / name)
        (folder / name).symlink_to(tmp_path / name)
    assert [library.hub.attempt(tool, **arguments)["code"] for tool, arguments in calls] == ["not_allowed"] * 4
    assert library.hub.attempt("query_local_table", artifact_id=str(tmp_path / "cards.csv"))["code"] == "not_found"
