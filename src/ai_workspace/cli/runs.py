"""Commands that start a run and wait for it."""

import time
from collections.abc import Callable

from ai_workspace.api.errors import HubError
from ai_workspace.api.runs import GET_RUN, START_RUN, RunKind, RunReply
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, errors, say, show
from ai_workspace.common.client import Client


def finish_run(client: Client, kind: RunKind, on_progress: Callable[[RunReply], object] = lambda _: None) -> RunReply:
    """Starts a run and returns it once it is done. A failed run is an error."""
    run = client.call(START_RUN, kind=kind)
    while run.state in ("queued", "running"):
        on_progress(run)
        time.sleep(0.2)
        run = client.call(GET_RUN, run_id=run.id)
    if run.state == "failed":
        raise HubError(f"The {kind} run failed. {run.error}")
    return run


def tick(_: JsonOption = False) -> None:
    """Promote memory and look for changed documents now. The server does this every 10 minutes."""
    with gateway() as client, errors.status("Running tick"):
        run = finish_run(client, "tick")
    show(run, lambda done: say("Done. " + ", ".join(f"{name}: {count}" for name, count in done.counts.items())))
