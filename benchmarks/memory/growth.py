"""What memory's writes cost as it grows, and how much room notes take. Run: python -m benchmarks.memory.growth --help

Each call is timed at two sizes in turn, so that whatever else the machine does slows both alike.
"""

import argparse
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from functools import partial
from statistics import median

from ai_workspace.api.names import topic_key
from ai_workspace.common.server.database import one
from benchmarks.memory.histories import AGENTS, histories
from benchmarks.targets import Target, report
from tests.memory.support import memory_of_stack
from tests.support.hub import Hub, fresh
from tests.support.stacks import MEMORY_ONLY, running_hub
from workspace_memory.context import Memory
from workspace_memory.model.bodies import Body, Note, Sending
from workspace_memory.model.event import Event
from workspace_memory.store import ledger
from workspace_memory.store.locks import Scope

GROWTH, FLAT, ROUNDS = 10, 2, 15
KOREAN_BYTES, TIMES_THE_TEXT = 138_000, 20
WAITING_WRITERS = 12
_SIZE = """SELECT sum(pg_total_relation_size(oid)) AS bytes FROM pg_class
           WHERE relnamespace = current_schema()::regnamespace AND relkind = 'r' AND relname NOT LIKE '%vectors'"""

Call = Callable[[], object]


def seed(memory: Memory, name: str, bodies: Sequence[Body]) -> None:
    """Straight into the ledger, one every five minutes until now, and as if they had been reviewed long ago."""
    now = datetime.now(UTC)
    events = [
        Event.create(body, now - timedelta(minutes=5 * age), topic_key(name), AGENTS[age % 3], session=str(age // 9))
        for age, body in enumerate(reversed(bodies), 1)
    ]
    with memory.writing() as context:
        ledger.receive(context.connection, events, refined=True)
        context.connection.execute("DELETE FROM unreviewed")


def notes(count: int) -> list[Body]:
    [project] = histories(1, seed=count)
    written = (project.next_note() for _ in range(count))
    return [Note(explicit=True, lists={name: note[name] for name in note if name != "topic"}) for note in written]


def vacuum(memory: Memory) -> None:
    with memory.pool.connection() as connection:
        connection.execute("VACUUM (ANALYZE, SKIP_LOCKED)")


def timed(call: Call) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def compared(name: str, small: Callable[[], Call], large: Callable[[], Call]) -> Target:
    """Each of the two prepares the call that is timed."""
    rounds = [(timed(small()), timed(large())) for _ in range(ROUNDS)]
    at_small, at_large = map(median, zip(*rounds, strict=True))
    print(f"{name}: {at_small:.1f} ms, then {at_large:.1f} ms")
    return Target(name, at_large / at_small, FLAT)


def storage(hub: Hub, memory: Memory) -> Target:
    def size() -> int:
        vacuum(memory)
        with memory.reading() as context:
            return int(one(context.connection.execute(_SIZE))["bytes"])

    projects, empty, text = [each for each in histories(20, seed=1) if each.korean], size(), 0
    while text < KOREAN_BYTES:
        for project in projects:
            hub.tool("workspace_remember", **project.next_note())
        text = sum(len(line.encode()) for project in projects for line in project.texts)
    taken = size() - empty
    print(f"{text:,} bytes of Korean notes take {taken:,}")
    return Target("Korean notes in Postgres / their text", taken / text, TIMES_THE_TEXT)


class Revised:
    """A topic of many notes, whose name changes as it goes."""

    def __init__(self, hub: Hub, memory: Memory, size: int) -> None:
        self.hub, self.name = hub, fresh()
        seed(memory, self.name, notes(size))

    def forget(self) -> Call:
        secret = f"Pay {fresh()} for the {fresh()} licence"
        self.hub.tool("workspace_remember", topic=self.name, decisions=[secret], status=[f"Agreed: {secret}"])
        return self._revising("forget", self.name, items=[secret])

    def rename(self) -> Call:
        old, self.name = self.name, fresh()
        return self._revising("rename", old, into=self.name)

    def take_in(self) -> Call:
        return self._revising("merge", self._small_topic(), into=self.name)

    def merge_away(self) -> Call:
        old, self.name = self.name, self._small_topic()
        return self._revising("merge", old, into=self.name)

    def _small_topic(self) -> str:
        name = fresh()
        for note in notes(5):
            self.hub.tool("workspace_remember", topic=name, **note.lists)
        return name

    def _revising(self, action: str, topic: str, **more: object) -> Call:
        return partial(self.hub.tool, "workspace_revise", action=action, topic=topic, **more)


def revisions(hub: Hub, memory: Memory, size: int) -> list[Target]:
    small, large = (Revised(hub, memory, count) for count in (size, GROWTH * size))
    vacuum(memory)
    sizes = f"{GROWTH * size:,} / {size:,} notes"
    return [
        compared(f"forget one item, {sizes}", small.forget, large.forget),
        compared(f"rename, {sizes}", small.rename, large.rename),
        compared(f"merge a small topic in, {sizes}", small.take_in, large.take_in),
        compared(f"merge into a small topic, {sizes}", small.merge_away, large.merge_away),
    ]


def inbox(hub: Hub, memory: Memory, size: int) -> Target:
    """The smaller one is timed first, since every agent's handoffs are in one table."""
    agent, times = hub.agent(), []
    for more in (size, (GROWTH - 1) * size):
        sent = {"to": "any", "type": "TASK", "priority": "NORMAL"}
        seed(memory, fresh(), [Sending(lists={"summary": [f"Review change {n}"]}, **sent) for n in range(more)])
        vacuum(memory)
        times.append(median(timed(partial(agent.tool, "workspace_inbox")) for _ in range(3 * ROUNDS)))
    name = f"inbox, {GROWTH * size:,} / {size:,} open handoffs"
    print(f"{name}: {times[0]:.1f} ms, then {times[1]:.1f} ms")
    return Target(name, times[1] / times[0], FLAT)


def unmatched_done(hub: Hub, memory: Memory, size: int) -> Target:
    def in_topic_of(count: int) -> Callable[[], Call]:
        name = fresh()
        seed(memory, name, [Note(explicit=True, lists={"todo": note.lists["todo"]}) for note in notes(count)])
        return lambda: partial(hub.tool, "workspace_remember", topic=name, done=[f"Tested the invoice cache {fresh()}"])

    small, large = in_topic_of(size), in_topic_of(GROWTH * size)
    vacuum(memory)
    return compared(f"unmatched done, {GROWTH * size:,} / {size:,} open TODOs", small, large)


def beside_a_long_write(hub: Hub, memory: Memory) -> Target:
    def write(topic: str) -> None:
        hub.tool("workspace_remember", topic=topic, next=fresh())

    held, free = fresh(), fresh()
    alone = median(timed(partial(write, free)) for _ in range(3 * ROUNDS))
    with ThreadPoolExecutor(WAITING_WRITERS) as threads:
        with memory.writing(Scope([held])):
            waiting = [threads.submit(write, held) for _ in range(WAITING_WRITERS)]
            beside = median(timed(partial(write, free)) for _ in range(3 * ROUNDS))
        for each in waiting:
            each.result()
    name = f"write while another topic is held and {WAITING_WRITERS} wait for it / alone"
    print(f"{name}: {alone:.1f} ms, then {beside:.1f} ms")
    return Target(name, beside / alone, FLAT)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1000, help="in the smaller topic")
    parser.add_argument("--open", type=int, default=300, help="the smaller number of open handoffs, and of TODOs")
    options = parser.parse_args()
    with running_hub(MEMORY_ONLY) as hub, memory_of_stack(hub.stack) as memory:
        return report(
            [
                storage(hub, memory),
                beside_a_long_write(hub, memory),
                inbox(hub, memory, options.open),
                unmatched_done(hub, memory, options.open),
                *revisions(hub, memory, options.notes),
            ]
        )


if __name__ == "__main__":
    sys.exit(main())
