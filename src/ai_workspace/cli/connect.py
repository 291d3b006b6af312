"""`ai-workspace login`, `connect`, `mcp` and `hook`."""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from ai_workspace.api.base import parse
from ai_workspace.api.errors import InvalidRequest, SetupError, Unauthorized
from ai_workspace.api.handoffs import InboxRequest
from ai_workspace.api.tokens import Identity
from ai_workspace.cli import connection
from ai_workspace.cli.output import JsonOption, say, show, tell
from ai_workspace.common.client import Client, read_as
from ai_workspace.connect import credentials
from ai_workspace.connect.credentials import Credentials

if TYPE_CHECKING:
    from ai_workspace.connect.setup import Connected, Outcome

ClientName = Literal["codex", "claude", "cursor", "gemini", "aside", "chatgpt"]
AsAgent = Annotated[ClientName | None, typer.Option("--client", help="Use the token that `connect` made for it.")]
Many = list[str] | None


def login(
    url: Annotated[str | None, typer.Argument(help="The gateway, such as http://nas.lan:8765.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Forget the saved token. Agents stay connected.")] = False,
    _: JsonOption = False,
) -> None:
    """Save a server's address and a token for later commands. The token is typed, piped in, or in AIW_TOKEN."""
    if undo:
        credentials.login_file().unlink(missing_ok=True)
        return tell("Logged out.")
    url = connection.checked_url(url, "Give") if url else connection.gateway_url()
    token = (os.environ.get("AIW_TOKEN") or connection.read_token("Owner token")).strip()
    if not (token and token.isascii() and token.isprintable()):
        raise InvalidRequest("Give the owner token. `make token` prints it on the server.", field="token")
    try:
        with Client(f"{url}/api/v1", token, unreachable=f"No gateway answers at {url}. Check the address.") as client:
            me = read_as(Identity, client.get("/whoami"))
            if me.name == "owner":
                _tell_time_zone(client)
    except Unauthorized:
        raise Unauthorized("The server refused this token. `make token` prints the owner token there.") from None
    credentials.save(credentials.login_file(), Credentials(url, token))
    return tell(f"Logged in to {url} as {me.name}.", url=url, name=me.name, scopes=me.scopes)


def _tell_time_zone(client: Client) -> None:
    from tzlocal import get_localzone_name

    # A machine whose zone has no name, or none that the server knows, can still log in.
    with suppress(LookupError, ValueError, InvalidRequest):
        client.request("PUT", "/time-zone", body={"time_zone": get_localzone_name()})


def connect(
    client: Annotated[ClientName, typer.Argument(help="claude is Claude Code.")],
    hooks: Annotated[bool | None, typer.Option(help="Brief each session, and ask it to save its work.")] = None,
    instructions: Annotated[bool | None, typer.Option(help="Add a block to this project's instructions file.")] = None,
    topic: Annotated[str | None, typer.Option(help="The topic in that block. Default: the repository's name.")] = None,
    name: Annotated[str | None, typer.Option(help="Shown on what the agent writes. Default: the client's.")] = None,
    scope: Annotated[Many, typer.Option(help="Repeatable. Default: memory and reading documents.")] = None,
    capability: Annotated[Many, typer.Option(help="Repeatable. What handoffs may require.")] = None,
    vendor: Annotated[str | None, typer.Option(help="Default: the client's maker.")] = None,
    tunnel: Annotated[bool, typer.Option("--tunnel", help="ChatGPT: use OpenAI's tunnel even if OAuth is on.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Remove what was added, and revoke the token.")] = False,
    _: JsonOption = False,
) -> None:
    """Connect an agent on this machine: make its token, edit its config, and prove it with a call. Safe to repeat."""
    from ai_workspace.connect import setup
    from ai_workspace.connect.clients import agent_clients

    target, saved = agent_clients()[client], credentials.load(credentials.agent_file(client))
    if undo:
        admin = partial(connection.gateway, saved.url if saved else None)
        return show(setup.disconnect(target, admin, dry_run=dry_run), _show_undone)
    if connection.in_container():
        raise SetupError("Run this on the machine where the agent runs, not in the server's container.")
    if not target.config and (hooks or instructions or topic):
        raise InvalidRequest(f"{target.title} has no hooks or instructions file. Leave these options out.")
    url = connection.named_url() or (saved.url if saved else connection.gateway_url())
    if client == "chatgpt" and not tunnel:
        with connection.gateway(url) as owner:
            if public_url := read_as(Identity, owner.get("/whoami")).public_url:
                return show(setup.offer_oauth(target, public_url), _show_steps)
    topic = parse(InboxRequest, {"topic": topic}).topic
    if topic and instructions is None:
        instructions = True
    if target.config and not (saved or dry_run) and sys.stdin.isatty() and sys.stdout.isatty():
        hooks, instructions = _offer(target.has_plugin() or hooks, instructions, target.instructions)
    wishes = setup.Wishes(name, vendor, scope or (), capability or (), hooks, instructions, topic)
    report = setup.connect(target, url, partial(connection.gateway, url), wishes, dry_run=dry_run)
    return show(report, partial(_show_connected, offers_hooks=bool(target.hooks) and hooks is None))


