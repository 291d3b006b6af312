"""`ai-workspace token`."""

from typing import Annotated

import typer

from ai_workspace.api.errors import SetupError
from ai_workspace.api.tokens import AGENT_SCOPES, NewToken, TokenInfo, TokenList, TokenReply
from ai_workspace.cli.connection import gateway, owner_token
from ai_workspace.cli.output import JsonOption, errors, say, show_as, table, tell

app = typer.Typer()


@app.callback(invoke_without_command=True)
def token(context: typer.Context, _: JsonOption = False) -> None:
    """Print the owner token of the stack that runs here, or manage agents' tokens."""
    if context.invoked_subcommand:
        return
    found = owner_token()
    if not found:
        raise SetupError("No local stack is running. With Docker: docker compose exec gateway ai-workspace token")
    tell(found, token=found)


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="The agent, such as codex. Shown on what it writes.")],
    scope: Annotated[list[str] | None, typer.Option(help=f"Repeatable. Default: {', '.join(AGENT_SCOPES)}.")] = None,
    capability: Annotated[list[str] | None, typer.Option(help="Repeatable. What handoffs may require.")] = None,
    vendor: str | None = None,
    _: JsonOption = False,
) -> None:
    """Make a token for an agent. It is shown once."""
    request = {"name": name, "scopes": scope or AGENT_SCOPES, "capabilities": capability, "vendor": vendor}
    with gateway() as client:
        show_as(NewToken, client.post("/tokens", request), _show_new)


@app.command("list")
def list_tokens(_: JsonOption = False) -> None:
    """List the tokens, with their last use."""
    with gateway() as client:
        show_as(TokenList, client.get("/tokens"), _show_list)


@app.command()
def revoke(token_id: Annotated[str, typer.Argument(help="From `token list`.")], _: JsonOption = False) -> None:
    """Stop a token at once."""
    with gateway() as client:
        show_as(TokenReply, client.request("DELETE", f"/tokens/{token_id}"), lambda row: say(f"Revoked: {row.name}"))


def _show_new(reply: NewToken) -> None:
    # Only the token goes to standard output, so that $(ai-workspace token create codex) works.
    errors.print(f"Token {reply.id} for {reply.name} ({', '.join(reply.scopes)}). It is not shown again.")
    say(reply.token)


def _show_list(reply: TokenList) -> None:
    def last_use(row: TokenInfo) -> str:
        return "revoked" if row.revoked_at else f"{row.last_used_at:%Y-%m-%d %H:%M}" if row.last_used_at else "never"

    rows = ((row.id, row.name, " ".join(row.scopes), last_use(row)) for row in reply.results)
    table(("Id", "Name", "Scopes", "Last used (UTC)"), rows)
