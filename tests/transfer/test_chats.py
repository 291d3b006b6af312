import io
import json
import zipfile

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from ai_workspace.cli.transfer.report import Report
from ai_workspace.cli.transfer.sources import Reader
from tests.support.hub import fresh
from tests.transfer.transcripts import ANSWERED, ASKED, chatgpt, claude_code, codex, codex_message, jsonl

FORMS = {
    "codex": lambda: jsonl(codex("kiosk")),
    "claude-code": lambda: jsonl(claude_code("kiosk")),
    "chatgpt": lambda: json.dumps([chatgpt()], ensure_ascii=False, indent=1),
}
SAID = [("user", ASKED), ("assistant", ANSWERED)]


def read(folder, data):
    (folder / "file").write_bytes(data)
    reader = Reader(Report(), is_known=lambda _: False, on_progress=lambda _: None)
    return [located.record["conversation"] for located in reader.records(folder / "file")], reader.report.reply()


def said(conversations):
    return [(message["speaker"], message["text"]) for each in conversations for message in each["messages"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("source", FORMS)
def test_only_what_was_said_is_kept_however_the_file_was_saved(tmp_path, source, encoding):
    text = FORMS[source]() if encoding == "utf-8" else FORMS[source]().replace("\n", "\r\n")
    [chat], report = read(tmp_path, text.encode(encoding))
    assert said([chat]) == SAID and report["skipped"] == [] and report["left_out"]["injected instructions"]
    assert (chat["source"], chat["session"]) == (source, "s1") and chat["project"] in ("kiosk", "chatgpt")
    assert chat["messages"][0]["at"] == "2026-01-05T01:00:00+00:00"


def test_old_compressed_and_subagent_rollouts(tmp_path):
    old = [{"id": "s1", "timestamp": "2025-08-01T00:00:00Z", "instructions": None}, {"record_type": "state"}]
    old += [codex_message(*each)["payload"] for each in (*SAID, *SAID)]
    assert said(read(tmp_path, zstandard.compress(jsonl(old).encode()))[0]) == SAID * 2
    [meta, *rest] = codex("kiosk")
    meta["payload"]["source"] = {"subagent": "review"}
    assert read(tmp_path, jsonl([meta, *rest]).encode())[0] == []


@pytest.mark.parametrize("lines", [codex("kiosk"), claude_code("kiosk")], ids=["codex", "claude"])
def test_a_cut_off_or_malformed_line_costs_only_itself(tmp_path, lines):
    odd = (
        {"type": "user", "sessionId": "s1", "message": 5}
        if "sessionId" in lines[0]
        else {"type": "event_msg", "payload": 5}
    )
    text = jsonl(lines[:2]) + '{"type": "us\n\0\0\n[1]\n' + jsonl([odd, *lines[2:]]) + '{"type": "assistant", "mess'
    chats, report = read(tmp_path, text.encode())
    assert said(chats) == SAID
    assert sorted(int(each["where"][5:]) for each in report["skipped"]) == [3, 5, 6, len(lines) + 5]


def test_a_broken_conversation_costs_only_itself_in_a_long_export(tmp_path):
    whole = [json.dumps(chatgpt(f"s{number}", "half \ud83d " + "x" * 300_000)) for number in range(8)]
    whole[2] = whole[2][:400]
    whole[4] = json.dumps(chatgpt("s4") | {"mapping": {"g": 5}})
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("export/conversations-000.json", f"[{', '.join(whole)}"[:-50])
        archive.writestr("export/conversations-001.json", json.dumps([chatgpt("s9")]))
        archive.writestr("export/user.json", "{}")
    chats, report = read(tmp_path, packed.getvalue())
    assert [chat["session"] for chat in chats] == ["s0", "s1", "s3", "s5", "s6", "s9"]
    assert [each["where"][-7:] for each in report["skipped"]] == ["entry 3", "entry 5", "entry 8"]
    assert "".join(text for speaker, text in said(chats[:1]) if speaker == "user") == "half \ufffd " + "x" * 300_000


JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["type", "text", "id"]), inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=300)
@given(st.sampled_from(list(FORMS)), JSON, st.data())
def test_no_value_in_any_place_stops_a_reader(tmp_path_factory, source, value, data):
    lines = {"codex": codex("p"), "claude-code": claude_code("p"), "chatgpt": [chatgpt()]}[source]
    holder = lines
    while True:
        key = data.draw(st.sampled_from(list(holder) if isinstance(holder, dict) else range(len(holder))))
        if not (isinstance(holder[key], dict | list) and holder[key]) or data.draw(st.integers(0, 3)) == 3:
            break
        holder = holder[key]
    holder[key] = value
    text = json.dumps([*lines, chatgpt("s2")]) if source == "chatgpt" else jsonl(lines)
    chats, _ = read(tmp_path_factory.getbasetemp(), text.encode())
    assert set(said(chats)) & set(SAID)


