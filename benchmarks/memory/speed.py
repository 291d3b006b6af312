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
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from mcp import Client
from mcp.client.stdio import stdio_client
from platformdirs import user_cache_path

from ai_workspace.cli.local.programs import free_ports
from ai_workspace.common.client import Json
from ai_workspace.common.server.database import connect
from benchmarks.memory import large_ledger, peers
from benchmarks.memory.histories import TOOLS, History, histories
from benchmarks.targets import Target, p95, report
from tests.support.hub import Hub, eventually
from tests.support.stacks import MEMORY_ONLY, admin_conninfo, running_hub

SMALL = 1000
ROUNDS, CALLS_A_ROUND = 15, 20
OURS, WITH_MODEL, LARGE, NO_OP = "ours, no model", "ours, with the model", "ours, no model, large", "no-op tool"
CALLS = ("write", "by name", "by words", "by meaning")
# Each is asked once, since one of the peers keeps the vectors of questions that it has seen.
_REWORDED = (
    "how did we sort out the slow {tool} thing?",
    "{tool} 고장 났을 때 어쩌기로 했더라?",
    "is anything unfinished around money and {tool}?",
    "{tool} 가격이 싸서 고른 게 있었나?",
    "where has {tool} destroyed records?",
    "{tool} 점검은 누가 맡았었지?",
    "what made the buyers want {tool}?",
    "{tool} 도입이 끝난 곳은 어디야?",
)
REWORDED = [question.format(tool=tool) for tool in TOOLS for question in _REWORDED]


@dataclass
class System:
    name: str
    client: Client
    projects: list[History]
    write: Callable[[Json, int], tuple[str, Json]] = lambda note, _: ("workspace_remember", note)
    recall: Callable[[str], tuple[str, Json]] = lambda query: ("workspace_recall", {"query": query})
    times: dict[str, list[float]] = field(default_factory=lambda: {call: [] for call in CALLS})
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

    async def play_round(self, number: int) -> None:
        """A quarter of the calls go to the first project, which is the large one."""
        chooser = random.Random(number)
        for n in range(CALLS_A_ROUND):
            project = self.projects[0] if n % 4 == 0 else chooser.choice(self.projects)
            queries = {
                "by name": project.resuming(),
                "by words": project.question(chooser.choice(project.facts)),
                "by meaning": REWORDED[number * CALLS_A_ROUND + n],
            }
            for call, query in queries.items():
                self.times[call].append(await self.call(*self.recall(query)))
            self.times["write"].append(await self.call(*self.write(project.next_note(), next(self.numbers))))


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
    return System(NO_OP, client, projects, lambda *_: ("noop", {}), lambda _: ("noop", {}))


async def start_ours(stack: AsyncExitStack, name: str, hub: Hub, projects: list[History]) -> System:
    return System(name, await stack.enter_async_context(hub.agent("codex").mcp()), projects)


async def start_peers(stack: AsyncExitStack, number: int) -> list[System]:
    scratch, systems = Path(stack.enter_context(TemporaryDirectory())), []
    for make in [peers.mcp_memory_service, peers.basic_memory][:number]:
        peer = make(user_cache_path("ai-workspace-benchmarks", ensure_exists=True), scratch / make.__name__)
        transport = stdio_client(peer.server, errlog=stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
        client = await stack.enter_async_context(Client(transport, mode="legacy"))
        systems.append(System(peer.name, client, histories(20, seed=1), peer.write, peer.recall))
    return systems


def wait_for_vectors(hub: Hub) -> None:
    with connect(admin_conninfo(hub.stack)) as connection:
        waiting = "SELECT FROM memory.item_changes WHERE rank IS NOT NULL LIMIT 1"
        eventually(lambda: not connection.execute(waiting).rowcount, 600)


def model_calls(hub: Hub) -> int:
    return (hub.stack.home.logs / "embedder.log").read_text().count('"action": "query"')


async def model_calls_by_name(hub: Hub, system: System) -> Target:
    before = model_calls(hub)
    for project in system.projects:
        await system.call(*system.recall(project.resuming()))
    return Target("model calls for recalls that name their topic", model_calls(hub) - before, 0)


def targets_of(systems: list[System]) -> list[Target]:
    p50 = {s.name: {call: median(times) for call, times in s.times.items()} for s in systems}
    tail = {s.name: {call: p95(times) for call, times in s.times.items()} for s in systems}
    print(f"{'ms, p50 / p95':<24}" + "".join(f"{call:>16}" for call in CALLS))
    for name in p50:
        print(f"{name:<24}" + "".join(f"{p50[name][call]:>8.1f} /{tail[name][call]:>6.1f}" for call in CALLS))
    targets = []
    if others := [name for name in p50 if name not in (OURS, WITH_MODEL, LARGE, NO_OP)]:
        wanted = [(OURS, "write", 6), (WITH_MODEL, "by name", 6), (WITH_MODEL, "write", 1.5)]
        for name, call, times in [*wanted, (WITH_MODEL, "by meaning", 1.5)]:
            share = p50[name][call] / min(p50[other][call] for other in others)
            targets.append(Target(f"{name}: {call} / the faster peer", share, round(1 / times, 3)))
    if LARGE in tail:
        targets += [Target(f"{call}: p95, large / small", tail[LARGE][call] / tail[OURS][call], 2) for call in CALLS]
    return targets


async def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=int, choices=(0, 1, 2), default=1, help="the second takes minutes to fill")
    parser.add_argument("--events", type=int, default=1_000_000, help="of the large server: over 10,500, or 0 for none")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="for the large server, which is then filled once")
    options = parser.parse_args()
    async with AsyncExitStack() as stack:
        plain, with_model = (stack.enter_context(running_hub([*MEMORY_ONLY, *more])) for more in ([], ["embedder"]))
        systems = [
            await start_ours(stack, OURS, plain, histories(20, seed=1)),
            await start_ours(stack, WITH_MODEL, with_model, histories(20, seed=1)),
            *await start_peers(stack, options.peers),
        ]
        for system in systems:
            await system.seed()
        if options.events:
            folder = options.keep or Path(stack.enter_context(TemporaryDirectory()))
            large = stack.enter_context(large_ledger.hub_in(folder))
            systems.append(await start_ours(stack, LARGE, large, large_ledger.fill(large, options.events)))
        systems.append(await start_noop(stack))
        for number in range(ROUNDS):
            for system in systems:
                # Lets a server's background work end before the next one is timed.
                wait_for_vectors(with_model)
                await asyncio.sleep(0.3)
                await system.play_round(number)
        return report([*targets_of(systems), await model_calls_by_name(with_model, systems[1])])


if __name__ == "__main__":
    sys.exit(asyncio.run(main()))
