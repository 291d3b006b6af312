"""Commands that hand work from one agent to another."""

from typing import Annotated, Literal

import typer

from ai_workspace.cli.briefings import handoff_state, short_time, show_cautions
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.memory import repeatable
from ai_workspace.cli.output import JsonOption, quote, say, show, table
from ai_workspace.common.client import Json


def handoff(
    action: Literal["send", "claim", "reply", "close", "cancel"],
    handoff_id: Annotated[str | None, typer.Argument(help="For every action but send.")] = None,
    topic: str | None = None,
    to: Annotated[str | None, typer.Option(help="An agent's name. Default: any.")] = None,
    kind: Annotated[str | None, typer.Option("--type", help="Such as REVIEW_REQUEST or QUESTION.")] = None,
    priority: Annotated[str | None, typer.Option(help="BLOCKING, HIGH, NORMAL or LOW.")] = None,
    summary: str | None = None,
    content: Annotated[str | None, typer.Option(help="All that the reader needs.")] = None,
    action_items: Annotated[list[str] | None, repeatable("Something to do.", "--action-item")] = None,
    requires: Annotated[list[str] | None, repeatable("A capability that a claimant must have.")] = None,
    model: str | None = None,
    request_id: Annotated[str | None, typer.Option(help="Makes a retry safe.")] = None,
    _: JsonOption = False,
) -> None:
    """Send, claim, answer, close or cancel a handoff."""
    request = {
        "action": action,
        "handoff_id": handoff_id,
        "topic": topic,
        "to": to,
        "type": kind,
        "priority": priority,
        "summary": summary,
        "content": content,
        "action_items": action_items,
        "requires": requires,
        "model": model,
        "request_id": request_id,
    }
    with gateway() as client:
        show(client.post("/handoffs", request), _show_receipt)


def inbox(
    handoff_id: Annotated[str | None, typer.Argument(help="Read this one in full.")] = None,
    topic: str | None = None,
    state: Literal["open", "claimed", "closed", "cancelled"] | None = None,
    sent: Annotated[bool, typer.Option("--sent", help="List the ones you sent.")] = False,
    offset: int | None = None,
    _: JsonOption = False,
) -> None:
    """List the handoffs that wait for you, most urgent first."""
    with gateway() as client:
        reply = client.get("/handoffs", handoff_id=handoff_id, topic=topic, state=state, sent=sent, offset=offset)
    show(reply, _show_one if handoff_id else _show_list)


def _show_receipt(reply: Json) -> None:
    say(f"Handoff {reply['handoff_id']} on {reply['topic']} is {reply['state']}.")
    show_cautions(reply)


def _show_list(reply: Json) -> None:
    if not reply["results"]:
        say("No handoffs.")
        return
    rows = (
        (row["handoff_id"], row["topic"], row["from"], row["priority"], handoff_state(row), row["summary"])
        for row in reply["results"]
    )
    table(("Id", "Topic", "From", "Priority", "State", "Summary"), rows)
    if reply["omitted"]:
        say(f"{reply['omitted']} more. Use --offset.", "dim")


def _show_one(reply: Json) -> None:
    [row] = reply["results"]
    quote(row["summary"], "bold")
    quote(f"{row['type']}, {row['priority']}, on {row['topic']}", "dim")
    quote(f"{row['from']} → {row['to']}, {short_time(row['at'])}, {handoff_state(row)}", "dim")
    if row["content"]:
        quote(f"\n{row['content']}", indent=0)
    for item in row["action_items"]:
        quote(f"- [ ] {item}")
