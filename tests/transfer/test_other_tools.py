"""Kit repositories and AIMemory folders."""

import hashlib
import json
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ai_workspace.api.base import parse
from ai_workspace.api.transfer import Entry
from ai_workspace.cli.transfer.aimemory.folder import Folder
from ai_workspace.cli.transfer.aimemory.log import parse_log
from ai_workspace.cli.transfer.report import Report
from ai_workspace.sensitive import find_sensitive
from tests.memory.support import briefing, recall, remember, texts
from tests.sensitive import corpus
from tests.support.hub import fresh
from tests.transfer.test_history import KEY
from workspace_memory.screening import Masker

# Recent, since an old handoff comes in as closed.
DAYS = [(datetime.now(UTC) - timedelta(days=ago)).date() for ago in (6, 5, 4, 3)]
ARCHIVE = """\
### 09:00 | model-a | PROJECT_BOOTSTRAPPED
Vendor: Example

### 09:01 | model-a | PROMPT
> private words

### 09:02 | model-a | WORK_START
Task: Build the login
form.

### 09:02 | model-a | FILES_CREATED
- /Users/kim/code/kiosk/src/login.ts
- /Users/kim/notes.txt

### 09:02 | model-a | WORK_END
Status: complete. Tests pass.
"""
LOG = f"""\
# A comment
### {DAYS[1]} 10:00 | model-a | NOTE
결제는 카드만 받기로 했다.
### Findings
The printer is slow.
Tried: polling, which was too slow
The token is {KEY}
TODO:
- Print receipts

### 10:05 | model-a | HANDOFF
→ model-b: please review
See handoff_login.model-a.md

###{DAYS[1]:%Y/%m/%d} 11:00 KST|**model-b**|handoff closed
← model-a: `handoff_login.model-a.md`

### {DAYS[1]} 25:00 | model-b | NOTE
Lost with its header.

### {DAYS[1]} 12:00 | model-b | HANDOFF
→ all: QUESTION. Which printer? Priority: HIGH

### 23:50 | model-b | WORK_START
Task: 결제 연동

### 00:10 | model-b | WORK_END
**Status**: blocked — no merchant id
Next: Call the bank
"""
HANDOFF = f"""\
# {{title}}

**From**: model-a
**To**: model-b (the reviewer)
**Date**: {DAYS[1]} 10:05
**Type**: REVIEW_REQUEST
**Priority**: HIGH (before merging)
**Required capability**: none

## Summary
Look at the form.

## Content
```ts
## not a heading
```

## Action items
- [ ] Read it
- [x] Run it
"""
OVERVIEW = """\
# Project Overview
## What is this project?
A kiosk for a bakery.
## Key decisions locked in
- 2026-03-12 (model-a) — Use SQLite,
  since it runs offline.
## Major work completed
- Picked the hardware
## Active concerns
- The screen is dim
"""


def write_folder(root, encoding="utf-8", end="\n"):
    folder = root / "kiosk" / "AIMemory"
    files = {"work.log": LOG, f"archive/work-{DAYS[0]}.log": ARCHIVE, "PROJECT_OVERVIEW.md": OVERVIEW}
    files |= {
        "handoff_login.model-a.md": HANDOFF.format(title="Login"),
        "handoff_menu.model-a.md": HANDOFF.format(title="Menu"),
    }
    files["cold/digest-2026-02.md"] = (
        "## Decisions locked in\n- Sell bread only\n## Open questions / unresolved\n- Cakes?\n"
    )
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        plain = text.replace("—", "-").replace("\n", end)
        (folder / name).write_bytes(plain.encode(encoding))
    return folder


def entries(folder):
    return [located.record["entry"] for located in Folder(folder, None, {}, Report()).records()]


