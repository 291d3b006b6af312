"""Passing an operation on to its service."""

import json
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ai_workspace.api.operation import Operation, ReplyT, RequestT
from workspace_gateway.auth.caller import Call
from workspace_gateway.upstream import Answer


async def relay(call: Call, operation: Operation[RequestT, ReplyT], request: RequestT, **more: Any) -> Answer:
    """Sends an `Acting`, whose other fields are in `more`."""
    actor = {"name": call.caller.name, "capabilities": call.caller.capabilities}
    body = json.dumps(
        {"actor": actor, "request": request, **more}, default=_as_given, ensure_ascii=False, separators=(",", ":")
    )
    return await call.hub.upstream(operation).post(operation.path, body, timeout=operation.timeout)


def _as_given(value: Any) -> Any:
    """Not `model_dump`, which would fail a whole import on one record that it cannot write."""
    if not isinstance(value, BaseModel):
        return to_jsonable_python(value, fallback=str)
    fields = type(value).model_fields
    return {fields[name].alias or name: getattr(value, name) for name in value.model_fields_set}
