import json
import shutil
from types import SimpleNamespace

import pytest

from tests.search.library import write
from tests.support.hub import eventually, fresh


@pytest.fixture
def nas(library, tmp_path):
    """A second root, allowed while the stack runs."""
    label, word, path, roots_file = fresh("r"), fresh("w"), tmp_path / "nas", library.hub.stack.home.roots_file
    roots_file.write_text(json.dumps({"roots": [{"label": label, "path": str(path)}]}))
    library.index(path, {"deals/offer.txt": f"Offer {word} 4,500,000", "notes.txt": "Notes"})
    yield SimpleNamespace(label=label, word=word, path=path, away=tmp_path / "away", id=library.id_of(word, label))
    roots_file.unlink(missing_ok=True)


def assert_offline(library, nas, reason):
    for _ in ("before a scan", "after it"):
        found = library.search(nas.word, nas.label)
        assert [hit["status"] for hit in found["results"]] == ["root_unavailable"]
        assert {"label": nas.label, "status": "offline"} in found["roots"]
        assert library.read(nas.id)["status"] == "root_unavailable"
        assert library.fingerprint(nas.id)["state"] == "offline"
        library.index()
    assert (library.root(nas.label)["status"], library.root(nas.label)["reason"]) == ("offline", reason)


def test_a_root_that_goes_keeps_its_index_and_comes_back_by_itself(library, nas):
    nas.path.rename(nas.away)
    assert_offline(library, nas, "missing")
    assert any("offline" in warning for warning in library.hub.tool("workspace_health")["warnings"])
    assert library.hub.request("POST", "/index/accept", {"label": nas.label}).status_code == 409
    write(nas.path, {"folders/only/.DS_Store": "x"})
    assert_offline(library, nas, "empty")
    shutil.rmtree(nas.path)
    # Restored from a backup: other inodes and times, the same files, and one more.
    shutil.copytree(nas.away, nas.path, copy_function=shutil.copy)
    write(nas.path, {"later.txt": "Pelican"})
    eventually(lambda: library.names("pelican", nas.label))
    assert library.root(nas.label)["status"] == "available" and nas.word in library.read(nas.id)["text"]


def test_another_disk_is_not_taken_for_the_root_until_the_owner_accepts_it(library, nas):
    write(nas.away, {"deals/offer.txt": f"Offer {nas.word} 9,900,000", "holiday.txt": "Flamingo"})
    nas.path.rename(nas.path.with_name("unplugged"))
    nas.away.rename(nas.path)
    assert_offline(library, nas, "replaced")
    assert library.names("flamingo", nas.label) == []
    assert library.hub.cli("index", "--accept", nas.label).returncode == 0
    assert library.names("flamingo notes", nas.label) == ["holiday.txt"]
    assert "9,900,000" in library.read(nas.id)["text"]


def test_the_owner_can_accept_that_everything_was_deleted(library, nas):
    shutil.rmtree(nas.path / "deals")
    (nas.path / "notes.txt").unlink()
    library.index()
    # The watcher may have seen the first deletion alone.
    assert library.root(nas.label)["reason"] == "empty"
    library.hub.api("POST", "/index/accept", {"label": nas.label})
    library.index()
    assert library.names(f"{nas.word} notes", nas.label) == [] and library.root(nas.label)["status"] == "available"


def test_a_withdrawn_root_is_closed_at_once_and_purged(library, nas):
    roots_file = library.hub.stack.home.roots_file
    listed = roots_file.read_text()
    roots_file.write_text("{ broken")
    library.index()
    assert library.read(nas.id)["ok"] and "roots file" in str(library.hub.tool("workspace_health")["warnings"])
    roots_file.write_text(listed)
    assert library.hub.cli("allow-root", "--remove", nas.label).returncode == 0
    assert library.read(nas.id)["status"] == "not_allowed" and library.names(nas.word, "") == []
    library.index()
    eventually(lambda: not library.holds_text(nas.word))
    assert library.read(nas.id)["status"] == "not_allowed" and library.root(nas.label) is None
    assert library.fingerprint(nas.id)["filename"] is None


def test_a_mistyped_path_hides_the_index_and_the_right_one_brings_it_back(library, nas):
    def point_at(path):
        library.hub.stack.home.roots_file.write_text(json.dumps({"roots": [{"label": nas.label, "path": str(path)}]}))
        library.index()

    write(nas.away, {"other.txt": "Flamingo"})
    for wrong in (nas.path.with_name("nsa"), nas.away):
        point_at(wrong)
        assert library.names(nas.word, "") == [] and library.read(nas.id)["status"] == "not_allowed"
    point_at(nas.path)
    assert library.id_of(nas.word, nas.label) == nas.id and library.names("flamingo", nas.label) == []
    assert library.root(nas.label)["status"] == "available"

    point_at(nas.away)
    library.sql("UPDATE roots SET replaced_at = replaced_at - interval '31 days' WHERE label = %s", nas.label)
    library.index()
    eventually(lambda: not library.holds_text(nas.word))
