import json
import os
import shutil
from contextlib import ExitStack
from hashlib import sha256

from ai_workspace.common.server.database import connect
from tests.search.library import write
from tests.search.opens import files_opened
from tests.support import documents
from tests.support.hub import eventually, fresh
from workspace_search.locks import session_lock


def test_the_watcher_finds_changes_without_being_asked(library, folder):
    write(folder, {"new/deep/first.txt": "Heron"})
    eventually(lambda: library.names("heron", folder))
    write(folder, {"new/deep/first.txt": "Egret"})
    eventually(lambda: library.names("egret", folder))
    shutil.rmtree(folder / "new")
    eventually(lambda: not library.names("egret", folder))


def test_only_what_changed_is_opened_and_identical_files_are_extracted_once(library, folder):
    word = fresh()
    same = documents.docx(f"Copy of {word}")
    textless = {"sub/bad.pdf": b"%PDF-", "sub/blank.txt": " "}
    library.index(folder, {"a.docx": same, "b.docx": same, "sub/c.docx": same, "d.txt": "Old"} | textless)
    assert sorted(library.names(word, folder)) == ["a.docx", "b.docx", "c.docx"]
    assert len(library.sql("SELECT FROM passages WHERE strpos(text, %s) > 0", word)) == 1
    write(folder, {"d.txt": "New"})
    with files_opened(folder) as opened:
        (folder / "sub").rename(folder / "renamed")
        library.index()
    assert set(opened) == {"d.txt"}
    assert library.names(word, f"documents/{folder.name}/renamed") == ["c.docx"]
    assert library.skipped(folder) == {"bad.pdf": "extraction_failed", "blank.txt": "empty"}


def test_work_in_hand_is_kept_when_its_folder_is_renamed(library, folder):
    word = fresh()
    waiting = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND pg_backend_pid() = ANY(pg_blocking_pids(pid))"
    with ExitStack() as watching, connect(library.settings.conninfo) as connection:
        # The indexer stops at this lock, with the file's bytes in hand.
        with session_lock(connection, f"extract {sha256(word.encode()).hexdigest()}"):
            write(folder, {"before/a.txt": word})
            eventually(lambda: connection.execute(waiting).rowcount)
            opened = watching.enter_context(files_opened(folder))
            (folder / "before").rename(folder / "after")
            eventually(lambda: library.sql("SELECT FROM files WHERE path = %s", f"{folder.name}/after/a.txt"))
        library.index()
    assert library.names(word, f"documents/{folder.name}/after") == ["a.txt"] and not opened


def test_a_busy_file_sets_off_no_scan(library, folder):
    library.index(folder, {"far/a.txt": "Far", "home.db": "1", "note.txt": "First"})

    def is_followed_alone():
        word = fresh()
        with files_opened(folder / "far", folders=True) as listed:
            write(folder, {"home.db": word, f"{word}.tmp": "", "note.txt": word})
            (folder / f"{word}.tmp").unlink()
            eventually(lambda: library.names(word, folder))
        return not listed

    # A new folder is scanned once more, when its watch has begun.
    eventually(is_followed_alone)
    assert library.skipped(folder) == {"home.db": "unsupported"}


def test_an_id_survives_moves_and_the_ways_that_programs_save(library, folder):
    word = fresh()
    library.index(
        folder,
        {
            "renamed.txt": f"{word} one",
            "copied.txt": f"{word} two",
            "saved.txt": f"{word} three",
            "back.txt": f"{word} four",
        },
    )
    ids = {hit["filename"]: hit["id"] for hit in library.hits(word, folder)}
    (folder / "signed").mkdir()
    (folder / "renamed.txt").rename(folder / "signed/final.txt")
    (folder / "copied.txt").unlink()
    (folder / "back.txt").unlink()
    write(folder, {"signed/other-disk.txt": f"{word} two", "~$tmp": f"{word} edited"})
    (folder / "~$tmp").replace(folder / "saved.txt")
    library.index()
    assert library.read(ids["back.txt"])["status"] == "source_unavailable"
    library.index(folder, {"back.txt": f"{word} restored"})
    assert {hit["id"]: hit["filename"] for hit in library.hits(word, folder)} == {
        ids["renamed.txt"]: "final.txt",
        ids["copied.txt"]: "other-disk.txt",
        ids["saved.txt"]: "saved.txt",
        ids["back.txt"]: "back.txt",
    }


