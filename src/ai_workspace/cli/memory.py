"""Commands that write and read memory."""

import json
import sys
from typing import Annotated, Any, Literal

import typer

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.memory import Stage
from ai_workspace.api.notes import REMEMBER, REVISE, SAVE_CHECKPOINT, Revision
from ai_workspace.api.recall import LIST_TOPICS, RECALL, Topics
from ai_workspace.cli.briefings import short_time, show_cautions, show_recall, show_receipt
from ai_workspace.cli.calls import fields_of, perform
from ai_workspace.cli.output import JsonOption, say, table
from ai_workspace.common.client import Json
from ai_workspace.common.decoding import decode

Topic = Annotated[str, typer.Argument(help="The project or subject.")]
Since = Annotated[str | None, typer.Option(help="Only what changed after this date or time.")]


def repeatable(help: str, *names: str) -> Any:
    return typer.Option(*names, help=f"{help} Repeatable.", show_default=False)


def checkpoint(_: JsonOption = False) -> None:
    """Save a v1 checkpoint, given as JSON on standard input."""
    perform(SAVE_CHECKPOINT, show_receipt, **_read_object(sys.stdin.buffer.read()))


def remember(
    command: typer.Context,
    topic: Topic,
    context: Annotated[list[str] | None, repeatable("Background that stays true.")] = None,
    status: Annotated[list[str] | None, repeatable("Where things stand.")] = None,
    decisions: Annotated[list[str] | None, repeatable("A decision, with its reason.", "--decision")] = None,
    todo: Annotated[list[str] | None, repeatable("Open work.")] = None,
    failed_approaches: Annotated[list[str] | None, repeatable("What did not work.", "--failed-approach")] = None,
    links: Annotated[list[str] | None, repeatable("A URL.", "--link")] = None,
    rules: Annotated[list[str] | None, repeatable("What must always or never be done here.", "--rule")] = None,
    preferences: Annotated[list[str] | None, repeatable("How you want things done everywhere.", "--preference")] = None,
    done: Annotated[list[str] | None, repeatable("A finished TODO, by id or text.")] = None,
    replaces: Annotated[list[str] | None, repeatable("A decision that no longer holds, by id or text.")] = None,
    keep: Annotated[
        list[str] | None, repeatable("A doubted item that still holds, or a topic that is no twin.")
    ] = None,
    evidence: Annotated[list[str] | None, repeatable("A document's id.")] = None,
    next: Annotated[str | None, typer.Option("--next", help="The one next step.")] = None,
    due: Annotated[str | None, typer.Option(help="When these TODOs are due, as YYYY-MM-DD.")] = None,
    branch: Annotated[
        str | None, typer.Option(help="The line of work that the status and next step are about.")
    ] = None,
    session: str | None = None,
    model: str | None = None,
    request_id: Annotated[str | None, typer.Option(help="Makes a retry safe.")] = None,
    _: JsonOption = False,
) -> None:
    """Save decisions, status and open work to a topic."""
    perform(REMEMBER, show_receipt, **fields_of(command))


def recall(
    command: typer.Context,
    query: Annotated[list[str], typer.Argument(help="A topic's name or a question.")],
    budget: Annotated[int | None, typer.Option(help="Most bytes in the reply: 1000 to 32000.")] = None,
    depth: Literal["brief", "log", "digest"] = "brief",
    since: Since = None,
    as_of: Annotated[str | None, typer.Option(help="The state at this date or time.")] = None,
    branch: Annotated[str | None, typer.Option(help="Show this line of work's status and next step.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only this list, such as todo or decisions.")] = None,
    due_before: Annotated[str | None, typer.Option(help="Only the TODOs that are due by this date.")] = None,
    _: JsonOption = False,
) -> None:
    """Show what is true now of a topic, or answer a question from memory."""
    perform(RECALL, show_recall, **fields_of(command) | {"query": " ".join(query)})


def topics(
    stage: Stage | None = None,
    since: Since = None,
    limit: int | None = None,
    offset: int | None = None,
    _: JsonOption = False,
) -> None:
    """List topics, most recently written first."""
    perform(LIST_TOPICS, _show_topics, stage=stage, since=since, limit=limit, offset=offset)


def revise(
    action: Literal["retract", "forget", "rename", "merge", "unmerge", "pin", "unpin", "stage"],
    topic: Annotated[str | None, typer.Argument(help="Not needed when items are given by id.")] = None,
    items: Annotated[list[str] | None, repeatable("An item, by id or text.", "--item")] = None,
    into: Annotated[str | None, typer.Option(help="The new name, or the topic to merge into.")] = None,
    stage: Literal["topic", "candidate", "project", "archive", "auto"] | None = None,
    yes: Annotated[bool, typer.Option("--yes", help="Forget a whole topic without asking.")] = False,
    _: JsonOption = False,
) -> None:
    """Retract, pin or forget items; rename, merge, unmerge, archive or forget a topic."""
    if action == "forget" and topic and not items and not yes:
        typer.confirm("Erase all of this topic for good?", abort=True, err=True)
    named = {"items": items} if items else {}
    perform(REVISE, _show_revision, action=action, topic=topic, into=into, stage=stage, **named)


def _read_object(content: bytes) -> Json:
    try:
        read = json.loads(decode(content))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InvalidRequest(f"Standard input is not JSON: {error.msg} at {where}.", field="body") from None
    except (ValueError, RecursionError):
        raise InvalidRequest("Standard input is not JSON text. Save it as UTF-8.", field="body") from None
    if not isinstance(read, dict):
        raise InvalidRequest("Send a JSON object.", field="body")
    return read


def _show_topics(reply: Topics) -> None:
    if not reply.results:
        say("No topics.")
        return
    rows = (
        (row.name or row.topic, row.stage, short_time(row.updated), row.open_todo, row.next) for row in reply.results
    )
    table(("Topic", "Stage", "Updated", "TODO", "Next"), rows)
    if reply.omitted:
        say(f"{reply.omitted} more. Use --offset or --limit.", "dim")


def _show_revision(reply: Revision) -> None:
    where = f" {reply.topic}" if reply.topic else ""
    stage = f" ({reply.stage})" if reply.stage else ""
    say(f"Revised{where}{stage}." if reply.changed else "Nothing changed.")
    show_cautions(reply.warnings, reply.unmatched)
