"""AIMemory folders as agents really write them."""

import unicodedata
from datetime import UTC, datetime, timedelta

import pytest

from ai_workspace.cli.transfer.report import Report
from ai_workspace.cli.transfer.sources import Reader, paths_for
from tests.memory.support import briefing, recall, remember, revise, texts
from tests.support.hub import fresh

NAME = "handoff_a.gpt.md"
DAY = (datetime.now(UTC) - timedelta(days=3)).date()


def event(minute, type, body, day=DAY):
    return f"### {day} 10:{minute:02} | gpt | {type}\n{body}\n"


def write(project, files):
    for name, content in files.items():
        (path := project / "AIMemory" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read(project, files):
    write(project, files)
    reader = Reader(Report(), is_known=lambda _: False, on_progress=lambda _: None)
    entries = [each.record["entry"] for path in paths_for(str(project)) for each in reader.records(path)]
    return entries, reader.report.reply()


def listed(entries, name):
    return [text for entry in entries for text in entry.get("lists", {}).get(name, ())]


def still_open(entries):
    closed = {entry.get("closes") for entry in entries}
    return [entry["handoff"]["summary"] for entry in entries if "handoff" in entry and entry["id"] not in closed]


def test_only_paths_to_the_project_are_shortened(tmp_path):
    kept = ["/api/v1/users", "/etc/api/x.conf", "~/.config/api/x.conf", "/v2/api/x"]
    inside = [f"{tmp_path}/api/a.py", "/home/kim/code/api/a.py", "D:\\work\\api\\a.py", "/Volumes/T7/api/a.py"]
    log = {"work.log": event(0, "NOTE", " ".join(kept + inside))}
    [entry], _ = read(tmp_path / "api", log)
    assert listed([entry], "context") == [" ".join(kept + ["a.py"] * 4)]
    assert read(tmp_path / "moved/api", log)[0][0]["id"] == entry["id"]


def test_a_vendor_line_is_a_fact(tmp_path):
    log = event(0, "NOTE", "Vendor: ExampleCo, 2,200,000 won") + event(
        1, "WORK_START", "Capabilities: shell\nTask: Pay"
    )
    entries, _ = read(tmp_path, {"work.log": log})
    assert listed(entries, "context") == ["Vendor: ExampleCo, 2,200,000 won", "Capabilities: shell"]
    assert listed(entries, "todo") == ["Pay"]


def test_pages_are_read_under_any_heading(tmp_path):
    overview = "# Kiosk\nFor a bakery.\n### OpenAI integration\nBatch only\n### Decisions\n- 2025-01-02 ( ) - SQLite"
    digest = "## Resources\n- Two printers\n## Topics\nprinters"
    entries, report = read(tmp_path, {"PROJECT_OVERVIEW.md": overview, "cold/digest-2024-12.md": digest})
    assert set(listed(entries, "context")) == {"For a bakery.", "OpenAI integration: Batch only"}
    assert [listed(entries, name) for name in ("decisions", "status", "todo")] == [
        ["SQLite"],
        ["Resources: Two printers"],
        [],
    ]
    assert sum(report["left_out"].values()) == 1


def test_a_header_after_a_prompt_is_read_or_reported(tmp_path):
    log = event(0, "PROMPT", "hi") + "### 2025-01-02 10:06 - gpt-5 - DECISION\nUse SQLite\n"
    entries, report = read(
        tmp_path, {"work.log": log + event(7, "PROMPT", "hi") + "### 2025-01-02 10:08 gpt NOTE\nx\n"}
    )
    assert (listed(entries, "decisions"), entries[0]["by"]) == (["Use SQLite"], "gpt-5")
    assert [each["where"] for each in report["skipped"]] == ["work.log:7"]


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("Status: in review, not finished", ["Partial: Pay", "in review, not finished"]),
        ("Failed tests are fixed, all green", ["Done: Pay", "Failed tests are fixed, all green"]),
        ("Status: complete\n\nBlocked users now see a page", ["Done: Pay", "Blocked users now see a page"]),
        ("Status: blocked on the bank", ["Blocked: Pay", "blocked on the bank"]),
        ("Status: with Kim", ["Ended: Pay", "with Kim"]),
    ],
)
def test_how_work_ended(tmp_path, body, status):
    entries, _ = read(tmp_path, {"work.log": event(0, "WORK_START", "Pay") + event(1, "WORK_END", body)})
    assert (listed(entries, "status"), bool(entries[-1]["done"])) == (status, status[0] == "Done: Pay")


