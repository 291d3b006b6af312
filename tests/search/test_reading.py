import hashlib
import io
import os
import threading

import pytest
from PIL import Image, ImageDraw, ImageFont

from ai_workspace.common.server.database import connect
from tests.search.library import QUOTATION, write
from tests.search.opens import files_opened
from tests.support import documents
from workspace_search.catalogue import contents, refresh
from workspace_search.extraction import Extraction, ocr_available
from workspace_search.extraction.model import Passage
from workspace_search.roots import disk


def picture(text):
    page = Image.new("L", (1000, 200), "white")
    ImageDraw.Draw(page).text((40, 60), text, fill="black", font=ImageFont.load_default(40))
    return page


def png(text):
    file = io.BytesIO()
    picture(text).save(file, "PNG")
    return file.getvalue()


def test_pages_add_up_to_the_whole_text_without_opening_the_file(library, folder):
    text = "".join(f"{n}번째 줄 🐘 ledger\n" for n in range(900)).strip()
    library.index(folder, {"long.txt": text})
    artifact, pages, offset = library.id_of("ledger", folder), [], 0
    with files_opened(folder) as opened:
        while offset is not None:
            pages.append(library.read(artifact, offset=offset, limit=1777))
            offset = pages[-1]["next_offset"]
        assert library.fingerprint(artifact)["content_sha256"] == hashlib.sha256(text.encode()).hexdigest()
    assert "".join(page["text"] for page in pages) == text and not opened
    assert pages[0]["total_characters"] == len(text) and pages[0]["status"] == "ok"
    beyond = library.read(artifact, offset=10**6)
    assert (beyond["text"], beyond["next_offset"]) == ("", None) and beyond["notices"]


def test_a_read_is_of_the_file_as_it_is_now(library, folder):
    library.index(folder, {"quotation.txt": QUOTATION})
    artifact, path = library.id_of("견적서", folder), folder / "quotation.txt"
    times = path.stat()
    for amount in range(2_300_000, 2_300_010):
        # Edits of the same size, in quick succession, that even put the modification time back.
        path.write_text(QUOTATION.replace("2,200,000", f"{amount:,}"))
        os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
        assert library.fingerprint(artifact)["content_sha256"] == hashlib.sha256(path.read_bytes()).hexdigest()
        assert f"합계 {amount:,}원" in library.read(artifact)["text"]
    library.index()
    assert (library.id_of("2300009", folder), library.names("2200000", folder)) == (artifact, [])


def test_each_failure_has_its_status(library, folder):
    names = ("gone", "linked", "piped", "huge", "emptied", "locked", "sub/moved")
    files = {f"{name}.txt": f"About {name}" for name in names} | {"cut.pdf": documents.pdf("About cutting")}
    library.index(folder, files | {".env": "SECRET=1"})
    ids = {
        hit["filename"].partition(".")[0]: hit["id"]
        for hit in library.hits("gone linked piped huge emptied locked moved cutting", folder)
    }
    for name in ("gone", "linked", "piped"):
        (folder / f"{name}.txt").unlink()
    (folder / "linked.txt").symlink_to(".env")
    os.mkfifo(folder / "piped.txt")
    (folder / "sub").rename(folder / ".elsewhere")
    (folder / "sub").symlink_to(".elsewhere")
    write(folder, {"huge.txt": "x " * 2**21, "emptied.txt": "", "cut.pdf": files["cut.pdf"][:300]})
    expected = {"gone": "source_unavailable", "huge": "too_large", "cut": "extraction_failed", "emptied": "ok"}
    expected |= dict.fromkeys(("linked", "piped", "moved"), "not_allowed")
    for _ in ("before a scan", "after it"):
        assert {name: library.read(ids[name])["status"] for name in expected} == expected
        library.index()
    assert library.fingerprint(ids["gone"]) | {"id": ""} == {
        "id": "",
        "state": "missing",
        "filename": "gone.txt",
        "content_sha256": None,
        "newer": None,
    }
    assert library.hub.request("GET", f"/documents/{ids['gone']}").status_code == 410
    for stranger in (str(folder / "locked.txt"), "../locked.txt", "0" * 20):
        assert library.read(stranger)["status"] == library.fingerprint(stranger)["state"] == "not_found"


def test_secrets_are_masked_in_hits_and_reads(library, folder):
    key = "ghp" + "_" + "Ab3Cd5Ef7Gh9Ij1Kl2Mn4Op6Qr8St0UvWxYz"
    library.index(folder, {"runbook.md": f"Deploy runbook. Use {key} and pay 1200000000 KRW."})
    [hit] = library.hits("runbook", folder)
    page = library.read(hit["id"])
    assert key not in str(hit) + str(page) and page["redactions"] == 1 and "1200000000 KRW" in page["text"]
    assert not library.holds_text(key)


@pytest.mark.skipif(not ocr_available(), reason="needs tesseract")
def test_scans_are_recognised_and_flagged(library, folder):
    mixed = documents.pdf("Typed cover", picture("Delivery before Friday"))
    library.index(folder, {"scan.png": png("Please pay the invoice"), "mixed.pdf": mixed})
    [hit] = library.hits("invoice", folder)
    assert hit["ocr"] and library.names("cover delivery", folder) == ["mixed.pdf"] and not library.skipped(folder)
    write(folder, {"scan.png": png("Please cancel the order")})
    page = library.read(hit["id"])
    assert "cancel the order" in page["text"] and page["ocr"] and page["notices"]


def test_swapping_a_link_in_never_leads_outside(tmp_path):
    root = tmp_path / "root"
    write(tmp_path, {"root/real/a.txt": "inside", "outside/a.txt": "outside"})
    (root / "link").symlink_to(tmp_path / "outside")
    stop = threading.Event()

    def swap():
        while not stop.is_set():
            for name in ("real", "link"):
                (root / name).rename(root / "folder")
                (root / "folder").rename(root / name)

    swapper, seen = threading.Thread(target=swap), set()
    swapper.start()
    try:
        for _ in range(5000):
            try:
                seen.add(disk.snapshot(root, "folder/a.txt", 100).data)
            except (disk.Gone, disk.NotAFile):
                continue
    finally:
        stop.set()
        swapper.join()
    assert seen <= {b"inside"}
    with pytest.raises(disk.NotAFile):
        disk.snapshot(root, "../outside/a.txt", 100)


def test_the_fullest_unfinished_ocr_is_the_text_that_is_kept(library):
    key = contents.ContentKey("0" * 64, "pdf", library.settings.recipe)
    with connect(library.settings.conninfo) as connection, connection.transaction(force_rollback=True):
        for text in ("One page", "One page, two pages, three", "One page, two"):
            partial = refresh.analysed(Extraction(text, "", [Passage(0, len(text), "")], ocr=True, ocr_pending=True))
            contents.store(connection, key, partial.extraction, partial.analysis)
        assert contents.text_range(connection, contents.find(connection, key).id, 0, 99).endswith("three")


def test_the_id_of_a_deleted_file_is_forgotten_after_a_year(library, folder):
    library.index(folder, {"old.txt": "Dodo", "new.txt": "Moa", "kept.txt": "Kiwi"})
    old, new = library.id_of("dodo", folder), library.id_of("moa", folder)
    (folder / "old.txt").unlink()
    library.index()
    library.sql("UPDATE departed SET departed_at = now() - interval '13 months' WHERE id = %s", old)
    (folder / "new.txt").unlink()
    library.index()
    assert [library.read(each)["status"] for each in (old, new)] == ["not_found", "source_unavailable"]
