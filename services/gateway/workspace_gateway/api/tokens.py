from typing import Annotated

from fastapi import APIRouter

from ai_workspace.api.base import Id
from ai_workspace.api.tokens import CreateToken, NewToken, TokenList, TokenReply
from workspace_gateway.auth import tokens
from workspace_gateway.auth.caller import Call, needs

router = APIRouter(tags=["tokens"])
Admin = Annotated[Call, needs("admin")]


@router.post("/tokens", status_code=201)
async def create_token(call: Admin, request: CreateToken) -> NewToken:
    """Makes a token for an agent. Several tokens may share a name."""
    return await tokens.create(call.hub.pool, request)


@router.get("/tokens")
async def list_tokens(call: Admin) -> TokenList:
    """Every token that was made, without its secret."""
    return TokenList(results=await tokens.list_all(call.hub.pool))


@router.delete("/tokens/{token_id}")
async def revoke_token(call: Admin, token_id: Id) -> TokenReply:
    """Stops a token at once. What its agent wrote stays."""
    return await tokens.revoke(call.hub.pool, token_id)
