"""The JSON-RPC messages that the bridge reads and makes."""

import base64
import json

from ai_workspace.api.errors import HubError, InvalidRequest, TooLarge, Unauthorized
from ai_workspace.connect import wire
from ai_workspace.connect.wire import Json

PARSE_ERROR, INVALID_REQUEST, _INTERNAL_ERROR = -32700, -32600, -32603


def add_warnings(result: Json, content: list[Json], warnings: list[str]) -> None:
    """Some clients show the model only the text, and some only the structure."""
    content += [{"type": "text", "text": warning} for warning in warnings]
    if warnings and "structuredContent" in result:
        result["structuredContent"]["warnings"] = [*result["structuredContent"].get("warnings", ()), *warnings]


def read_reply(status: int, content: bytes) -> Json:
    if status == 401:
        raise Unauthorized("The server refused this agent's token. Run `ai-workspace connect` for it again.")
    try:
        reply = json.loads(content)
    except ValueError:
        reply = None
    if isinstance(reply, dict) and "jsonrpc" in reply:
        return reply
    if isinstance(reply, dict) and reply.get("ok") is False:
        raise HubError.from_body(reply, status)
    if status == 413:
        raise TooLarge("The call is too large. Send less in one call.")
    if status >= 500:
        # A reverse proxy, answering for a gateway that is restarting.
        raise wire.NoAnswer
    raise InvalidRequest(f"The server answered HTTP {status}, and not in MCP. Check its address.")


def header_value(value: str) -> str:
    if value.isascii() and value.isprintable() and value == value.strip():
        return value
    return f"=?base64?{base64.b64encode(value.encode()).decode()}?="


def failure(message: Json, error: HubError) -> Json:
    """A failed tool call is a result, so that the model reads why."""
    if message["method"] != "tools/call":
        return error_reply(message["id"], _INTERNAL_ERROR, error.message)
    return tool_result(message, error.body())


def tool_result(message: Json, body: Json) -> Json:
    text = {"type": "text", "text": json.dumps(body, ensure_ascii=False)}
    result = {"content": [text], "structuredContent": body, "isError": not body["ok"], "resultType": "complete"}
    return {"jsonrpc": "2.0", "id": message["id"], "result": result}


def error_reply(request_id: object, code: int, text: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": text}}
