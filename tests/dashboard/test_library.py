"""The library, the reader and the download: in Chromium, and by what their routes answer."""

import io
import os
import re
from urllib.parse import unquote

import httpx2
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.dashboard.support import gateway_database, press, serious_violations, signed_in, visitor, words_of
from tests.search.library import write
from tests.support.documents import docx, pdf, xlsx
from tests.support.hub import eventually, fresh

CARD = "4111 1111 1111 1111"
MARKUP = "<img src=x onerror=alert(1)><u id=injected>{{7*7}}"
HOSTILE = '견적 "a";b=\r\nSet-Cookie: x\\\u202efdp.html'
TERMS = "The supplier delivers within thirty days.\nEither party may end this agreement in writing."
ROWS = [[f"INV-{number:04}", "청솔" if number in (700, 1100) else "대성", number * 100] for number in range(1, 1201)]


@pytest.fixture(scope="module")
def shelf(hub):
    """A folder, and the addresses of its files by name."""
    folder, word = hub.new_folder(), fresh("w")
    prices = [[["Item", "Price"], ["Valve", price], [MARKUP, "5"]] for price in ("1,200", "1,350")]
    files = {
        "clients/청솔/매출.xlsx": xlsx({"매출": [["번호", "거래처", "금액"], *ROWS], "메모": [["Nothing more"]]}),
        "clients/청솔/contract_v1.docx": docx(TERMS, prices[0]),
        "clients/청솔/contract_v2.docx": docx(TERMS, prices[1]),
        "order.pdf": pdf("Total 480", "Terms", f"The {word} valve\n\n\n\nCard {CARD}"),
        "parts.csv": 'Name,Note,Price\nBolt,,3\n,"two\nlines",4\nPipe,"A | B",5\n',
        "notes.md": f"# {MARKUP}\n\n| A | B |\n|---|---|\n| x \\| y | 2 |\n\n```\n# Not a heading\n\n| a | b |\n```\n",
        HOSTILE: "<script>alert(1)</script><p>Hello",
        "film.mov": os.urandom(3_000_000),
        "long.mov": b"\0",
        "swapped.pdf": pdf("Soon a link"),
        "edited.pdf": pdf("First"),
        "server.pem": "key",
    }
    write(folder, files)
    hub.finish("index")
    entries = [
        each
        for below in ("", "/clients/청솔")
        for each in hub.tool("browse_local", folder=f"documents/{folder.name}{below}")["results"]
    ]
    return folder, word, {each["filename"]: f"/documents/{each['id']}" for each in entries if "id" in each}


def rows_of(page):
    return [row.locator("th, td").all_inner_texts() for row in page.locator(".sheet tr").all()]


def is_drawn(image):
    image.scroll_into_view_if_needed()
    return image.evaluate("image => image.decode().then(() => image.naturalWidth > 0)")


def test_the_owner_walks_from_the_tree_to_a_version_and_its_changes(page, shelf):
    folder, _, _ = shelf
    page.goto("/documents")
    expect(page.locator("#recent .shelf li").first).to_be_visible()
    page.goto(f"/documents?folder=documents/{folder.name}")
    expect(page.locator("main")).to_contain_text("1 file or folder here is excluded.")
    expect(page.locator("main")).not_to_contain_text("server.pem")
    thumbnail = page.get_by_role("link", name="order.pdf").locator("img")
    assert thumbnail.get_attribute("loading") == "lazy" and is_drawn(thumbnail)
    for name in ("clients", "청솔"):
        page.locator(".tree [aria-current] + ul").get_by_role("link", name=name).click()
    expect(page.locator(".shelf li", has_text="Older version")).to_contain_text("contract_v1.docx")
    page.get_by_role("link", name="contract_v1.docx").click()
    assert rows_of(page) == [["Item", "Price"], ["Valve", "1,200"], [MARKUP, "5"]]
    page.get_by_role("link", name="See what changed").click()
    expect(page.locator("del mark")).to_have_text("1,200")
    expect(page.locator("ins mark")).to_have_text("1,350")
    page.get_by_role("link", name="Read it in place").click()
    expect(page.locator("tr:has(#hit)")).to_contain_text("1,350")
    page.get_by_text("2 versions").click()
    expect(page.locator("#versions li")).to_contain_text(["contract_v2.docx", "contract_v1.docx"])


