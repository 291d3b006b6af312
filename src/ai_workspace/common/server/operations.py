"""A service's side of an operation."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec

from fastapi import APIRouter, Response
from pydantic import BaseModel
from pydantic_core import to_json

from ai_workspace.api.memory import Acting
from ai_workspace.api.operation import Operation, ReplyT, RequestT
from ai_workspace.common.client import Json

P = ParamSpec("P")


def serve(
    router: APIRouter, operation: Operation[RequestT, ReplyT]
) -> Callable[[Callable[Concatenate[Acting[RequestT], P], ReplyT | Json]], None]:
    """Decorates the function that answers. Parameters after `call` are FastAPI's to fill."""

    def add(handler: Callable[..., ReplyT | Json]) -> None:
        @wraps(handler)
        def endpoint(**given: Any) -> Response:
            return encoded(operation, handler(**given))

        router.post(operation.path, name=operation.name, response_model=None)(endpoint)

    return add


def encoded(operation: Operation[Any, Any], reply: BaseModel | Json) -> Response:
    """The bytes that the caller gets. What memory tells agents is counted against budgets, so it holds no nulls."""
    content = to_json(reply, exclude_none=operation.service == "memory" and not operation.keeps_nulls, by_alias=True)
    return Response(content, media_type="application/json")