def test_deleted_and_replaced_text_is_purged(library, folder):
    deleted, replaced = fresh(), fresh()
    library.index(folder, {"a.txt": deleted, "b.txt": "Filler. " * 1000 + replaced})
    assert library.holds_text(deleted) and library.holds_text(replaced)
    (folder / "a.txt").unlink()
    library.index(folder, {"b.txt": "Short now"})
    assert library.names(f"{deleted} {replaced}", folder) == []
    eventually(lambda: not library.holds_text(deleted) and not library.holds_text(replaced))


def test_a_file_that_is_being_written_is_left_to_settle(library, folder):
    data = documents.pdf("Arrives in two parts")
    write(folder, {"slow.pdf": data[:200]})
    scan = library.internal.post("/scans")
    eventually(lambda: library.internal.get(f"/scans/{scan['id']}")["state"] != "scanning")
    write(folder, {"slow.pdf": data})
    library.index()
    assert library.names("arrives", folder) == ["slow.pdf"] and not library.skipped(folder)


def test_every_file_left_out_is_listed_with_its_reason(library, folder):
    word = fresh()
    kept = ["tokenomics.md", "secret santa.txt", "keep.bak.txt", "environment/passwords policy.txt", "privateer/a.txt"]
    hidden = [
        ".env",
        ".git/a.txt",
        "node_modules/x/a.md",
        "py/pyvenv.cfg",
        "py/a.txt",
        "server.pem",
        "credentials.json",
    ]
    hidden += ["~$draft.docx", "@eaDir/a.txt", "Private/a.txt", "old.bak.txt", "비공개 메모.txt"]
    others = {"a.7z": b"7z", "empty.txt": "", "cut.docx": documents.docx("x")[:900], "big.txt": "x " * 2**21}
    (folder / "link.md").symlink_to("tokenomics.md")
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe.txt")
    library.index(folder, dict.fromkeys(kept + hidden, word) | others)
    assert sorted(library.names(word, folder)) == sorted(name.rpartition("/")[2] for name in kept)
    excluded = {name.partition("/")[0] for name in hidden} | {"link.md", "loop", "pipe.txt"}
    assert library.skipped(folder) == dict.fromkeys(excluded, "excluded") | {
        "a.7z": "unsupported",
        "empty.txt": "empty",
        "cut.docx": "extraction_failed",
        "big.txt": "too_large",
    }
    scope = f"documents/{folder.name}"
    first = library.hub.api("GET", "/index/skipped", folder=scope, reason="excluded", limit=10)
    rest = library.hub.api("GET", "/index/skipped", folder=scope, reason="excluded", offset=first["next_offset"])
    assert {row["filename"] for row in first["results"] + rest["results"]} == excluded and rest["next_offset"] is None
    assert f"{folder}/a.7z: unsupported" in library.hub.cli("index", "--skipped", "--folder", scope).stdout
    assert folder.name not in json.dumps(library.hub.tool("workspace_health"))


def test_any_file_can_be_explained(library, folder, tmp_path):
    name = f"{fresh()}.txt"
    library.index(folder, {name: "Fine", "private/a.txt": "Hidden", "cut.pdf": b"%PDF-"})

    def explained(path):
        [row] = library.hub.http.get("/api/v1/index/explain", params={"path": str(path)}).json()["results"]
        return row["state"], row["reason"]

    assert (
        explained(folder / name) == explained(name) == explained(f"documents/{folder.name}/{name}") == ("indexed", None)
    )
    assert explained(folder / "private/a.txt") == ("skipped", "excluded")
    assert explained(folder / "cut.pdf") == ("skipped", "extraction_failed")
    assert explained(folder / "never.txt") == explained("never-seen.txt") == ("missing", None)
    assert explained(tmp_path / "a.txt") == explained(f"{folder}/../../a.txt") == ("outside_roots", None)
    assert "AIW_EXCLUDE" in library.hub.cli("index", "--explain", folder / "private/a.txt").stdout
    assert json.loads(library.hub.cli("index", "--json").stdout)["pending"] == 0
