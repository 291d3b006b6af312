"""The parts that need no server."""

import pytest

from ai_workspace.errors import SetupError
from workspace_search.finding.snippets import snippet
from workspace_search.roots.config import RootConfig
from workspace_search.roots.disk import Signature
from workspace_search.roots.exclusions import Exclusions
from workspace_search.roots.walk import Entry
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