def test_import_finds_the_programs_folders_and_adds_only_what_is_new(hub, run, tmp_path):
    project, word = fresh(), fresh("w")
    rollout, session = tmp_path / "codex/sessions/2026/rollout-1.jsonl", tmp_path / "claude/projects/x/s1.jsonl"
    for path, lines in (
        (rollout, codex(project)),
        (session, claude_code(project)),
        (tmp_path / "codex/history.jsonl", [{}]),
    ):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(jsonl(lines))
    homes = {"CODEX_HOME": str(tmp_path / "codex"), "CLAUDE_CONFIG_DIR": str(tmp_path / "claude")}
    assert run("import", "codex", "claude", "--dry-run", **homes)["added"] == 4
    assert project not in str(hub.api("GET", "/history/projects"))
    assert run("import", "codex", "claude", **homes)["added"] == 4
    rollout.write_text(jsonl([*codex(project), codex_message("user", word)]))
    again = run("import", "codex", "claude", **homes)
    assert (again["added"], again["unchanged"], again["unchanged_sources"], again["skipped"]) == (1, 2, 1, [])
    assert f"user: {word}" in hub.cli("recall", word).stdout


def test_an_export_comes_on_standard_input_and_something_else_is_refused(hub, run):
    project = fresh()
    assert run("import", "-", "--project", project, stdin=json.dumps([chatgpt()]))["added"] == 2
    assert hub.api("GET", "/history", query="견적서", project=project)["results"][0]["title"] == "견적"
    assert "not a Codex or Claude Code transcript" in run("import", "-", stdin='{"a": 1}')["message"]
    assert "It is empty" in run("import", "-")["message"]


@pytest.mark.parametrize(
    "text",
    [
        "Why is <system-reminder> in my log? And <oai-mem-citation> too.",
        "<system-reminder> is a tag.\nWhat is <system-reminder>x</system-reminder> for?",
        "Explain:\n```\n<system-reminder>x</system-reminder>\n```",
        "Who writes ## My request for Codex: here?",
    ],
)
def test_talk_of_a_harness_tag_is_kept(tmp_path, text):
    added = f"{text}\n<system-reminder>NOISE</system-reminder>"
    lines = [codex_message("user", added), codex_message("assistant", text)]
    assert said(read(tmp_path, jsonl(lines).encode())[0]) == [("user", text), ("assistant", text)]


@pytest.mark.parametrize(("offset", "value", "cause"), [(8, 1, "password"), (10, 9, "compression")])
def test_a_zip_file_that_cannot_be_opened_says_why(tmp_path, offset, value, cause):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("conversations.json", "[]")
    data = bytearray(packed.getvalue())
    data[data.index(b"PK\1\2") + offset] = value
    assert cause in read(tmp_path, data)[1]["skipped"][0]["message"]


def test_the_encoding_is_chosen_where_it_first_matters(tmp_path):
    padding = json.dumps(chatgpt("s0", "x" * 1_200_000))
    text = f"[{padding}, {json.dumps(chatgpt(), ensure_ascii=False)}]".replace("\ue200cite\ue202turn0search1\ue201", "")
    chats, report = read(tmp_path, text.encode("cp949"))
    assert (said(chats[-1:]), report["notices"]) == (SAID, [])
    assert "UTF-8" in read(tmp_path, text.encode().replace(b"<b>", b"\xff"))[1]["notices"][0]["message"]


def test_each_of_many_broken_conversations_is_reported(tmp_path):
    broken = [repr(chatgpt(f"s{number}")) for number in range(600)]
    chats, report = read(tmp_path, f"[{', '.join(broken)}, {json.dumps(chatgpt())}]".encode())
    assert said(chats) == SAID
    assert [each["where"] for each in report["skipped"]] == [f"file, entry {number}" for number in range(1, 601)]
