"""A server with a long history, for the benchmarks that compare it with a short one."""

import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

from ai_workspace.api.names import topic_key
from ai_workspace.cli.local.home import Home
from ai_workspace.cli.local.stack import Stack
from ai_workspace.common.server.database import connect
from benchmarks.memory.histories import AGENTS, History, histories
from tests.memory.support import memory_of_stack
from tests.support.hub import Hub
from tests.support.stacks import MEMORY_ONLY, admin_conninfo
from workspace_memory.model.bodies import Note
from workspace_memory.model.event import Event
from workspace_memory.store import derived, ledger

IN_ONE_TOPIC, TOPICS = 10_000, 500


@contextmanager
def hub_in(folder: Path) -> Iterator[Hub]:
    with Stack(Home(folder.resolve()), {"AIW_PORT": "0", "TZ": "Asia/Seoul"}, MEMORY_ONLY) as stack:
        yield Hub(stack)


def load_notes(hub: Hub, project: History, times: Sequence[datetime]) -> None:
    """Straight into the ledger, unless an earlier run has loaded the topic."""
    notes, key = [project.next_note() for _ in times], topic_key(project.name)
    with memory_of_stack(hub.stack) as memory, memory.writing() as context:
        if derived.topic_keyed(context.connection, key):
            return
        events = []
        for n, (note, at) in enumerate(zip(notes, times, strict=True)):
            lists = {name: texts for name, texts in note.items() if name != "topic"}
            events.append(Event.create(Note(explicit=True, lists=lists), at, key, AGENTS[n % 3], session=str(n // 9)))
        ledger.receive(context.connection, events, refined=True)


def vacuum(hub: Hub) -> None:
    """As autovacuum and the review of notes would have over time. Left to them, it would run during the timing."""
    with connect(admin_conninfo(hub.stack)) as connection:
        connection.execute("DELETE FROM memory.unreviewed")
        connection.execute("VACUUM ANALYZE")


def fill(hub: Hub, size: int) -> list[History]:
    """Spread over a year. The first project is the large one."""
    print(f"Loading {size:,} events", file=sys.stderr)
    projects, now = histories(1 + TOPICS, seed=2), datetime.now(UTC)
    times = (now - timedelta(seconds=each) for each in random.Random(2).sample(range(60, 365 * 86_400), size))
    for project in projects:
        notes = IN_ONE_TOPIC if project is projects[0] else (size - IN_ONE_TOPIC) // TOPICS
        load_notes(hub, project, list(islice(times, notes)))
    vacuum(hub)
    return projects
