"""Commands that hand work from one agent to another."""

from typing import Annotated, Literal

import typer

from ai_workspace.api.handoffs import HANDOFF, INBOX, HandoffReceipt, HandoffState, Inbox
from ai_workspace.cli.briefings import handoff_state, short_time, show_cautions
from ai_workspace.cli.calls import fields_of, perform
from ai_workspace.cli.memory import repeatable
from ai_workspace.cli.output import JsonOption, quote, say, table


def handoff(
    command: typer.Context,
    action: Literal["send", "claim", "reply", "close", "cancel"],
    handoff_id: Annotated[str | None, typer.Argument(help="For every action but send.")] = None,
    topic: str | None = None,
    to: Annotated[str | None, typer.Option(help="An agent's name. Default: any.")] = None,
    type: Annotated[str | None, typer.Option(help="Such as REVIEW_REQUEST or QUESTION.")] = None,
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
    perform(HANDOFF, _show_receipt, **fields_of(command))


def inbox(
    command: typer.Context,
    handoff_id: Annotated[str | None, typer.Argument(help="Read this one in full.")] = None,
    topic: str | None = None,
    state: HandoffState | None = None,
    sent: Annotated[bool, typer.Option("--sent", help="List the ones you sent.")] = False,
    offset: int | None = None,
    _: JsonOption = False,
) -> None:
    """List the handoffs that wait for you, most urgent first."""
    perform(INBOX, _show_one if handoff_id else _show_list, **fields_of(command))


def _show_receipt(reply: HandoffReceipt) -> None:
    say(f"Handoff {reply.handoff_id} on {reply.topic} is {reply.state}.")
    show_cautions(reply.warnings)


def _show_list(reply: Inbox) -> None:
    if not reply.results:
        say("No handoffs.")
        return
    rows = (
        (row.handoff_id, row.topic, row.sender, row.priority, handoff_state(row), row.summary) for row in reply.results
    )
    table(("Id", "Topic", "From", "Priority", "State", "Summary"), rows)
    if reply.omitted:
        say(f"{reply.omitted} more. Use --offset.", "dim")


def _show_one(reply: Inbox) -> None:
    [row] = reply.results
    quote(row.summary, "bold")
    quote(f"{row.type}, {row.priority}, on {row.topic}", "dim")
    quote(f"{row.sender} → {row.to}, {short_time(row.at)}, {handoff_state(row)}", "dim")
    if row.content:
        quote(f"\n{row.content}", indent=0)
    for item in row.action_items or ():
        quote(f"- [ ] {item}")