def test_a_long_sheet_keeps_its_header_at_every_match(page, shelf):
    page.goto(shelf[2]["매출.xlsx"])
    page.get_by_label("Find in this file").fill("청솔")
    press(page, "Find")
    for number, invoice in enumerate(("INV-0700", "INV-1100"), 1):
        expect(page.locator("#matches")).to_contain_text(f"Match {number} of 2")
        expect(page.locator("tr:has(#hit)")).to_contain_text(invoice)
        expect(page.locator("#hit")).to_be_in_viewport()
        expect(page.get_by_role("columnheader", name="거래처")).to_be_in_viewport()
        page.wait_for_load_state()
        page.keyboard.press("n")


def test_the_parts_of_a_sheet_hold_each_row_once(hub, shelf):
    address, seen = shelf[2]["매출.xlsx"], []
    while address:
        html = hub.http.get(address).text
        seen += re.findall(r"(INV-\d+)</td>", html)
        address = next(iter(re.findall(r'rel="next" href="([^"#]+)', html)), None)
    assert seen == [row[0] for row in ROWS]


def test_no_value_stands_under_the_wrong_heading(page, shelf):
    page.goto(shelf[2]["parts.csv"])
    assert rows_of(page)[1:] == [["Bolt", "", "3"], ["", "two lines", "4"], ["Pipe | A | B | 5"]]
    page.goto(shelf[2]["notes.md"])
    assert rows_of(page) == [["A", "B"], ["x \\| y", "2"]]
    expect(page.locator("article h2")).to_have_text([MARKUP])


def test_a_hit_opens_beside_its_page_and_the_original_downloads(page, shelf):
    folder, word, _ = shelf
    page.goto(f"/search?q={word}")
    expect(page.locator("#files")).to_contain_text("Page 3")
    page.get_by_role("link", name="order.pdf").click()
    leaf = page.locator("section:has(#hit)")
    expect(leaf.locator("#hit")).to_be_in_viewport()
    expect(leaf.get_by_alt_text("Page 3")).to_be_in_viewport()
    assert is_drawn(leaf.locator("img")) and CARD not in page.content()
    with page.expect_download() as started:
        page.get_by_role("link", name="Download the original").click()
    assert started.value.suggested_filename == "order.pdf"
    assert started.value.path().read_bytes() == (folder / "order.pdf").read_bytes()


def test_an_original_is_an_attachment_whatever_its_name(hub, shelf):
    folder, _, address = shelf
    reply = signed_in(hub).get(f"{address[HOSTILE]}/original")
    assert reply.content == (folder / HOSTILE).read_bytes() and "Set-Cookie" not in reply.headers
    kind, plain, encoded = reply.headers["Content-Disposition"].split("; ")
    assert (kind, plain) == ("attachment", 'filename="__ _a__b___Set-Cookie_ x__fdp.html"')
    assert unquote(encoded) == "filename*=UTF-8''" + '견적 "a";b=__Set-Cookie: x__fdp.html'
    assert reply.headers["Content-Type"] == "application/octet-stream"
    assert reply.headers["X-Content-Type-Options"] == "nosniff"
    assert reply.headers["Content-Security-Policy"].startswith("sandbox;")
    assert "⟦U+202E⟧fdp.html" in words_of(hub, address[HOSTILE])
    assert "You can still download it" in words_of(hub, address["film.mov"])
    assert hub.http.get(f"{address['film.mov']}/original").content == (folder / "film.mov").read_bytes()


