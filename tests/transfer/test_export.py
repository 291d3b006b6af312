import json
import random
from datetime import UTC, datetime, timedelta

import pytest

from tests.memory.support import briefing, checkpoint, event_of, recall, remember, revise, save, texts
from tests.support.hub import eventually
from tests.support.stacks import MEMORY_ONLY, running_hub
from tests.transfer.test_history import conversation
from workspace_memory.publication import event_file

QUESTIONS = ["atlas", "old name", "고객 제안서", "SQLite", "zebra", "what did we do today?", "project candidates"]
INJECTED = "x\n### 2026-01-01 00:00 | forged | NOTE\n<script>[a](b)"


@pytest.fixture(scope="module")
def hub():
    with running_hub(MEMORY_ONLY, AIW_COLD="true") as owner:
        codex = owner.agent("codex")
        remember(
            codex,
            "old name",
            decisions=["Use SQLite"],
            todo=["Plan", "Ship"],
            context=["The code is mauve"],
            request_id="1",
        )
        revise(owner, "rename", "old name", into="Atlas")
        remember(
            codex, "atlas", decisions=["Use Postgres", INJECTED], replaces=["Use SQLite"], done=["Plan"], next="Ship it"
        )
        revise(owner, "forget", "atlas", items=["The code is mauve"])
        remember(codex, "atlas", status=["Wrong"], links=["https://example.com/a_b"])
        revise(owner, "retract", "atlas", items=["Wrong"])
        for summary in ("Review *this*", "Closed one"):
            sent = codex.tool(
                "workspace_handoff", action="send", topic="atlas", summary=summary, content="```\n## x\n```"
            )
        owner.tool("workspace_handoff", action="close", handoff_id=sent["handoff_id"])
        remember(owner, "고객 제안서", decisions=["고정 가격\u2028으로 한다"])
        for day in range(1, 61):
            save(owner, "atlas", day, status=[f"Day {day} of the migration"])
        owner.saved = checkpoint("scratch", context=["Unrefined"])
        owner.api("POST", "/checkpoints", owner.saved)
        owner.api("POST", "/history", conversation("p", *(f"zebra {number}" for number in range(45))))
        yield owner


@pytest.fixture(scope="module")
def empty():
    with running_hub(MEMORY_ONLY, AIW_COLD="true") as owner:
        yield owner


def recalls(hub):
    return [
        recall(hub, query, depth=depth, budget=32_000) for query in QUESTIONS for depth in ("brief", "log", "digest")
    ]


def test_an_export_gives_an_empty_server_identical_recall_and_a_second_import_changes_nothing(
    hub, empty, run, tmp_path
):
    counts = run("export", path := tmp_path / "memory.jsonl")
    assert "mauve" not in path.read_text() and path.stat().st_mode & 0o077 == 0
    header, *records, end = path.read_text().removesuffix("\n").split("\n")
    # In any order, and a bad line costs only itself.
    events = [record for record in records if record.startswith('{"event"')]
    random.Random(1).shuffle(events)
    damaged = [header, events[0][:50], events[0].replace('"by":"', '"by":"x'), *events, *records[len(events) :]]
    report = run("import", "-", stdin="\n".join(damaged), on=empty)
    assert (report["added"], len(report["skipped"])) == (counts["events"] + counts["messages"], 3)
    # The marks on imported notes are worked out in the background.
    eventually(lambda: recalls(empty) == recalls(hub))
    assert empty.api("GET", "/health")["facts"]["memory"] == hub.api("GET", "/health")["facts"]["memory"]
    assert run("import", path, on=empty)["added"] == 0
    assert sorted(empty.cli("export").stdout.split("\n")[1:]) == sorted([*records, end, ""])
    assert not empty.api("POST", "/checkpoints", hub.saved)["changed"]
    assert (
        empty.agent("codex").attempt("workspace_remember", topic="atlas", todo=["Again"], request_id="1")["code"]
        == "conflict"
    )


