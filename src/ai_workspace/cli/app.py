import sys
from collections.abc import Callable
from io import TextIOWrapper
from typing import Annotated

import typer

from ai_workspace import __version__
from ai_workspace.api.errors import HubError
from ai_workspace.cli import (
    connect,
    demo,
    doctor,
    documents,
    files,
    handoffs,
    inside,
    memory,
    roots,
    runs,
    serve,
    status,
    sync,
    tokens,
)
from ai_workspace.cli.output import say, show_error
from ai_workspace.cli.transfer import commands as transfer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _offer(panel: str, *commands: Callable[..., None]) -> None:
    for command in commands:
        app.command(command.__name__.strip("_").replace("_", "-"), rich_help_panel=panel)(command)


_offer("Memory", memory.recall, memory.remember, memory.checkpoint, memory.topics, memory.revise)
_offer("Handoffs", handoffs.handoff, handoffs.inbox)
_offer("Documents", documents.search, documents.read, inside.table, inside.browse, inside.page)
_offer("Documents", documents.index, roots.allow_root)
_offer("Agents", connect.login, connect.connect, connect.mcp, connect.hook)
_offer("Sync and backups", sync.bind_github, sync.sync, sync.restore, sync.backup, sync.verify)
_offer("Import and export", transfer.import_, transfer.export, transfer.history)
_offer("Server", serve.serve, demo.demo, status.status, doctor.doctor, runs.tick)
app.add_typer(files.projects_app, name="projects", rich_help_panel="Files")
app.add_typer(files.jobs_app, name="jobs", rich_help_panel="Files")
app.add_typer(tokens.app, name="token", rich_help_panel="Server")


def _show_version(asked: bool) -> None:
    if asked:
        say(__version__)
        raise typer.Exit


@app.callback()
def _root(
    _: Annotated[bool, typer.Option("--version", help="Print the version.", callback=_show_version)] = False,
) -> None:
    """One work memory and your original documents for every AI agent. AIW_URL and AIW_TOKEN name the server."""


def main() -> None:
    # On Windows a pipe gets the local code page, which may have no Korean.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        app()
    except HubError as error:
        show_error(error)
        sys.exit(1)
