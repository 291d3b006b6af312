from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request, Security
from fastapi.security import HTTPBearer, SecurityScopes

from ai_workspace.api.errors import NotAllowed, Unauthorized
from ai_workspace.api.operation import Operation
from ai_workspace.api.tokens import ALL_SCOPES, OWNER, Scope
from workspace_gateway.hub import Hub

_OWNER_ONLY = "Only the owner grants and approves, with the owner token. No agent's token can."


@dataclass(frozen=True)
class Caller:
    name: str
    scopes: frozenset[str]
    capabilities: tuple[str, ...] = ()
    vendor: str | None = None
    token_id: str = ""

    @property
    def is_owner(self) -> bool:
        return self is THE_OWNER

    def require(self, scope: str) -> None:
        if scope not in self.scopes:
            raise NotAllowed(f"This needs the {scope} scope. Ask the owner for a token that has it.")

    def may(self, operation: Operation[Any, Any]) -> bool:
        has_one = not operation.any_scope or not self.scopes.isdisjoint(operation.any_scope)
        return has_one and self.scopes.issuperset(operation.scopes) and (self.is_owner or not operation.owner_only)

    def require_for(self, operation: Operation[Any, Any]) -> None:
        if not self.may(operation):
            for scope in (*operation.scopes, *operation.any_scope):
                self.require(scope)
            raise NotAllowed(_OWNER_ONLY)


THE_OWNER = Caller(OWNER, ALL_SCOPES)


@dataclass(frozen=True)
class Call:
    """The first argument of every operation."""

    hub: Hub
    caller: Caller
    request: Request


def current_call(request: Request) -> Call:
    """The caller by token. A session is not enough here: pages take `Owner` from `browser`."""
    if not hasattr(request.state, "caller"):
        raise Unauthorized("Send a valid token as `Authorization: Bearer <token>`. The owner can make one.")
    return Call(request.state.hub, request.state.caller, request)


# Only puts the scheme in the API reference.
_bearer = HTTPBearer(auto_error=False, description="The owner token, or one made with POST /api/v1/tokens.")


async def _authorised_call(request: Request, needed: SecurityScopes, _: Annotated[object, Depends(_bearer)]) -> Call:
    call = current_call(request)
    for scope in needed.scopes:
        call.caller.require(scope)
    return call


def needs(*scopes: Scope) -> Any:
    """For a route's first parameter: `call: Annotated[Call, needs("memory:read")]`."""
    return Security(_authorised_call, scopes=scopes)


async def _owners_call(call: Annotated[Call, Depends(_authorised_call)]) -> Call:
    if not call.caller.is_owner:
        raise NotAllowed(_OWNER_ONLY)
    return call


def needs_owner() -> Any:
    return Security(_owners_call, scopes=["admin"])
