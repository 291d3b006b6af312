"""`ai-workspace doctor`: looks at a server as an agent would, and says how to fix what it finds."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import typer

from ai_workspace import __version__
from ai_workspace.api.documents import INDEX_STATE
from ai_workspace.api.errors import HubError, NotAllowed
from ai_workspace.api.health import HEALTH, Health
from ai_workspace.cli.connection import gateway, gateway_url, owner_token
from ai_workspace.cli.output import JsonOption, console, plain, show_json
from ai_workspace.common.client import Client

_MAX_CLOCK_SKEW_SECONDS = 120
_MIN_TOKEN_LENGTH = 20
_STYLES = {"ok": "green", "warning": "yellow", "problem": "red"}
_SKIP_ADVICE = {
    "unreadable": "the server may not read them. With Docker, set PUID and PGID to their owner's ids",
    "needs_ocr": "they are scans. Install tesseract with Korean; the Docker image has it",
    "extraction_failed": "their text could not be read",
}


class Finding(NamedTuple):
    check: str
    state: Literal["ok", "warning", "problem"]
    message: str


def doctor(_: JsonOption = False) -> None:
    """Check the connection, the services and the document folders. Exits with 1 on a problem."""
    findings = list(_examine())
    healthy = all(finding.state != "problem" for finding in findings)
    show_json({"ok": healthy, "results": [finding._asdict() for finding in findings]}, lambda: _show(findings))
    if not healthy:
        raise typer.Exit(1)


def _examine() -> Iterator[Finding]:
    try:
        with gateway() as client:
            health = client.call(HEALTH)
            yield Finding("gateway", "ok", f"{gateway_url()} answers and accepts the token.")
            yield from _services(health)
            yield from _set_up(health)
            if "search" not in health.unavailable:
                yield from _documents(client)
    except HubError as error:
        yield Finding("gateway", "problem", error.message)


def _services(health: Health) -> Iterator[Finding]:
    for name in health.unavailable:
        where = f"`docker compose logs {name}`, or logs/{name}.log under AIW_HOME"
        yield Finding(name, "problem", f"It is not answering. See {where}.")
    if not health.unavailable:
        yield Finding("services", "ok", ", ".join(health.services))
    yield from (Finding("services", "warning", warning) for warning in health.warnings)


def _set_up(health: Health) -> Iterator[Finding]:
    skew = abs((datetime.fromisoformat(health.time) - datetime.now(UTC)).total_seconds())
    if skew > _MAX_CLOCK_SKEW_SECONDS:
        advice = "Turn on time sync on both: checkpoints from over 5 minutes ahead are refused."
        yield Finding("clock", "warning", f"This machine and the server are {skew / 60:.0f} minutes apart. {advice}")
    if health.version != __version__:
        yield Finding("version", "warning", f"The server is {health.version} and this command is {__version__}.")
    if (token := owner_token()) and len(token) < _MIN_TOKEN_LENGTH:
        yield Finding("owner token", "warning", "AIW_OWNER_TOKEN is short enough to guess. Unset it, or lengthen it.")


def _documents(client: Client) -> Iterator[Finding]:
    try:
        index = client.call(INDEX_STATE)
    except NotAllowed:
        yield Finding("documents", "warning", "Not checked: this token lacks the documents:read scope.")
        return
    for root in index.roots:
        if root.status == "available":
            yield Finding(f"root {root.label}", "ok", root.path)
        else:
            # A new server's folder is often still empty.
            state: Literal["warning", "problem"] = "warning" if root.reason == "empty" else "problem"
            yield Finding(f"root {root.label}", state, f"{root.path}: {root.advice}")
    yield Finding("index", "ok", f"{index.indexed} indexed, {index.pending} waiting, {index.skipped} skipped.")
    for reason, advice in _SKIP_ADVICE.items():
        if count := index.skipped_by_reason.get(reason):
            yield Finding("index", "warning", f"{count} skipped: {advice}. `ai-workspace index --skipped` lists them.")


def _show(findings: list[Finding]) -> None:
    for finding in findings:
        state = plain(f"{finding.state:<8}", _STYLES[finding.state])
        console.print(state + plain(f"{finding.check}: ", "bold") + plain(finding.message), soft_wrap=True)