def test_a_download_fails_if_the_file_changes_and_closes_the_file_if_it_is_dropped(hub, shelf):
    folder, _, address = shelf
    path, search = folder / "long.mov", psutil.Process(hub.stack.supervisor.call("getProcessInfo", "search")["pid"])
    # Longer than the buffers on the way can hold.
    os.truncate(path, 500_000_000)
    with hub.http.stream("GET", f"{address['long.mov']}/original") as reply:
        os.truncate(path, 600_000_000)
        with pytest.raises(httpx2.TransportError):
            reply.read()
    with hub.http.stream("GET", f"{address['long.mov']}/original") as reply:
        assert reply.headers["Content-Length"] == "600000000"
    eventually(lambda: not any(each.path.endswith("long.mov") for each in search.open_files()))
    path.unlink()


def test_only_the_owner_downloads_and_each_attempt_is_audited(hub, shelf):
    address, agent = shelf[2]["order.pdf"], hub.agent(scopes=["admin", "documents:read"])
    for below in ("", "/original", "/thumbnail", "/pages/1"):
        assert agent.http.get(address + below).status_code == 403
        assert visitor(hub).get(address + below).headers["Location"].startswith("/sign-in")
    assert signed_in(hub).get(f"{address}/original").is_success
    query = "SELECT caller, outcome FROM audit WHERE action = 'download_original'"
    with gateway_database(hub) as database:
        eventually(lambda: {(agent.name, "not_allowed"), ("owner", "ok")} <= set(database.execute(query)))


def test_a_link_or_an_excluded_name_closes_every_way_in(hub, shelf, tmp_path):
    folder, _, address = shelf
    ways = [address["swapped.pdf"] + below for below in ("", "/original", "/thumbnail", "/pages/1")]
    assert [hub.http.get(way).status_code for way in ways] == [200] * 4
    (folder / "swapped.pdf").rename(tmp_path / "outside.pdf")
    (folder / "swapped.pdf").symlink_to(tmp_path / "outside.pdf")
    assert {hub.http.get(way).status_code for way in ways} <= {403, 410}
    (folder / "swapped.pdf").unlink()
    (tmp_path / "outside.pdf").rename(folder / "swapped.key")
    hub.finish("index")
    assert {hub.http.get(way).status_code for way in ways} <= {403, 410}


def test_a_thumbnail_is_kept_only_under_the_address_of_its_content(hub, shelf):
    folder, _, address = shelf

    def thumbnail_address():
        listing = hub.http.get("/documents", params={"folder": f"documents/{folder.name}"}).text
        return next(iter(re.findall(rf'src="({address["edited.pdf"]}/thumbnail[^"]+)"', listing)), None)

    first = thumbnail_address()
    reply = hub.http.get(first)
    assert "immutable" in reply.headers["Cache-Control"] and "private" in reply.headers["Cache-Control"]
    assert max(Image.open(io.BytesIO(reply.content)).size) == 440
    (folder / "edited.pdf").write_bytes(pdf("A second text, which is longer"))
    hub.finish("index")
    assert eventually(thumbnail_address) != first
    stale = hub.http.get(first)
    assert stale.headers["Cache-Control"] == "no-store" and stale.content != reply.content


def test_every_page_is_accessible_keeps_text_as_text_and_fits_a_phone(page, shelf):
    folder, word, address = shelf
    older = address["contract_v1.docx"].rpartition("/")[2]
    listing = f"/documents?folder=documents/{folder.name}"
    page.set_viewport_size({"width": 360, "height": 740})
    for path in (
        *("/documents/recent?view=list", "/documents/unread", listing, f"{address['order.pdf']}?q={word}"),
        *(address["contract_v1.docx"], f"{address['contract_v2.docx']}/changes?since={older}"),
    ):
        assert page.goto(path).ok, path
        assert page.locator("#injected, img[src=x]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert serious_violations(page) == [], path
