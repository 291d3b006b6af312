"""`ai-workspace status`."""

import typer

from ai_workspace.api.health import HEALTH, Health
from ai_workspace.cli.calls import perform
from ai_workspace.cli.output import JsonOption, plain, say, table


def status(_: JsonOption = False) -> None:
    """Show each service's health. Exits with 1 when one is down."""
    if perform(HEALTH, _show_health).unavailable:
        raise typer.Exit(1)


def _show_health(health: Health) -> None:
    def row(name: str, state: str) -> tuple[object, ...]:
        facts = ", ".join(f"{key.replace('_', ' ')} {value}" for key, value in health.facts.get(name, {}).items())
        return name, plain(state, "green" if state == "ok" else "red"), facts

    say(f"AI Workspace Hub {health.version}: {health.status}", "bold")
    table(("Service", "State", ""), (row(name, state) for name, state in health.services.items()))
    for warning in health.warnings:
        say(warning, "yellow")