def mcp(
    client: AsAgent = None,
    timeout: Annotated[
        float | None, typer.Option(help="Seconds to wait for a server that is away. Default: 30.")
    ] = None,
) -> None:
    """Serve MCP on stdin and stdout, passing each call to the gateway."""
    from ai_workspace.connect.bridge import run_bridge

    if not client:
        connection.as_agent()
    run_bridge(_agent(client), timeout)


def hook(
    moment: Annotated[Literal["start", "prompt", "stop"], typer.Argument()],
    client: AsAgent = None,
    timeout: Annotated[float | None, typer.Option(help="Seconds after which to give up. Default: 1.5.")] = None,
) -> None:
    """Print the briefing (start), what bears on a prompt (prompt), or a request to save (stop). Exits with 0."""
    from ai_workspace.connect.hooks.runner import run_hook

    run_hook(moment, client or "", _agent(client), timeout)


def _agent(client: str | None) -> Callable[[], Credentials]:
    return partial(credentials.require, credentials.agent_file(client)) if client else connection.as_agent


def _offer(hooks: bool | None, instructions: bool | None, file_name: str | None) -> tuple[bool, bool]:
    from ai_workspace.connect.project import find_project

    if hooks is None:
        hooks = typer.confirm("Brief each session when it starts, and ask it to save its work?", True)
    if instructions is None and (project := find_project(Path.cwd())).is_certain:
        instructions = typer.confirm(f"Add a short block about work memory to {project.root / str(file_name)}?", True)
    return hooks, bool(instructions)


def _show_connected(report: "Connected", *, offers_hooks: bool) -> None:
    token = f"token for {report.name} ({', '.join(report.scopes)})"
    if report.dry_run:
        say(f"Would {'keep the' if report.token == 'kept' else 'make a'} {token} at {report.url}.")
    else:
        say(f"{'Kept the' if report.token == 'kept' else 'Made a'} {token}.")
    for change in report.changes:
        say(f"{'Would update' if report.dry_run else 'Updated'} the {change.what} in {change.path}")
    if report.plugin:
        say("The plugin brings the server and the hooks, so the client's own settings get neither.")
    if not report.dry_run:
        say(f"A test call to {report.url} worked: {report.tools} tools.", "green")
    _show_steps(report)
    if offers_hooks and not report.hooks:
        say("To have it remember without being told, run this in your project with --hooks --instructions.")


def _show_steps(report: "Outcome") -> None:
    for number, step in enumerate(report.steps, 1):
        say(f"{number}. " + step.replace("\n", "\n   "))
    for warning in report.warnings:
        say(warning, "yellow")


def _show_undone(report: "Outcome") -> None:
    for change in report.changes:
        say(f"{'Would remove' if report.dry_run else 'Removed'} the {change.what} from {change.path}")
    if report.token == "revoked":
        say("Would revoke its token." if report.dry_run else "Revoked its token.")
    elif report.token == "none" and not report.changes:
        say("It was not connected.")
    _show_steps(report)
