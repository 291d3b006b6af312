"""An operation as an MCP tool: how it is listed, and how its arguments become its request."""

import json
from contextlib import suppress
from functools import cache
from typing import Any

from mcp import types

from ai_workspace.api.base import parse
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.operation import Operation
from ai_workspace.common.client import Json
from workspace_gateway.api.calls import perform
from workspace_gateway.api.schema import plain_schema
from workspace_gateway.auth.caller import Call
from workspace_gateway.upstream import Answer


@cache
def listing(operation: Operation[Any, Any]) -> types.Tool:
    tool, schema = operation.tool, plain_schema(operation.request)
    assert tool
    if tool.wrapped_in:
        schema = {"type": "object", "properties": {tool.wrapped_in: schema}, "required": [tool.wrapped_in]}
    return types.Tool(
        name=operation.name,
        title=tool.title,
        description=operation.description,
        input_schema=schema,
        # Nothing is required at the top, as some clients check an error's body against this too.
        output_schema={"type": "object", "properties": tool.output} if tool.output else None,
        annotations=types.ToolAnnotations(
            read_only_hint=tool.read_only,
            destructive_hint=tool.destructive,
            idempotent_hint=tool.idempotent or tool.read_only,
            open_world_hint=False,
        ),
    )


async def call_tool(call: Call, operation: Operation[Any, Any], arguments: Json) -> Answer:
    call.caller.require_for(operation)
    expected = listing(operation).input_schema["properties"]
    arguments = {name: _decoded(value, expected.get(name, {})) for name, value in arguments.items()}
    if wrapper := operation.tool and operation.tool.wrapped_in:
        if arguments.keys() != {wrapper} or not isinstance(arguments[wrapper], dict):
            raise InvalidRequest(f"Send one argument, `{wrapper}`, holding an object.", field=wrapper)
        arguments = arguments[wrapper]
    return await perform(call, operation, parse(operation.request, arguments))


def _decoded(value: Any, schema: Json) -> Any:
    """Some clients send a list or an object as JSON text. Text such as "2026" or "true" stays text."""
    if schema.get("type") in ("array", "object") and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            if isinstance(decoded := json.loads(value), list | dict | None):
                return decoded
    return value
