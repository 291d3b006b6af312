"""Git sync, backups and verifying."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from ai_workspace.api.errors import InvalidRequest, SetupError
from ai_workspace.api.runs import RunKind, RunReply
from ai_workspace.api.sync import (
    BIND_REMOTE,
    LIST_BACKUPS,
    RESOLVE_CONFLICTS,
    SYNC_STATUS,
    UNBIND_REMOTE,
    BackupList,
    SyncStatus,
)
from ai_workspace.cli.calls import perform
from ai_workspace.cli.connection import gateway, in_container, read_token
from ai_workspace.cli.output import JsonOption, errors, say, show, show_json, table, tell
from ai_workspace.cli.runs import finish_run

_TokenOption = Annotated[bool, typer.Option("--token", help="Use HTTPS. Asks for a token, or reads standard input.")]
_Username = Annotated[str | None, typer.Option(help="Goes with the token, for hosts that check it.")]
_ConfirmPrivate = Annotated[bool, typer.Option("--confirm-private", help="You checked that the repository is private.")]

_STATES = {
    "not_configured": "Not configured. Run `ai-workspace bind-github OWNER/NAME`.",
    "never_verified": "Never verified: no sync has reached the remote yet.",
    "waiting": "Local changes are waiting.",
    "verified": "Verified: the remote holds all refined memory.",
}


def bind_github(
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="A private repository.")],
    token: _TokenOption = False,
    confirm_private: _ConfirmPrivate = False,
    _: JsonOption = False,
) -> None:
    """Keep refined memory in a private GitHub repository: over SSH with a deploy key, or over HTTPS with a token."""
    if not (token or confirm_private) and sys.stdin.isatty():
        question = f"A deploy key cannot ask GitHub. Is {repository} private, and not public or internal?"
        confirm_private = typer.confirm(question, err=True)
    secret = read_token("Token") if token else None
    perform(BIND_REMOTE, _show_binding, github=repository, token=secret, confirm_private=confirm_private)


def sync(
    status: Annotated[bool, typer.Option("--status", help="Only show the publication state.")] = False,
    resolve: Annotated[bool, typer.Option("--resolve", help="Settle the listed conflicts, as each describes.")] = False,
    bind: Annotated[str | None, typer.Option(metavar="URL", help="Only bind this remote, on any host.")] = None,
    token: _TokenOption = False,
    username: _Username = None,
    confirm_private: _ConfirmPrivate = False,
    unbind: Annotated[bool, typer.Option("--unbind", help="Stop syncing. Nothing is deleted but the token.")] = False,
    _: JsonOption = False,
) -> None:
    """Exchange refined memory with the Git remote now. The server does this after each tick."""
    if sum((status, resolve, bind is not None, unbind)) > 1:
        raise InvalidRequest("Give only one of --status, --resolve, --bind and --unbind.")
    if bind is None and (token or username or confirm_private):
        raise InvalidRequest("--token, --username and --confirm-private go with --bind.")
    if bind is not None:
        login = {"token": read_token("Token") if token else None, "username": username}
        perform(BIND_REMOTE, _show_binding, remote=bind, confirm_private=confirm_private, **login)
    elif status or unbind:
        perform(UNBIND_REMOTE if unbind else SYNC_STATUS, _show_status)
    else:
        _exchange("sync", resolve=resolve)


def restore(
    backup: Annotated[
        str | None, typer.Option(metavar="NAME", help="A dump's name or path, or latest. The stack must be stopped.")
    ] = None,
    _: JsonOption = False,
) -> None:
    """Rebuild refined memory from the bound Git remote, or with --backup the whole database from a dump."""
    if backup is not None:
        _restore_backup(backup)
    else:
        _exchange("restore")


def backup(
    only_list: Annotated[bool, typer.Option("--list", help="Only list the backups that are kept.")] = False,
    _: JsonOption = False,
) -> None:
    """Dump the database to the backups folder now. The server does this every night."""
    if not only_list:
        _run("backup")
    perform(LIST_BACKUPS, _show_backups)


def verify(_: JsonOption = False) -> None:
    """Check the ledger against all that is derived from it, the Git tree included, and repair the derived side."""
    show(_run("verify"), lambda run: say(f"Done. {_counted(run)}"))


def _run(kind: RunKind) -> RunReply:
    with gateway() as client, errors.status(f"Running {kind}") as spinner:
        return finish_run(client, kind, lambda run: spinner.update(f"Running {kind}. {_counted(run)}"))


def _exchange(kind: RunKind, *, resolve: bool = False) -> None:
    with gateway() as client:
        if resolve:
            client.call(RESOLVE_CONFLICTS)
        run, status = _run(kind), client.call(SYNC_STATUS)

    def readable() -> None:
        say(f"Done. {_counted(run)}")
        _show_status(status)

    show_json(status.model_dump(mode="json") | {"counts": run.counts}, readable)


def _restore_backup(name: str) -> None:
    if in_container():
        raise SetupError("With Docker, stop the stack and run: docker compose run --rm restore NAME")
    from ai_workspace.cli.local.home import Home
    from ai_workspace.cli.local.stack import Stack
    from ai_workspace.cli.serve import owner_settings

    dump = str(Path(name).absolute()) if Path(name).is_file() else name
    with errors.status("Restoring"), Stack(Home.from_environment(), owner_settings(), ["postgres"]) as stack:
        program = stack.layout.program("restore", {})
        environment = os.environ | program.environment
        done = subprocess.run([*program.command, dump], env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SetupError(done.stderr.strip())
    tell(done.stdout.strip(), message=done.stdout.strip())


def _counted(run: RunReply) -> str:
    return ", ".join(f"{name.replace('_', ' ')}: {count}" for name, count in sorted(run.counts.items()))


def _show_binding(reply: SyncStatus) -> None:
    say(f"Bound to {reply.remote}.")
    if reply.deploy_key:
        place = "the repository's Settings, under Deploy keys" if reply.github else "the repository"
        say(f"Add this key to {place}, with write access:\n\n{reply.deploy_key}\n")
    say("Next: `ai-workspace sync`, or `ai-workspace restore` to only read.")


def _show_status(reply: SyncStatus) -> None:
    say(_STATES[reply.state], "green" if reply.state == "verified" else "yellow")
    verified_at = reply.verified_at and f"{reply.verified_at:%Y-%m-%d %H:%M:%S} UTC"
    facts = {
        "Remote": reply.remote,
        "Commit": reply.commit,
        "Last verified": verified_at,
        "Events waiting": reply.waiting_events,
        "Deploy key": None if verified_at and not reply.error else reply.deploy_key,
        "The last sync failed": None if reply.conflicts else reply.error,
    }
    for name, value in facts.items():
        if value:
            say(f"{name}: {value}")
    for conflict in reply.conflicts:
        say(f"Conflict in {conflict.path or 'the history'}: {conflict.message}", "red")
    for file in reply.set_aside:
        say(f"Set aside {file.path}: {file.reason}", "yellow")


def _show_backups(reply: BackupList) -> None:
    say(f"In {reply.folder}:")
    table(("Backup", "Size"), ((each.name, f"{each.bytes / 1e6:,.1f} MB") for each in reply.results))
