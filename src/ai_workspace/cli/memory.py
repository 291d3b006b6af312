"""Commands that write and read memory."""

import json
import sys
from typing import Annotated, Any, Literal

import typer

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.cli.briefings import short_time, show_cautions, show_recall, show_receipt
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, say, show, table
from ai_workspace.common.client import Json
from ai_workspace.common.decoding import decode

Topic = Annotated[str, typer.Argument(help="The project or subject.")]
Since = Annotated[str | None, typer.Option(help="Only what changed after this date or time.")]


def repeatable(help: str, *names: str) -> Any:
    return typer.Option(*names, help=f"{help} Repeatable.", show_default=False)


def checkpoint(_: JsonOption = False) -> None:
    """Save a v1 checkpoint, given as JSON on standard input."""
    with gateway() as client:
        show(client.post("/checkpoints", _read_json(sys.stdin.buffer.read())), show_receipt)


def remember(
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
    next_step: Annotated[str | None, typer.Option("--next", help="The one next step.")] = None,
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
    note = {
        "topic": topic,
        "context": context,
        "status": status,
        "decisions": decisions,
        "todo": todo,
        "failed_approaches": failed_approaches,
        "links": links,
        "rules": rules,
        "preferences": preferences,
        "keep": keep,
        "due": due,
        "branch": branch,
        "done": done,
        "replaces": replaces,
        "evidence": evidence,
        "next": next_step,
        "session": session,
        "model": model,
        "request_id": request_id,
    }
    with gateway() as client:
        show(client.post("/notes", note), show_receipt)


def recall(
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
    only = {"since": since, "as_of": as_of, "branch": branch, "kind": kind, "due_before": due_before}
    with gateway() as client:
        reply = client.get("/recall", query=" ".join(query), budget=budget, depth=depth, **only)
    show(reply, show_recall)


def topics(
    stage: Literal["session", "topic", "candidate", "project", "archive"] | None = None,
    since: Since = None,
    limit: int | None = None,
    offset: int | None = None,
    _: JsonOption = False,
) -> None:
    """List topics, most recently written first."""
    with gateway() as client:
        show(client.get("/topics", stage=stage, since=since, limit=limit, offset=offset), _show_topics)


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
    with gateway() as client:
        request = {"action": action, "topic": topic, "into": into, "stage": stage} | ({"items": items} if items else {})
        show(client.post("/revisions", request), _show_revision)


def _read_json(content: bytes) -> Any:
    try:
        return json.loads(decode(content))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise InvalidRequest(f"Standard input is not JSON: {error.msg} at {where}.", field="body") from None
    except (ValueError, RecursionError):
        raise InvalidRequest("Standard input is not JSON text. Save it as UTF-8.", field="body") from None


def _show_topics(reply: Json) -> None:
    if not reply["results"]:
        say("No topics.")
        return
    rows = (
        (row.get("name", row["topic"]), row["stage"], short_time(row["updated"]), row["open_todo"], row.get("next"))
        for row in reply["results"]
    )
    table(("Topic", "Stage", "Updated", "TODO", "Next"), rows)
    if reply["omitted"]:
        say(f"{reply['omitted']} more. Use --offset or --limit.", "dim")


def _show_revision(reply: Json) -> None:
    where = f" {reply['topic']}" if "topic" in reply else ""
    stage = f" ({reply['stage']})" if "stage" in reply else ""
    say(f"Revised{where}{stage}." if reply["changed"] else "Nothing changed.")
    show_cautions(reply)
