"""Stands in for the model behind Claude Code and Codex. It plays a script, and keeps what it was sent."""

import json
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def anthropic_events(request, step):
    if isinstance(step, str):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
    else:
        name = next(tool["name"] for tool in request["tools"] if tool["name"].endswith(step[0]))
        block = {"type": "tool_use", "id": f"toolu_{len(request['messages'])}", "name": name, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step[1])}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{len(request['messages'])}", "type": "message", "role": "assistant", "content": []}
    reason = "end_turn" if isinstance(step, str) else "tool_use"
    return [
        {"type": "message_start", "message": message | {"model": request["model"], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(request, step):
    if isinstance(step, str):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    else:
        named = (
            {"name": tool["name"]} | ({"namespace": outer["name"]} if tool is not outer else {})
            for outer in request["tools"]
            for tool in outer.get("tools", [outer])
            if tool.get("name", "").endswith(step[0])
        )
        item = {"type": "function_call", "call_id": "call_1", "arguments": json.dumps(step[1]), **next(named)}
    return [
        {"type": "response.created", "response": {"id": "r"}},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": {"id": "r"}},
    ]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        request = json.loads(body)
        # A call with no tools is the client's own, such as for a title.
        step = "A title"
        if request.get("tools"):
            model.requests.append(json.dumps(request, ensure_ascii=False))
            step = model.script.pop(0) if model.script else "Nothing more."
        if isinstance(step, tuple) and "messages" in request and f'{step[0]}"' not in json.dumps(request["tools"]):
            # Claude Code does not wait for its servers.
            assert len(model.requests) < 20, [tool["name"] for tool in request["tools"]]
            model.script.insert(0, step)
            step = ("Bash", {"command": "sleep 1"})
        if callable(step):
            step = step() or "Done."
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        with suppress(OSError):
            for event in (anthropic_events if "messages" in request else openai_events)(request, step):
                self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        """Quiet."""


@contextmanager
def mock_model():
    """A step of `script` is a text, a tool's name with its arguments, or a function to call before answering."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as model:
        model.url, model.script, model.requests = f"http://127.0.0.1:{model.server_port}", [], []
        threading.Thread(target=model.serve_forever, daemon=True).start()
        yield model
        model.shutdown()