def test_decomposed_names_match_the_log(tmp_path):
    name = "handoff_결제.gpt.md"
    log = event(0, "HANDOFF", f"→ all: look\nSee {name}") + event(1, "HANDOFF_CLOSED", f"← gpt: {name}")
    files = {"work.log": log + event(2, "NOTE", "/Users/kim/가게/a.py"), unicodedata.normalize("NFD", name): "# Look"}
    entries, _ = read(tmp_path / unicodedata.normalize("NFD", "가게"), files)
    assert (len(entries), still_open(entries), listed(entries, "context")) == (3, [], ["a.py"])


@pytest.mark.parametrize("is_archived", [True, False])
@pytest.mark.parametrize("date", ["", f"**Date**: {DAY}", f"**Date**: {DAY} 10:{{:02}}"], ids=["none", "day", "time"])
def test_a_handoff_may_reuse_the_name_of_a_closed_one(tmp_path, is_archived, date):
    old, new = (f"# {title}\n{date.format(minute)}\n" for title, minute in (("Old", 0), ("New", 5)))
    log = event(0, "HANDOFF", f"→ all: first\nSee {NAME}")
    [first], _ = read(tmp_path, {"work.log": log, NAME: old})
    log += event(5, "HANDOFF_CLOSED", f"← gpt: {NAME}") + event(5, "HANDOFF", f"→ all: second\nSee {NAME}")
    entries, _ = read(tmp_path, {"work.log": log, NAME: new} | ({f"archive/{NAME}": old} if is_archived else {}))
    assert still_open(entries) == ["New"] and [each["closes"] for each in entries if "closes" in each] == [first["id"]]


def test_a_reused_name_reaches_a_server_that_has_the_first(hub, run, tmp_path):
    topic, log = fresh(), event(0, "HANDOFF", f"→ all: first\nSee {NAME}")
    again = log + event(5, "HANDOFF_CLOSED", f"← gpt: {NAME}") + event(6, "HANDOFF", f"→ all: second\nSee {NAME}")
    for text, title in ((log, "Old"), (again, "New")):
        write(tmp_path, {"work.log": text, NAME: f"# {title}"})
        assert run("import", tmp_path, "--topic", topic)["skipped"] == []
        assert [each["summary"] for each in briefing(hub, topic)["handoffs"]] == [title]


def test_an_archived_handoff_does_not_hide_an_unlogged_one(tmp_path):
    files = {"work.log": event(5, "HANDOFF_CLOSED", f"← gpt: {NAME}"), NAME: "# New", f"archive/{NAME}": "# Old"}
    assert still_open(read(tmp_path, files)[0]) == ["New"]


def test_a_log_that_mixes_encodings_is_reported(tmp_path):
    log = event(0, "NOTE", "Price stays").encode() + event(1, "NOTE", "Opens at nine").encode("utf-16-le")
    assert "mixes encodings" in str(read(tmp_path, {"work.log": log})[1]["notices"])


def test_bytes_that_cannot_be_decoded_are_reported(tmp_path):
    _, report = read(tmp_path, {"work.log": event(0, "NOTE", "가격은 그대로").encode() + b"\xff\n"})
    assert "Save it as UTF-8" in report["notices"][0]["message"]


def test_a_kit_repository_with_an_aimemory_folder_gives_both(tmp_path):
    (tmp_path / "inbox").mkdir()
    (tmp_path / "inbox/a.json").write_text(
        '{"stamp": "2025-01-01T00:00Z", "memory": {"topic": "a", "context": ["Kit"]}}'
    )
    assert listed(read(tmp_path, {"work.log": event(0, "NOTE", "Log")})[0], "context") == ["Kit", "Log"]


