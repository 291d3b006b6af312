"""One MCP tool: how it is listed, and how its arguments reach its operation."""

import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from mcp import types
from pydantic import BaseModel

from ai_workspace.api.base import parse
from ai_workspace.api.tokens import Scope
from ai_workspace.common.client import Json
from ai_workspace.common.errors import InvalidRequest
from workspace_gateway.access import Call, Caller
from workspace_gateway.mcp.schema import plain_schema


@dataclass(frozen=True, kw_only=True)
class Tool:
    name: str
    title: str
    description: str
    # None lets any token call it.
    scope: Scope | None
    request: type[BaseModel]
    run: Callable[[Call, Any], Awaitable[Json]]
    read_only: bool = False
    idempotent: bool = False
    destructive: bool = False
    # Its reply has `data` and `mimeType`, which are sent as image content.
    gives_image: bool = False
    # Set when the whole request is one argument of this name.
    wrapped_in: str | None = None

    def is_open_to(self, caller: Caller) -> bool:
        return self.scope is None or self.scope in caller.scopes

    @cached_property
    def listing(self) -> types.Tool:
        schema = plain_schema(self.request)
        if self.wrapped_in:
            schema = {"type": "object", "properties": {self.wrapped_in: schema}, "required": [self.wrapped_in]}
        annotations = types.ToolAnnotations(
            read_only_hint=self.read_only,
            destructive_hint=self.destructive,
            idempotent_hint=self.idempotent or self.read_only,
            open_world_hint=False,
        )
        return types.Tool(
            name=self.name, title=self.title, description=self.description, input_schema=schema, annotations=annotations
        )

    async def call(self, call: Call, arguments: Json) -> Json:
        if self.scope:
            call.caller.require(self.scope)
        arguments = {name: self._decoded(name, value) for name, value in arguments.items()}
        return await self.run(call, parse(self.request, self._unwrapped(arguments)))

    def _decoded(self, name: str, value: Any) -> Any:
        """Some clients send a list or an object as JSON text."""
        expected = self.listing.input_schema["properties"].get(name, {}).get("type")
        if expected in ("array", "object") and isinstance(value, str):
            with suppress(ValueError, RecursionError):
                return json.loads(value)
        return value

    def _unwrapped(self, arguments: Json) -> Any:
        if not self.wrapped_in:
            return arguments
        if arguments.keys() != {self.wrapped_in} or not isinstance(arguments[self.wrapped_in], dict):
            raise InvalidRequest(f"Send one argument, `{self.wrapped_in}`, holding an object.", field=self.wrapped_in)
        return arguments[self.wrapped_in]
