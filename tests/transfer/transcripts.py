"""Transcripts in the forms that their programs write. Each has the same two things said, amid NOISE."""

import json

ASKED, ANSWERED, NOISE = "견적서는 <b>어디</b>에 있지?", "It is in the clients folder.", "NOISE"
AT = "2026-01-05T01:00:00.000Z"


def jsonl(lines):
    return "".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines)


def codex_message(role, *texts, **more):
    payload = {"type": "message", "role": role, "content": [{"type": "input_text", "text": text} for text in texts]}
    return {"timestamp": AT, "type": "response_item", "payload": payload | more}


def codex(project, session="s1"):
    def line(kind, **payload):
        return {"timestamp": AT, "type": kind, "payload": payload}

    from_harness = {"content_item_metadata": [{"provenance": {"type": "harness"}}]}
    return [
        line(
            "session_meta",
            id=session,
            cwd=f"C:\\Users\\kim\\{project}",
            source="cli",
            base_instructions={"text": NOISE},
        ),
        codex_message("developer", NOISE),
        codex_message(
            "user", f"# AGENTS.md instructions for /x\n\n{NOISE}", f"<environment_context>{NOISE}</environment_context>"
        ),
        codex_message("user", NOISE, internal_chat_message_metadata_passthrough=from_harness),
        codex_message(
            "user", f"# Context from my IDE setup:\n{NOISE}\n## My request for Codex:\n{ASKED}", "<image name=[1]>"
        ),
        line("event_msg", type="user_message", message=ASKED),
        line("response_item", type="reasoning", summary=[{"text": NOISE}]),
        line("response_item", type="function_call_output", output=NOISE),
        line("event_msg", type="agent_message", message=ANSWERED),
        codex_message("assistant", ANSWERED),
        line("compacted", message=NOISE),
    ]


def claude_code(project):
    def line(kind, content, **more):
        line.count += 1
        about = {"sessionId": "s1", "cwd": f"/home/kim/{project}", "uuid": f"u{line.count}", "timestamp": AT}
        return {"type": kind, "message": {"role": kind, "content": content}, **about, **more}

    line.count = 0
    return [
        {"type": "queue-operation", "content": NOISE, "sessionId": "s1"},
        line("user", NOISE, isMeta=True),
        line("user", f"<local-command-stdout>{NOISE}</local-command-stdout>"),
        line("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
        line("user", [{"type": "text", "text": f"<system-reminder>{NOISE}</system-reminder>\n{ASKED}"}]),
        line("assistant", [{"type": "thinking", "thinking": NOISE}, {"type": "tool_use", "input": {"command": NOISE}}]),
        line("user", [{"type": "tool_result", "content": [{"type": "text", "text": NOISE}]}]),
        line("assistant", [{"type": "text", "text": NOISE}], isSidechain=True),
        line("attachment", "", attachment={"type": "instructions", "content": NOISE}),
        line("api-request-blob", NOISE),
        line("assistant", [{"type": "text", "text": ANSWERED}]),
        line("user", [{"type": "text", "text": "[Request interrupted by user]"}]),
        line("user", NOISE, isCompactSummary=True),
    ]


def chatgpt(session="s1", asked=ASKED):
    def node(parent, role, *parts, kind="text", **more):
        content = {"content_type": kind, "parts": list(parts)}
        return {
            "parent": parent,
            "message": {"author": {"role": role}, "content": content, "create_time": None, **more},
        }

    mapping = {
        "root": {"parent": None, "message": None},
        "a": node("root", "system", NOISE),
        "b": node("a", "user", NOISE, metadata={"is_visually_hidden_from_conversation": True}),
        "c": node("b", "user", {"content_type": "image_asset_pointer"}, asked, kind="multimodal_text"),
        "abandoned": node("c", "assistant", NOISE),
        "d": node("c", "assistant", NOISE, recipient="python"),
        "e": node("d", "tool", NOISE),
        "f": node("e", "assistant", NOISE, kind="thoughts"),
        "g": node("f", "assistant", f"{ANSWERED}\ue200cite\ue202turn0search1\ue201"),
    }
    return {"title": "견적", "create_time": 1767574800.0, "mapping": mapping, "current_node": "g", "id": session}