def snapshot(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


def test_logged_work_comes_back_as_a_briefing(hub, run, tmp_path):
    topic, reviewer, folder = fresh(), hub.agent(), write_folder(tmp_path)
    before, command = (
        snapshot(folder),
        ("import", folder.parent, "--topic", topic, "--agent", f"model-b={reviewer.name}"),
    )
    planned = run(*command, "--dry-run")
    assert recall(hub, topic)["layer"] == "none"
    report = run(*command)
    assert planned | {"dry_run": False} == report and snapshot(folder) == before
    assert [each["where"] for each in (*report["skipped"], *report["masked"])] == ["work.log:18", "work.log:2"]

    now = briefing(hub, topic, budget=8000)
    assert texts(now, "status") == ["Blocked: 결제 연동", "no merchant id"] and now["next"] == "Call the bank"
    assert now["updated"] == f"{DAYS[2]}T00:10:00+09:00"
    assert set(texts(now, "todo")) == {"결제 연동", "Print receipts", "The screen is dim"}
    assert texts(now, "decisions") == [
        "결제는 카드만 받기로 했다.",
        "Use SQLite, since it runs offline.",
        "Sell bread only",
    ]
    assert texts(now, "context")[0] == "A kiosk for a bakery." and "polling" in texts(now, "failed_approaches")[0]
    assert {(each["summary"][:8], each["to"], each["type"], each["priority"]) for each in now["handoffs"]} == {
        ("Menu: Lo", reviewer.name, "REVIEW_REQUEST", "HIGH"),
        ("QUESTION", "any", "QUESTION", "HIGH"),
    }
    menu = next(each for each in reviewer.tool("workspace_inbox", topic=topic)["results"] if "Menu" in each["summary"])
    [whole] = reviewer.tool("workspace_inbox", handoff_id=menu["handoff_id"])["results"]
    assert whole["action_items"] == ["Read it"] and "## not a heading" in whole["content"]
    log = str(recall(hub, topic, depth="log", budget=32_000))
    assert "Files: src/login.ts (created), notes.txt (created)" in log
    assert not any(private in log for private in ("kim", KEY, "private words"))

    # The log is rotated, and work goes on.
    (folder / f"archive/work-{DAYS[1]}.log").write_bytes((folder / "work.log").read_bytes())
    (folder / "work.log").write_text(f"### {DAYS[3]} 09:00 | model-b | WORK_END\nStatus: complete")
    assert (run(*command)["added"], run(*command)["added"]) == (1, 0)
    assert "결제 연동" not in texts(briefing(hub, topic), "todo")


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp949", "\r\n"), ("utf-8", "\r")]
)
def test_a_folder_gives_the_same_however_it_was_saved(tmp_path, encoding, end):
    assert entries(write_folder(tmp_path / "saved", encoding, end)) == entries(write_folder(tmp_path / "clean"))


def test_a_folder_with_no_work_in_it_says_so(run, tmp_path):
    (tmp_path / "AIMemory").mkdir()
    (tmp_path / "AIMemory/work.log").touch()
    report = run("import", tmp_path)
    assert (report["added"], [each["where"] for each in report["notices"]]) == (0, ["AIMemory"])


