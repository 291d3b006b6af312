"""What ChatGPT and Claude.ai keep outside the messages themselves."""

import io
import json
import zipfile

from tests.transfer.test_chats import read, said
from tests.transfer.transcripts import ANSWERED, ASKED, NOISE


def chatgpt_with(*messages):
    mapping = {str(at): {"parent": str(at - 1), "message": message} for at, message in enumerate(messages)}
    return json.dumps([{"id": "s1", "mapping": mapping, "current_node": str(len(messages) - 1)}]).encode()


def canvas(call, **arguments):
    content = {"content_type": "code", "text": json.dumps(arguments)}
    return {"author": {"role": "assistant"}, "recipient": f"canmore.{call}_textdoc", "content": content}


def update(pattern, replacement):
    return canvas("update", updates=[{"pattern": pattern, "replacement": replacement}])


def test_a_canvas_document_is_kept_as_each_call_left_it(tmp_path):
    export = chatgpt_with(
        canvas("create", name="제안서", type="document", content="납기는 3월\n금액은 100"),
        canvas("create", name="Letter", type="document", content="a" * 40),
        update(r"금액은 (\d+)", r"금액은 \g<1>0"),
        update(".*", "All new, with C:\\dir"),
        update("(a+)+b", "Never placed"),
        update("(", "Nor this"),
    )
    assert [text for _, text in said(read(tmp_path, export)[0])][2:] == [
        "제안서\n\n납기는 3월\n금액은 1000",
        "제안서\n\nAll new, with C:\\dir",
        "제안서\n\nNever placed",
        "제안서\n\nNor this",
    ]


def test_a_research_report_is_kept_once(tmp_path):
    def widget(state):
        metadata = {"chatgpt_sdk": {"widget_state": state}}
        return {"author": {"role": "tool"}, "content": {"content_type": "text", "parts": [NOISE]}, "metadata": metadata}

    report = {"author": {"role": "assistant"}, "content": {"parts": ["Three vendors qualify.\ue200cite\ue202x\ue201"]}}
    done = json.dumps({"status": "completed", "report_message": report})
    export = chatgpt_with(widget('{"status": "running"}'), widget("{cut"), widget(done), widget(done), report)
    assert said(read(tmp_path, export)[0]) == [("assistant", "Three vendors qualify.")]


def test_a_claude_ai_export_keeps_the_last_branch_with_pastes_and_artifacts(tmp_path):
    def message(id, parent, sender, *content, **more):
        about = {"uuid": id, "parent_message_uuid": parent, "sender": sender, "created_at": "2026-01-05T01:00:00Z"}
        return about | {"text": NOISE, "content": list(content)} | more

    def artifact(**given):
        return {"type": "tool_use", "name": "artifacts", "input": {"id": "plan", **given}}

    attached = [{"file_name": "", "extracted_content": "Pasted"}, {"file_name": "a.pdf", "extracted_content": NOISE}]
    messages = [
        message("1", "0", "human", {"type": "text", "text": ASKED}, attachments=attached),
        message("2", "1", "assistant", {"type": "text", "text": NOISE}),
        message("3", "1", "assistant", {"type": "thinking"}, artifact(command="create", title="Plan", content="May")),
        message("4", "3", "assistant", artifact(command="update", old_str="May", new_str="June")),
    ]
    older = {"uuid": "s2", "chat_messages": [{"uuid": "1", "sender": "assistant", "text": ANSWERED}]}
    conversations = [
        {"uuid": "s1", "name": "견적", "chat_messages": messages},
        {"uuid": "x", "chat_messages": 5},
        older,
    ]
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("data/conversations.json", json.dumps(conversations))
    chats, report = read(tmp_path, packed.getvalue())
    assert [text for _, text in said(chats)] == [f"{ASKED}\n\nPasted", "Plan\n\nMay", "Plan\n\nJune", ANSWERED]
    assert (chats[0]["source"], chats[0]["title"], said(chats)[0][0]) == ("claude-ai", "견적", "user")
    assert len(report["skipped"]) == 1 and report["left_out"]["attached files"] == 1