def test_edits_to_an_exported_overview_come_back(hub, run, tmp_path):
    topic, copy = fresh(), fresh()
    remember(hub, topic, decisions=["Use *SQLite*"], todo=["Ship"])
    run("export", tmp_path, "--format", "aimemory", "--topic", topic)
    assert run("import", tmp_path, "--topic", copy)["notices"] == []
    page = tmp_path / "AIMemory/PROJECT_OVERVIEW.md"
    page.write_text(page.read_text().replace("— Ship", "— Ship in May\n- Call the bank"), newline="\r\n")
    report = run("import", tmp_path, "--topic", copy)
    assert report["added"] == 2 and "changed or removed (1)" in report["notices"][0]["message"]
    assert set(texts(briefing(hub, copy), "todo")) == {"Ship", "Ship in May", "Call the bank"}
    (tmp_path / "AIMemory/.export.json").unlink()
    assert "cannot be found" in run("import", tmp_path, "--topic", copy)["notices"][0]["message"]


@pytest.mark.parametrize("log", ["work.log", "sessions/1__other__cli.log"])
def test_a_closing_that_is_stamped_before_its_handoff_closes_it(tmp_path, log):
    files = {"work.log": event(9, "HANDOFF", f"→ all: look\nSee {NAME}"), NAME: f"# Look\n**Date**: {DAY} 10:09"}
    files[log] = files.get(log, "") + event(7, "HANDOFF_CLOSED", f"← gpt: {NAME}")
    (sent, closing), report = read(tmp_path, files)
    assert closing["closes"] == sent["id"] and closing["at"] > sent["at"] and report["notices"] == []


def test_a_second_closing_does_not_close_the_next_handoff_of_that_name(tmp_path):
    send, close = f"→ all: look\nSee {NAME}", f"← gpt: {NAME}"
    log = event(0, "HANDOFF", send) + event(1, "HANDOFF_CLOSED", close) + event(2, "HANDOFF_CLOSED", close)
    assert still_open(read(tmp_path, {"work.log": log + event(3, "HANDOFF", send), NAME: "# New"})[0]) == ["New"]


def test_a_handoff_of_months_ago_comes_in_as_closed(tmp_path):
    log = event(0, "HANDOFF", "→ all: Old", day=DAY - timedelta(days=60)) + event(0, "HANDOFF", "→ all: New")
    entries, report = read(tmp_path, {"work.log": log})
    assert (len(entries), still_open(entries)) == (3, ["New"]) and "closed" in report["notices"][0]["message"]


def test_events_of_any_type_are_kept(tmp_path):
    said = {"DEPLOY": "To staging", "PHASE2_DONE": "", "배포": "금요일", "FILES_REVIEWED": "a.py", "🚀 CI/CD": "On"}
    log = "".join(event(at, type, body) for at, (type, body) in enumerate([*said.items(), ("TODO", "Pay")]))
    entries, report = read(tmp_path, {"work.log": log})
    context = ["Deploy: To staging", "Phase2 done", "배포: 금요일", "Files reviewed: a.py", "Ci/cd: On"]
    assert (listed(entries, "context"), listed(entries, "todo"), report["skipped"]) == (context, ["Pay"], [])


@pytest.mark.parametrize("is_whole", [True, False])
def test_an_earlier_export_brings_nothing_forgotten_back(hub, tmp_path, is_whole):
    topic, copy, word = fresh(), fresh(), fresh("w")
    remember(hub.agent(), topic, todo=[f"Pay {word}"])
    remember(hub.agent(), topic, done=[f"Pay {word}"])
    hub.agent().tool("workspace_handoff", action="send", topic=topic, summary=f"Check {word}")
    files = hub.api("GET", "/export/aimemory", topic=topic)["files"]
    revise(hub, "forget", topic, **({} if is_whole else {"items": [f"Pay {word}", f"Check {word}"]}))
    log = files["work.log"] + event(0, "NOTE", f"Workspace-topic: {topic}\nAn agent's own")
    entries, _ = read(tmp_path, {name: text for name, text in files.items() if "handoff" in name} | {"work.log": log})
    moved = [entry | {"topic": copy, "id": entry["id"][::-1]} for entry in entries]
    for each, zone in ((entries, None), (moved, "Pacific/Kiritimati")):
        reply = hub.api("POST", "/import", {"records": [{"entry": entry} for entry in each], "time_zone": zone})
        assert (reply["added"], len(reply["notices"]), reply["skipped"]) == (1, 3, [])
    assert recall(hub, word)["results"] == [] and texts(briefing(hub, copy), "context") == ["An agent's own"]
