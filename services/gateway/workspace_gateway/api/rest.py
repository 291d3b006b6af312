"""The REST twin of each operation."""

import re
from inspect import Parameter, Signature
from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, create_model

from ai_workspace.api.base import Request, parse
from ai_workspace.api.history import DELETE_HISTORY, Deleted, DeleteHistory
from ai_workspace.api.operation import Operation
from workspace_gateway.api.calls import OPERATIONS, perform
from workspace_gateway.auth.caller import Call, needs, needs_owner

router = APIRouter()


async def _respond(call: Call, operation: Operation[Any, Any], request: BaseModel) -> Response:
    answer = await perform(call, operation, request)
    is_new = operation.creates and operation.creates(request) and answer.body["changed"]
    return Response(answer.content, 201 if is_new else operation.status, media_type="application/json")


def _add_twin(operation: Operation[Any, Any], method: str, path: str) -> None:
    model, in_path = operation.request, re.findall(r"\{(\w+)\}", path)
    rest = _without(model, in_path) if in_path else model

    async def twin(call: Call, request: BaseModel | None = None, **from_path: str) -> Response:
        if request is None or from_path:
            fields = request.model_dump(by_alias=True, exclude_unset=True) if request else {}
            request = parse(model, fields | {model.model_fields[n].alias or n: v for n, v in from_path.items()})
        return await _respond(call, operation, request)

    inputs: dict[str, Any] = {
        "call": Annotated[Call, needs_owner() if operation.owner_only else needs(*operation.scopes)]
    }
    inputs |= dict.fromkeys(in_path, str)
    if rest.model_fields:
        inputs["request"] = Annotated[rest, Query()] if method in ("GET", "DELETE") else rest
    # FastAPI reads the inputs, and writes the API reference, from the signature.
    parameters = [Parameter(name, Parameter.KEYWORD_ONLY, annotation=kind) for name, kind in inputs.items()]
    twin.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    router.add_api_route(
        path,
        twin,
        methods=[method],
        name=operation.name,
        tags=[operation.service],
        description=operation.description,
        status_code=operation.status,
        response_model=operation.reply,
        responses={201: {"model": operation.reply}} if operation.creates else None,
        max_body_size=operation.max_body_bytes,
    )


def _without(model: type[BaseModel], names: list[str]) -> type[BaseModel]:
    fields: Any = {name: (field.annotation, field) for name, field in model.model_fields.items() if name not in names}
    base = Request if issubclass(model, Request) else BaseModel
    return create_model(model.__name__, __base__=base, __config__=model.model_config, __doc__=model.__doc__, **fields)


@router.delete("/history", response_model=Deleted, tags=["memory"], description=DELETE_HISTORY.description)
async def delete_history(
    call: Annotated[Call, needs(*DELETE_HISTORY.scopes)],
    project: str | None = None,
    session: str | None = None,
    everything: bool = False,
    body: DeleteHistory | None = None,
) -> Response:
    named = {"project": project, "session": session, "everything": everything}
    request = parse(DeleteHistory, named | (body.model_dump(exclude_defaults=True) if body else {}))
    return await _respond(call, DELETE_HISTORY, request)


# A fixed path goes before one with a parameter that would match it.
for _operation in sorted(OPERATIONS, key=lambda each: "{" in (each.route or "")):
    if _operation.route and _operation is not DELETE_HISTORY:
        _add_twin(_operation, *_operation.route.split())