def test_a_kit_repository_closes_by_text_in_order_of_time(hub, run, tmp_path):
    topic = fresh()

    def event(day, id=None, **memory):
        stamp = f"2026-03-{day:02}T10:00:00+09:00"
        return {
            "id": id or hashlib.sha256(fresh().encode()).hexdigest()[:24],
            "stamp": stamp,
            "source": "codex-refined",
            "memory": {"topic": topic, **memory},
        }

    stem = "a" * 24
    entry = event(4, hashlib.sha256(f"inbox{stem}:entry".encode()).hexdigest()[:24], decisions=["긴 " * 1200])
    files = {
        "events/2026-03-02.json": [event(3, todo=["Ship"]), event(2, completed_todo=["ship.", "Plan", "Never opened"])],
        "events/2026-03-01.json": [
            event(1, todo=["Ship", "Plan"], context=["Mail kim.minjun@corp-mail.co.kr"]),
            {"memory": 5},
        ],
        "events/2026-03-04.json": [entry, event(4, sensitive=True, todo=["Secret"])],
        f"inbox/{stem}.json": {"stamp": entry["stamp"], "memory": entry["memory"]},
        f"inbox/{'b' * 24}.json": {"stamp": entry["stamp"], "memory": {"topic": topic, "status": ["From the inbox"]}},
        "audit/topic-stages.json": {topic: "candidate"},
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(json.dumps(content))
    remember(hub, topic, todo=["Plan"])
    report = run("import", tmp_path)
    assert [report["added"], *(len(report[name]) for name in ("skipped", "masked", "notices"))] == [6, 2, 1, 1]
    now = briefing(hub, topic, budget=16_000)
    assert [(item["text"], item["at"][:7] == "2026-03") for item in now["todo"]] == [("Plan", False), ("Ship", True)]
    assert (now["stage"], texts(now, "status"), len(now["decisions"])) == ("candidate", ["From the inbox"], 1)
    assert run("import", tmp_path)["added"] == 0


def test_masked_text_passes_the_filter_that_sync_applies():
    assert [text for text in (Masker()(text) for _, text, _ in corpus.SENSITIVE) if find_sensitive(text)] == []


BODY = st.lists(
    st.sampled_from(["", "Task: 일", "### A heading", "### 3 | cells | here", "- [ ] x", "# x", "```"]), max_size=4
)
EVENTS = st.lists(
    st.tuples(
        st.datetimes(datetime.fromisoformat("2020-01-01"), datetime.fromisoformat("2026-01-01")).map(
            lambda at: at.replace(second=0, microsecond=0, fold=0)
        ),
        st.sampled_from(["gpt-5.1", "클로드", "a b"]),
        st.sampled_from(["NOTE", "WORK_START", "WORK_END", "HANDOFF", "HANDOFF_CLOSED", "FILES_MOVED", "DECISION"]),
        BODY,
        st.sampled_from(
            [
                "### {:%Y-%m-%d %H:%M} | {} | {}",
                "###{:%Y/%m/%d %H:%M:%S}|{}|{} ",
                "## [{:%Y.%m.%dT%H:%M}] | `{}` | **{}**",
            ]
        ),
    ),
    max_size=6,
)


def written(events):
    return ["\n".join([form.format(at, model, type), *body]) for at, model, type, body, form in events]


def parsed(text, report=None):
    return [
        (each.at, each.model, each.type, each.body)
        for each in parse_log(text, "work.log", date.max, report or Report())
    ]


@given(EVENTS)
def test_a_log_reads_back_in_any_of_its_spellings(events):
    assert parsed("\n".join(written(events))) == [(*event[:3], "\n".join(event[3]).strip()) for event in events]


@given(EVENTS.filter(bool), st.data())
def test_a_damaged_header_costs_only_its_event_and_is_reported(events, data):
    position, texts, report = data.draw(st.integers(0, len(events) - 1)), written(events), Report()
    texts[position] = data.draw(
        st.sampled_from(["### 2026-13-45 10:00 | a | NOTE\nx", "### 2026-04-26 10:00 | cut\nx", "### 99:00 | a | NOTE"])
    )
    assert parsed("\n".join(texts), report) == parsed("\n".join(written(events[:position] + events[position + 1 :])))
    assert len(report.reply()["skipped"]) == 1


def test_a_handoff_logged_twice_in_one_minute_gets_two_ids(tmp_path):
    (tmp_path / "work.log").write_text("### 2020-01-01 00:00 | codex | HANDOFF\nTask: review\n" * 2)
    assert len({entry["id"] for entry in entries(tmp_path) if "handoff" in entry}) == 2


@given(EVENTS, st.text(), st.integers(0, 400))
def test_any_text_in_any_file_gives_valid_entries(tmp_path_factory, events, noise, cut):
    folder = tmp_path_factory.getbasetemp() / "noise" / "AIMemory"
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in (
        ("work.log", "\n".join(written(events))),
        ("handoff_a.b.md", HANDOFF),
        ("PROJECT_OVERVIEW.md", OVERVIEW),
    ):
        (folder / name).write_text(text[:cut] + noise + text[cut:])
    ids = [parse(Entry, entry).id for entry in entries(folder)]
    assert len(set(ids)) == len(ids)
