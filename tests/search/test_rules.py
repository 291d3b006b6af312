"""The parts that need no server."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from ai_workspace.api.errors import SetupError
from tests.search.library import write
from tests.support.hub import eventually
from workspace_search.exclusions import Exclusions
from workspace_search.finding.snippets import snippet
from workspace_search.roots import availability, disk
from workspace_search.roots.config import Root, RootConfig
from workspace_search.roots.disk import Signature
from workspace_search.roots.walk import Entry, walk
from workspace_search.scanning.plan import Known, Plan, compare
from workspace_search.settings import SearchSettings

KNOWN = {"share/a.txt": Known(1, "file", 5, 10, 10, 77)}


def plan(*entries, rules_changed=False):
    return compare(
        KNOWN, entries, is_document=lambda entry: entry.raw_path.endswith(".txt"), rules_changed=rules_changed
    )


def test_files_below_an_unreadable_folder_are_kept_and_below_an_excluded_one_are_not():
    assert plan(Entry("share", "unreadable")) == Plan(added=[Entry("share", "unreadable")])
    assert plan(Entry("share", "excluded")).hidden == [1]


def test_a_remount_that_renumbers_inodes_changes_nothing_but_new_rules_do():
    entry = Entry("share/a.txt", "file", Signature(5, 10, 10, 99))
    assert plan(entry) == Plan()
    assert plan(entry, rules_changed=True).changed


def test_an_id_does_not_follow_an_editors_backup_copy():
    assert plan(Entry("share/a.txt~", "file", Signature(5, 10, 11, 77))).removed == [1]
    assert plan(Entry("b.txt", "file", Signature(5, 10, 11, 77))).moved


@pytest.mark.parametrize(
    ("path", "excluded"),
    [("hr/pay.xlsx", True), ("old/hr/pay.xlsx", False), ("a/drafts/b/c.md", True), ("drafts.md", False)],
)
def test_the_owners_patterns_work_as_in_git(path, excluded):
    assert bool(Exclusions("/hr\ndrafts/").of_path(path)) == excluded


@pytest.mark.parametrize("roots", ["nas", '[{"label": "a/b", "path": "/x"}]', '[{"label": "documents", "path": "/x"}]'])
def test_a_bad_list_of_roots_stops_the_start(roots):
    with pytest.raises(SetupError):
        RootConfig(SearchSettings(roots=roots))


@pytest.mark.parametrize("filler", ["word ", "가", "1 "])
@pytest.mark.parametrize("amount", ["2,200,000", "2 200 000"])
def test_a_snippet_never_cuts_the_number_it_shows(filler, amount):
    for count in range(0, 400, 3):
        shown = snippet(f"{filler * count}={amount}={filler * 400}", {"2200000": 1})
        assert amount in shown and len(shown) < 400


def test_what_permissions_close_is_reported_and_the_rest_is_walked():
    with TemporaryDirectory() as scratch:
        root, user = Path(scratch), os.geteuid()
        write(root, {"open.txt": "x", "closed.txt": "x", "closed/a.txt": "x"})
        for name, mode in {".": 0o755, "open.txt": 0o644, "closed.txt": 0, "closed": 0}.items():
            (root / name).chmod(mode)
        os.seteuid(user or 65534)
        try:
            kinds = {entry.raw_path: entry.kind for entry in walk(root, Exclusions(""))}
            with pytest.raises(disk.Unreadable, match="Permission"):
                disk.snapshot(root, "closed.txt", 10)
        finally:
            os.seteuid(user)
    assert kinds == {"open.txt": "file", "closed.txt": "file", "closed": "unreadable"}


def test_a_hung_share_costs_one_thread_and_recovers(tmp_path, monkeypatch):
    answers, calls, real = threading.Event(), [], os.fstatvfs
    monkeypatch.setattr(os, "fstatvfs", lambda descriptor: calls.append(1) or (answers.wait(30) and real(descriptor)))

    def state():
        try:
            return availability.probe(Root("nas", tmp_path, str(tmp_path)), seconds=0.1) and "available"
        except availability.Offline as offline:
            return offline.reason

    assert [state() for _ in range(5)] == ["not_responding"] * 5 and len(calls) <= 1
    answers.set()
    eventually(lambda: state() == "available")


def test_a_walk_that_stalls_is_given_up_and_a_slow_one_is_not(tmp_path, monkeypatch):
    write(tmp_path, {f"{number}/a.txt": "x" for number in range(15)})
    root, answers, real = Root("nas", tmp_path, str(tmp_path)), threading.Event(), os.listdir

    def listdir(folder):
        answers.wait(30)
        time.sleep(0.05)
        return real(folder)

    monkeypatch.setattr(os, "listdir", listdir)
    with pytest.raises(availability.Offline, match="not_responding"):
        availability.entries(root, Exclusions(""), stall_seconds=0.5)
    with pytest.raises(availability.Offline, match="not_responding"):
        availability.probe(root)
    answers.set()

    def listed():
        with suppress(availability.Offline):
            return availability.entries(root, Exclusions(""), stall_seconds=0.5)

    eventually(lambda: len(listed() or ()) == 30)
