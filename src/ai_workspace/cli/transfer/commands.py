"""Bringing the past in and taking everything out."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

import typer
from rich.progress import Progress

from ai_workspace.api.errors import InvalidRequest, SetupError
from ai_workspace.api.history import (
    DELETE_HISTORY,
    HISTORY_PROJECTS,
    KNOWN_HISTORY,
    SEARCH_HISTORY,
    Deleted,
    Excerpts,
    HistoryProjects,
)
from ai_workspace.api.transfer import EXPORT_FOLDER
from ai_workspace.cli.briefings import show_excerpts
from ai_workspace.cli.calls import perform
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, errors, say, show_json, table, tell
from ai_workspace.cli.transfer import exporting, sending
from ai_workspace.cli.transfer.entries import Located
from ai_workspace.cli.transfer.report import Heading, Report
from ai_workspace.common.paths import expanded

_SECONDS = 300
_SHOWN_REMARKS = 20
_LEADS: dict[Heading, str] = {"skipped": "Skipped", "masked": "Masked in", "notices": "Note on"}


def import_(
    sources: Annotated[list[str], typer.Argument(help="Files, folders, - for stdin, codex, claude or claude-memory.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Report what would happen, and store nothing.")] = False,
    topic: Annotated[str | None, typer.Option(help="For a folder of memory. Default: its project's.")] = None,
    project: Annotated[str | None, typer.Option(help="For chats. Default: their repository's topic.")] = None,
    time_zone: Annotated[str | None, typer.Option(help="Of an AIMemory log's times. Default: the server's.")] = None,
    agent: Annotated[
        list[str] | None, typer.Option(metavar="MODEL=NAME", help="Repeatable. Who a model in a log is here.")
    ] = None,
    undelete: Annotated[bool, typer.Option("--undelete", help="Take in chats that were deleted here.")] = False,
    _: JsonOption = False,
) -> None:
    """Import chats, a Kit repository, an AIMemory folder or an export. Doing it again adds only what is new."""
    from ai_workspace.cli.transfer.projects import topic_of
    from ai_workspace.cli.transfer.sources import Reader, paths_for

    if not all("=" in each for each in agent or ()):
        raise InvalidRequest("Give it as MODEL=NAME, such as gpt-5-codex=codex.", field="--agent")
    agents, report = dict(each.split("=", 1) for each in agent or ()), Report()
    with ExitStack() as held:
        paths = [path for each in sources for path in ([_spooled(held)] if each == "-" else paths_for(each))]
        client = held.enter_context(gateway(timeout=_SECONDS))
        progress = held.enter_context(Progress(console=errors, transient=True, disable=not errors.is_terminal))
        bar, finished = progress.add_task("Importing", total=len(paths)), 0

        topics = cache(partial(topic_of, client, dry_run))

        def is_known(revision: str) -> bool:
            return bool(client.call(KNOWN_HISTORY, revisions=[revision]).known) and not undelete

        def advance(share: float) -> None:
            progress.update(bar, completed=finished + share, description=f"{report.counts['added']:,} added")

        def records() -> Iterator[Located]:
            nonlocal finished
            for path in paths:
                yield from Reader(report, is_known, advance, topic, project, agents, topics).records(path)
                finished += 1
                advance(0)

        sending.send(client, records(), {"dry_run": dry_run, "time_zone": time_zone, "undelete": undelete}, report)
    reply, skipped = report.reply() | {"dry_run": dry_run}, report.remarks["skipped"]
    if skipped and not any(report.counts[name] for name in ("added", "unchanged", "unchanged_sources")):
        first = skipped[0]
        raise InvalidRequest(f"Nothing was imported. {first.where}: {first.message}", skipped=reply["skipped"])
    show_json(reply, lambda: _show_report(report, dry_run))


def export(
    path: Annotated[str, typer.Argument(help="The file, - for standard output, or for aimemory a folder.")] = "-",
    format: Annotated[Literal["jsonl", "aimemory"], typer.Option(help="jsonl loses nothing.")] = "jsonl",
    topic: Annotated[str | None, typer.Option(help="For aimemory: only this topic.")] = None,
    history: Annotated[bool, typer.Option(help="For jsonl: include imported chats.")] = True,
    _: JsonOption = False,
) -> None:
    """Export all of memory as JSONL that `import` reads back, or as an AIMemory folder."""
    target = expanded(path)
    try:
        if format == "aimemory":
            _export_folder(Path() if path == "-" else target, topic)
        elif topic or target.is_dir():
            raise InvalidRequest("JSONL is one file with all topics. For a folder or one topic, add --format aimemory.")
        else:
            _export_lines(None if path == "-" else target, history)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from None


def history(
    query: Annotated[list[str] | None, typer.Argument(help="With none, the imported projects are listed.")] = None,
    project: str | None = None,
    session: Annotated[str | None, typer.Option(help="For --delete.")] = None,
    limit: int = 10,
    delete: Annotated[bool, typer.Option("--delete", help="Delete the chats of --project or --session.")] = False,
    everything: Annotated[bool, typer.Option("--all", help="With --delete: every chat.")] = False,
    _: JsonOption = False,
) -> None:
    """Search, list or delete imported chats."""
    if delete and query:
        raise InvalidRequest("--delete takes --project, --session or --all, and no query.")
    if delete:
        perform(DELETE_HISTORY, _show_deleted, project=project, session=session, everything=everything)
    elif query:
        perform(SEARCH_HISTORY, _show_found, query=" ".join(query), project=project, limit=limit)
    else:
        perform(HISTORY_PROJECTS, _show_projects)


def _spooled(held: ExitStack) -> Path:
    """A ZIP file is read from its end."""
    path = Path(held.enter_context(TemporaryDirectory()), "standard input")
    with path.open("wb") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return path


def _export_lines(path: Path | None, with_history: bool) -> None:
    counts = {"events": 0, "messages": 0}
    summary = "{events:,} events and {messages:,} chat messages"
    with gateway(timeout=_SECONDS) as client, errors.status("Exporting") as spinner:
        lines = exporting.export_lines(
            client, counts, lambda: spinner.update(summary.format(**counts)), history=with_history
        )
        if path is None:
            # The spinner stands in for sys.stdout while it turns.
            assert sys.__stdout__
            for line in lines:
                sys.__stdout__.buffer.write(line)
            return
        exporting.write_file(path, lines)
    tell(f"Wrote {summary.format(**counts)} to {path}.", path=str(path), **counts)


def _export_folder(path: Path, topic: str | None) -> None:
    folder = path if path.name == "AIMemory" else path / "AIMemory"
    with gateway(timeout=_SECONDS) as client, errors.status("Exporting"):
        files = client.call(EXPORT_FOLDER, topic=topic).files
    exporting.write_folder(folder, files)
    tell(f"Wrote {len(files)} files to {folder}.", path=str(folder), files=len(files))


def _show_deleted(reply: Deleted) -> None:
    say(f"Deleted {reply.sessions} sessions, with {reply.messages} messages.")


def _show_found(reply: Excerpts) -> None:
    show_excerpts(reply.results)
    if not reply.results:
        say("Nothing matches.")


def _show_projects(reply: HistoryProjects) -> None:
    rows = ((each.project, ", ".join(each.sources), each.sessions, each.messages) for each in reply.results)
    table(("Project", "From", "Sessions", "Messages"), rows)


def _show_report(report: Report, dry_run: bool) -> None:
    counts, verb = report.counts, "Would add" if dry_run else "Added"
    unread = f" {counts['unchanged_sources']:,} chats have not changed since." if counts["unchanged_sources"] else ""
    say(f"{verb} {counts['added']:,}; {counts['unchanged']:,} were here already.{unread}")
    for heading, remarks in report.remarks.items():
        style = "red" if heading == "skipped" else "yellow"
        for remark in remarks[:_SHOWN_REMARKS]:
            say(f"{_LEADS[heading]} {remark.where}: {remark.message}", style)
        if (more := len(remarks) + counts[f"more_{heading}"] - _SHOWN_REMARKS) > 0:
            say(f"And {more:,} more like these. --json lists up to 1,000.", style)
    for what, count in (+report.left_out).items():
        say(f"Left out: {what} ({count:,})", "dim")
