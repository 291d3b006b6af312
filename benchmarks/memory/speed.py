"""Write and recall times through the official MCP client. Run: python -m benchmarks.memory.speed --help

The systems take turns in short rounds, so that whatever else the machine does slows them all alike.
"""

import argparse
import asyncio
import os
import random
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory

from mcp import Client
from mcp.client.stdio import stdio_client
from platformdirs import user_cache_path

from ai_workspace.api.names import topic_key
from ai_workspace.cli.local.programs import free_ports
from ai_workspace.common.client import Json
from benchmarks.memory import peers
from benchmarks.memory.histories import AGENTS, History, histories
from tests.memory.support import memory_of_stack
from tests.support.hub import Hub, eventually
from tests.support.stacks import MEMORY_ONLY, running_hub
from workspace_memory.model.bodies import Note
from workspace_memory.model.event import Event
from workspace_memory.store import ledger

SMALL, LARGE, IN_ONE_TOPIC = 1000, 100_000, 10_000
ROUNDS, CALLS_A_ROUND = 15, 20
OURS, OURS_LARGE = f"ours, {SMALL:,} notes", f"ours, {LARGE:,} events"


@dataclass
class System:
    name: str
    client: Client
    projects: list[History]
    write: Callable[[Json, int], tuple[str, Json]] = lambda note, _: ("workspace_remember", note)
    recall: Callable[[str], tuple[str, Json]] = lambda query: ("workspace_recall", {"query": query})
    times: dict[str, list[float]] = field(default_factory=lambda: {"write": [], "recall": []})
    numbers: Iterator[int] = field(default_factory=count)

    async def call(self, tool: str, arguments: Json) -> float:
        start = time.perf_counter()
        result = await self.client.call_tool(tool, arguments)
        elapsed = time.perf_counter() - start
        assert not result.is_error, (self.name, result.content)
        return elapsed * 1000

    async def seed(self) -> None:
        print(f"Writing {SMALL:,} notes to {self.name}", file=sys.stderr)
        for n in range(SMALL):
            await self.call(*self.write(self.projects[n % len(self.projects)].next_note(), next(self.numbers)))

    async def play_round(self, chooser: random.Random) -> None:
        """A quarter of the calls go to the first project, which is the large one. Half the recalls name their topic."""
        for n in range(CALLS_A_ROUND):
            project = self.projects[0] if n % 8 < 2 else chooser.choice(self.projects)
            query = project.resuming() if n % 2 else project.question(chooser.choice(project.facts))
            self.times["recall"].append(await self.call(*self.recall(query)))
            self.times["write"].append(await self.call(*self.write(project.next_note(), next(self.numbers))))


def seed_large(hub: Hub) -> list[History]:
    """Straight into the ledger, a topic at a time: a note every five minutes for most of a year."""
    print(f"Loading {LARGE:,} events", file=sys.stderr)
    projects = histories(1 + (LARGE - IN_ONE_TOPIC) // 180, seed=2)
    minutes = iter(random.Random(2).sample(range(5, 5 * LARGE + 5, 5), LARGE))
    now = datetime.now(UTC)
    with memory_of_stack(hub.stack) as memory:
        for project in projects:
            events = []
            for n in range(IN_ONE_TOPIC if project is projects[0] else 180):
                body = {"explicit": True, "lists": {k: v for k, v in project.next_note().items() if k != "topic"}}
                at = now - timedelta(minutes=next(minutes))
                events.append(
                    Event.create(Note(**body), at, topic_key(project.name), AGENTS[n % 3], session=str(n // 9))
                )
            with memory.writing() as context:
                ledger.receive(context.connection, events, refined=True)
        # As autovacuum would have over that year. Left to it, this would run in the middle of the timing.
        with memory.pool.connection() as connection:
            connection.execute("VACUUM ANALYZE events, items, postings, topics, names")
    return projects


async def start_noop(stack: AsyncExitStack) -> System:
    port = free_ports("noop")["noop"]
    process = stack.enter_context(subprocess.Popen([sys.executable, "-m", "benchmarks.memory.noop", str(port)]))
    stack.callback(process.terminate)

    def listens() -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    eventually(listens)
    client = await stack.enter_async_context(Client(f"http://127.0.0.1:{port}/mcp"))
    projects = histories(1, seed=1)
    projects[0].next_note()
    return System("no-op tool", client, projects, lambda *_: ("noop", {}), lambda _: ("noop", {}))


async def start_systems(stack: AsyncExitStack, options: argparse.Namespace) -> list[System]:
    scratch = Path(stack.enter_context(TemporaryDirectory()))
    agent = stack.enter_context(running_hub(MEMORY_ONLY)).agent("codex")
    systems = [System(OURS, await stack.enter_async_context(agent.mcp()), histories(20, seed=1))]
    for make in [peers.mcp_memory_service, peers.basic_memory][: options.peers]:
        peer = make(user_cache_path("ai-workspace-benchmarks", ensure_exists=True), scratch / make.__name__)
        transport = stdio_client(peer.server, errlog=stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
        client = await stack.enter_async_context(Client(transport, mode="legacy"))
        systems.append(System(peer.name, client, histories(20, seed=1), peer.write, peer.recall))
    for system in systems:
        await system.seed()
    if not options.skip_large:
        hub = stack.enter_context(running_hub(MEMORY_ONLY))
        projects = seed_large(hub)
        systems.append(System(OURS_LARGE, await stack.enter_async_context(hub.agent("codex").mcp()), projects))
    return [*systems, await start_noop(stack)]


def report(systems: list[System]) -> bool:
    p50 = {s.name: {call: median(times) for call, times in s.times.items()} for s in systems}
    p95 = {s.name: {call: quantiles(times, n=20)[-1] for call, times in s.times.items()} for s in systems}
    print(f"{'ms, p50 / p95':<26}{'write':>16}{'recall':>16}")
    for name in p50:
        print(f"{name:<26}" + "".join(f"{p50[name][call]:>8.1f} /{p95[name][call]:>6.1f}" for call in p50[name]))
    others = [name for name in p50 if name not in (OURS, OURS_LARGE, "no-op tool")]
    holds = True
    for call in ("write", "recall"):
        if others:
            ratio = min(p50[name][call] for name in others) / p50[OURS][call]
            print(f"{call}: {ratio:.1f} times as fast as the faster peer (target: at least 4)")
            holds &= ratio >= 4
        if OURS_LARGE in p95:
            ratio = p95[OURS_LARGE][call] / p95[OURS][call]
            print(f"{call}: p95 at {LARGE:,} is {ratio:.1f} times that at {SMALL:,} (target: at most 3)")
            holds &= ratio <= 3
    return holds


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=int, choices=(0, 1, 2), default=2, help="the second takes minutes to fill")
    parser.add_argument("--skip-large", action="store_true", help=f"leave out the run at {LARGE:,} events")
    async with AsyncExitStack() as stack:
        systems = await start_systems(stack, parser.parse_args())
        for number in range(ROUNDS):
            for system in systems:
                await system.play_round(random.Random(number))
                # Lets a server's background work end before the next one is timed.
                await asyncio.sleep(0.3)
        return int(not report(systems))


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