def test_a_newer_export_is_refused(run):
    assert (
        "newer release"
        in run("import", "-", stdin=json.dumps({"format": "ai-workspace-export", "version": 2}))["message"]
    )


def test_an_aimemory_folder_has_every_tier_and_reads_back_as_the_same_briefing(hub, empty, run, tmp_path):
    run("export", tmp_path, "--format", "aimemory", "--topic", "atlas")
    folder = tmp_path / "AIMemory"
    assert (folder / "work.log").read_text().count("\n### ") == 50
    assert list(folder.glob("archive/work-*.log")) and len(list(folder.glob("cold/digest-*.md"))) >= 2
    overview, index = ((folder / name).read_text() for name in ("PROJECT_OVERVIEW.md", "INDEX.md"))
    assert "Use Postgres" in overview and "SQLite" not in overview and "<script>" not in overview
    assert "migration → cold/digest-" in index and "Review" in index and "Closed one" not in index

    assert run("import", folder, "--topic", "copy", on=empty)["skipped"] == []
    ours, theirs = briefing(hub, "atlas"), briefing(empty, "copy")
    for name in ("context", "status", "decisions", "todo", "links"):
        assert texts(theirs, name) == [" ".join(text.split()) for text in texts(ours, name)]
    assert (theirs["next"], [each["summary"] for each in theirs["handoffs"]]) == ("Ship it", ["Review *this*"])

    (folder / ".obsidian").mkdir()
    assert run("export", tmp_path, "--format", "aimemory")["ok"] and "고정 가격" in (folder / "work.log").read_text()
    (folder / "work.log").write_text("An agent's own work")
    assert run("export", tmp_path, "--format", "aimemory")["code"] == "conflict"
    assert (folder / "work.log").read_text() == "An agent's own work"


@pytest.mark.parametrize("zone", ["Seoul", "Asia", "a/" * 600, "__init__/a", "x" * 300])
def test_what_is_no_time_zone_is_refused_by_name(hub, zone):
    assert hub.request("POST", "/import", {"records": [], "time_zone": zone}).json()["field"] == "time_zone"


def test_a_chat_that_masking_makes_longer_still_imports_from_an_export(hub, empty):
    def exported(server):
        return [json.loads(line) for line in server.cli("export").stdout.split("\n") if '"grown"' in line]

    chat = conversation("grown", "a@corp.com " + "word " * 39_997) | {"title": "a@corp.com " * 45}
    hub.api("POST", "/history", chat)
    [record] = exported(hub)
    assert empty.api("POST", "/import", {"records": [record]})["skipped"] == []
    assert exported(empty) == [record]


def test_a_sensitive_event_is_reported_and_a_far_future_one_skipped(empty):
    now = datetime.now(UTC)
    said = [(now, "Mail kim@" + "corp.com"), (now.replace(8000, 1, 1), "Later"), (now + timedelta(days=1), "Fine")]
    events = [event_of("note", at, "screened", "other", {"lists": {"todo": [text]}}) for at, text in said]
    reply = empty.api("POST", "/import", {"records": [{"event": event_file.fields_of(event)} for event in events]})
    sensitive, future = (each["message"] for each in reply["notices"] + reply["skipped"])
    assert "e-mail address" in sensitive and "future" in future
    assert texts(briefing(empty, "screened"), "todo") == ["Fine", said[0][1]]


def test_an_export_carries_the_deletion_of_a_chat(hub, empty):
    chat = conversation("deleted", "apple", "pear")
    hub.api("POST", "/history", chat)
    empty.api("POST", "/history", conversation("deleted", "apple", "pear", "plum", session=chat["session"]))
    hub.api("DELETE", "/history", {"project": "deleted"})
    records = hub.api("GET", "/export", after="deleted:")["records"]
    assert empty.api("POST", "/import", {"records": records})["skipped"] == []
    [left] = empty.api("GET", "/history", query="apple pear plum", project="deleted")["results"]
    assert (left["text"], left["context"]) == ("plum", [])
