"""What people and other programs put in the repository."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from ai_workspace.api.errors import Conflict, HubError
from ai_workspace.api.publication import event_path
from tests.memory.support import checkpoint, event_of
from tests.sync.servers import git
from workspace_memory.publication import event_file, inbox
from workspace_memory.store import ledger

ENTRY = """# 고객 제안서

## Decisions
- 가격은 그대로 두고,
  범위를 줄인다

## TODO
- [ ] Send the draft
- [x] Call back
"""
ADDRESS = "kim.minsu@mailhost.co.kr"


def event(kind="note", topic="atlas", **body):
    return event_of(kind, datetime.now(UTC), topic, "other", body)


def as_file(event, **changes):
    return {event_path(event.id): json.dumps(json.loads(event_file.write(event)) | changes)}


def stopped_by(server, kind):
    with pytest.raises(Conflict, match="Publishing is stopped"):
        server.sync()
    [conflict] = server.status().conflicts
    assert conflict.kind == kind
    assert server.status().state != "verified"
    return conflict


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_an_entry_reads_the_same_however_it_was_saved(encoding):
    saved = ENTRY.replace("\n", "\r\n").encode(encoding)
    assert inbox.read("inbox/a.md", saved, 1) == inbox.read("inbox/a.md", ENTRY.encode(), 1)


def test_inbox_entries_become_events_once_and_leave(a, c, remote):
    a.remember("고객 제안서", todo=["Call back"])
    a.sync()
    nested = {"stamp": "2026-01-05T10:00:00+09:00", "memory": checkpoint("atlas", status=["From Git"])["memory"]}
    remote.commit({'inbox/메모 "1".md': ENTRY, "inbox/b.json": json.dumps(nested)})
    c.run("restore")
    a.sync(), c.sync(), a.sync()
    for server in (a, c):
        assert server.texts("고객-제안서", "decisions") == ["가격은 그대로 두고, 범위를 줄인다"]
        assert server.texts("고객-제안서", "todo") == ["Send the draft"]
        assert server.texts("atlas", "status") == ["From Git"]
        assert len(server.sql("SELECT id FROM events WHERE by = 'inbox'")) == 3
    assert [path for path in remote.paths() if path.startswith("inbox/")] == ["inbox/README.md"]


def test_invalid_files_are_set_aside_and_the_rest_goes_on(a, remote):
    a.sync()
    said = {"lists": {"status": ["Fine"]}}
    bad = {
        "version": as_file(event(**said), version=3),
        "type": as_file(event(**said), type="poll"),
        "digest": as_file(event(**said), by="someone"),
        "a summary": as_file(event("handoff", to="any", type="QUESTION", priority="LOW", lists={"content": ["x"]})),
        "items": as_file(event("retract")),
        "topic key": as_file(event(topic="../up", **said)),
        "NUL": as_file(event(lists={"status": ["a\0b"]})),
        "sensitive": as_file(event(lists={"status": [f"Mail {ADDRESS}"]})),
        "a year": as_file(event_of("note", datetime(8000, 1, 1, tzinfo=UTC), "atlas", "other", said)),
        "name is not": {"events/copy.json": event_file.write(event(**said))},
        "valid JSON": {"events/00/cut.json": '{"id": '},
        "UTF-8": {"events/deep.json": "[" * 100_000},
        "Start the entry": {"inbox/loose.txt": "Just a thought"},
        "Line 2": {"inbox/heading.md": "# atlas\n## Musings\n- x"},
        "looks like": {"inbox/mail.md": f"# atlas\n- Mail {ADDRESS}"},
        "future": {"inbox/later.json": '{"topic": "atlas", "status": ["x"], "stamp": "2999-01-01T00:00:00Z"}'},
        "not text": {"inbox/photo.png": b"\x89PNG\xff\xff\xfe"},
    }
    remote.commit({path: content for file in bad.values() for path, content in file.items()} | as_file(event(**said)))
    a.remember("billing", status=["Published all the same"])
    assert a.sync()["received"] == 1
    assert a.sync()["set_aside"] == len(bad)
    reasons = {each.path: each.reason for each in a.status().set_aside}
    for cause, (path,) in bad.items():
        assert cause in reasons[path]
        assert path in remote.paths()
    assert ADDRESS not in str(reasons)
    assert "Published all the same" in remote.read("INDEX.md")

    remote.commit({"inbox/loose.txt": "# atlas\nJust a thought", "events/00/cut.json": None})
    assert a.sync()["set_aside"] == len(bad) - 2
    assert a.texts("atlas", "context") == ["Just a thought"]


def test_a_server_whose_clock_is_years_behind_catches_up_once_it_is_set(a, b, remote, monkeypatch):
    a.remember("atlas", todo=["One"])
    a.sync()
    with monkeypatch.context() as patch:
        patch.setitem(vars(b.memory), "skew", timedelta(days=-800))
        b.remember("atlas", todo=["Two"])
        assert b.sync()["set_aside"] == 1
    a.sync()
    assert b.sync()["set_aside"] == 0
    assert a.texts("atlas", "todo") == b.texts("atlas", "todo") == ["One", "Two"]
    assert a.sync()["files_published"] == 0
    assert "One" in remote.read("memory/atlas.md") and "Two" in remote.read("memory/atlas.md")


def test_deleted_and_damaged_files_are_written_again(a, remote):
    first, second = (event_path(a.remember("atlas", todo=[text])["id"]) for text in ("One", "Two"))
    a.sync()
    tree = remote.tree
    remote.commit({first: None, second: "<<<<<<<", "memory/atlas.md": None})
    remote.commit({"INDEX.md": remote.read("INDEX.md").replace("\n", "\r\n")})
    assert a.sync()["set_aside"] == 0
    assert remote.tree == tree


def test_an_edited_page_stops_publishing_until_the_owner_settles_it(a, c, remote):
    a.remember("atlas", status=["Going"])
    a.sync()
    c.remember("billing", status=["From the other server"])
    c.sync()
    remote.commit({"memory/atlas.md": remote.read("memory/atlas.md").replace("Going", "Edited by hand")})
    edited = remote.head
    for _ in range(2):
        a.remember("atlas", todo=["Written meanwhile"])
        assert stopped_by(a, "edited_page").path == "memory/atlas.md"
    assert remote.head == edited
    assert a.texts("billing", "status") == ["From the other server"]
    stopped_by(c, "edited_page")

    a.resolve(), c.sync()
    assert "Written meanwhile" in remote.read("memory/atlas.md")
    assert "Edited by hand" in git(remote.path, "show", "HEAD~:memory/atlas.md")
    assert a.status().state == c.status().state == "verified"


def test_one_id_with_two_digests_keeps_both(a, c, remote):
    ids = {"session": "same", "checkpoint": "same"}
    a.call("/checkpoints", **checkpoint("atlas", envelope=ids, decisions=["Deploy on Friday"]))
    c.call("/checkpoints", **checkpoint("atlas", 40, ids, decisions=["Do not deploy on Friday"], todo=["Ask"]))
    c.remember("atlas", done=["Ask"])
    a.sync()
    head = remote.head
    stopped_by(c, "two_digests")
    assert (remote.head, c.texts("atlas", "decisions")) == (head, ["Do not deploy on Friday"])
    c.resolve(), a.sync()
    for server in (a, c):
        assert server.texts("atlas", "decisions") == ["Deploy on Friday", "Do not deploy on Friday"]
        assert server.texts("atlas", "todo") == []
        assert server.run("verify")["files_published"] == 0


def test_a_close_stays_with_the_copy_that_was_closed(a, c):
    ids = {"session": "same", "checkpoint": "same"}
    a.call("/checkpoints", **checkpoint("atlas", 1, ids, decisions=["Go"], todo=["Pay the rent", "Book a room"]))
    c.call("/checkpoints", **checkpoint("atlas", 1, ids, decisions=["Wait"], todo=["Ask legal", "Call the bank"]))
    a.remember("atlas", done=["Book a room"])
    c.remember("atlas", done=["Ask legal"])
    a.sync()
    stopped_by(c, "two_digests")
    c.resolve(), a.sync()
    for server in (a, c):
        assert sorted(server.texts("atlas", "todo")) == ["Call the bank", "Pay the rent"]


def test_a_checkpoint_sent_to_two_servers_is_one_event(a, c):
    same = checkpoint("atlas", decisions=["Once"])
    for server in (a, c):
        server.call("/checkpoints", **same)
    a.sync()
    assert c.sync() == {"received": 0, "files_published": 0, "set_aside": 0}


def test_history_can_be_rewritten_to_remove_what_was_forgotten(a, remote):
    a.remember("atlas", decisions=["Regrettable words"], todo=["Stay"])
    a.sync()
    a.revise("forget", "atlas", items=["Regrettable words"])
    a.sync()
    squashed = git(remote.path, "commit-tree", "-m", "Start again", "HEAD^{tree}").strip()
    git(remote.path, "update-ref", "HEAD", squashed)
    a.remember("atlas", todo=["Later"])
    stopped_by(a, "rewritten_history")
    assert remote.head == squashed
    a.resolve()
    assert "Later" in remote.read("memory/atlas.md")
    [clone] = a.settings.sync_dir.glob("clone-*")
    for folder in (clone, remote.path):
        assert "Regrettable" not in git(folder, "log", "--all", "-p")


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        ({"INDEX.md": "Another tool's", "events/2026-01-05.json": "[]"}, "foreign_repository"),
        ({"hub.json": '{"format": 2, "time_zone": "UTC"}'}, "unknown_format"),
        ({"hub.json": '{"format": 1, "time_zone": "../Nowhere"}'}, "unknown_format"),
    ],
)
def test_a_repository_that_is_not_understood_is_left_alone(a, remote, files, kind):
    remote.commit(files)
    a.remember("atlas", status=["Going"])
    assert not stopped_by(a, kind).resolvable
    with pytest.raises(Conflict):
        a.resolve()
    assert remote.files() == files


def test_only_allowed_paths_are_changed(a, remote):
    remote.commit({"memory": "A file of the owner's, where a folder would go"})
    a.remember("atlas", status=["Going"])
    with pytest.raises(HubError, match="not this server's to change"):
        a.sync()
    assert remote.paths() == ["memory"]


def test_sensitive_text_in_the_ledger_is_not_pushed(a, remote):
    slipped = event(lists={"decisions": [f"Mail {ADDRESS}", "Keep this"]}, explicit=True)
    with a.memory.writing() as context:
        ledger.append(context.connection, slipped)
    item = next(slipped.slots()).id
    assert item in stopped_by(a, "sensitive_content").message
    assert not remote.head
    a.revise("forget", items=[item])
    a.sync()
    assert remote.holds("Keep this")
    assert not remote.holds(ADDRESS)


def test_a_damaged_event_is_mended_from_the_remote_or_else_reported(a, remote):
    damage = "UPDATE events SET body = replace(body::text, 'Pay 10', 'Pay 90')::jsonb"
    a.remember("atlas", decisions=["Pay 100"])
    a.sync()
    a.sql(damage)
    assert a.run("verify")["events_damaged"] == 0
    assert a.texts("atlas", "decisions") == ["Pay 100"]

    unpublished = a.call("/checkpoints", **checkpoint("other", context=["Pay 105"]))["id"]
    a.sql(damage)
    with pytest.raises(HubError, match=unpublished):
        a.run("verify")
    assert not remote.holds("Pay 9")
