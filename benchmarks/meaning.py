"""What search by meaning costs, on a real local stack. Linux only.

python -m benchmarks.meaning [--sizes 2000 20000] [--sample 200] [--notes 1000] [--skip-peer]

Only the sample goes through the model. The other files get blends of the sample's vectors.
"""

import argparse
import asyncio
import os
import random
import sys
import time
from contextlib import AsyncExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil
from mcp import Client
from mcp.client.stdio import stdio_client
from platformdirs import user_cache_path

from ai_workspace.common.meaning.store import Change
from ai_workspace.common.server.database import connect
from benchmarks import indexing_corpus as corpus
from benchmarks.memory import peers
from benchmarks.memory.histories import histories
from benchmarks.memory.speed import System
from benchmarks.targets import Target, p95, report
from tests.search.library import Library
from tests.support.hub import Hub
from tests.support.stacks import running_hub
from workspace_search.meaning.store import PASSAGES

_PROGRAMS = ["postgres", "redis", "meilisearch", "memory", "search", "indexer", "embedder", "worker", "gateway"]
_HOURS = 4 * 3600
# They share no word with the notes, which are in English.
_QUESTIONS = [
    "데이터베이스는 무엇을 쓰기로 했지?",
    "배포는 언제 하기로 했나요?",
    "아직 남은 일이 뭐가 있지?",
    "캐시는 어떻게 정했어?",
]


def add_files(hub: Hub, paths: list[Path], source: Path) -> None:
    for path in paths:
        link = hub.stack.layout.documents / path.relative_to(source)
        link.parent.mkdir(parents=True, exist_ok=True)
        link.hardlink_to(path)
    hub.finish("index", _HOURS)


def embedder_of(hub: Hub) -> psutil.Process:
    return psutil.Process(hub.stack.supervisor.call("getProcessInfo", "embedder")["pid"])


def embed_sample(hub: Hub, paths: list[Path], source: Path) -> float:
    """Returns the embedder's memory afterwards, in MiB."""
    with hub.without("embedder"):
        add_files(hub, paths, source)
    before, started = hub.api("GET", "/index")["meaning"]["ready"], time.perf_counter()
    hub.finish("embed", _HOURS)
    seconds, made = time.perf_counter() - started, hub.api("GET", "/index")["meaning"]["ready"] - before
    [row] = Library(hub).sql("SELECT avg(length(text)) FROM passages")
    print(f"{made} passages of {row['avg']:.0f} characters on average: {made / seconds:.1f} a second", flush=True)
    return embedder_of(hub).memory_info().rss / 2**20


def blend_vectors(hub: Hub) -> None:
    chance = np.random.default_rng(1)
    with connect(Library(hub).settings.conninfo) as connection:
        sample = np.array([row["vector"] for row in connection.execute("SELECT vector::real[] FROM passage_vectors")])
        rows = connection.execute("SELECT id, digest, NULL AS text FROM passage_changes WHERE rank IS NOT NULL")
        changes = [Change(**row) for row in rows]
        for some in (changes[start : start + 500] for start in range(0, len(changes), 500)):
            blends = sample[chance.integers(len(sample), size=(2, len(some)))].sum(axis=0)
            blends += chance.normal(0, 0.02, blends.shape)
            blends /= np.linalg.norm(blends, axis=1, keepdims=True)
            PASSAGES.finish(connection, some, dict(zip((each.digest for each in some), blends.tolist(), strict=True)))
        connection.execute("VACUUM ANALYZE files, passages, passage_vectors, passage_changes")


def search_p95(hub: Hub, size: int, count: int) -> float:
    times = []
    for query in corpus.queries(count):
        started = time.perf_counter()
        hub.tool("search_local", query=query)
        times.append((time.perf_counter() - started) * 1000)
    print(f"search in {size} files: median {median(times):.0f} ms, p95 {p95(times):.0f} ms", flush=True)
    return p95(times)


def model_calls(hub: Hub) -> int:
    return (hub.stack.home.logs / "embedder.log").read_text().count('"action": "query"')


async def time_recalls(hub: Hub, options: argparse.Namespace) -> list[Target]:
    async with AsyncExitStack() as stack:
        systems = [System("ours", await stack.enter_async_context(hub.agent("codex").mcp()), histories(20, seed=1))]
        if not options.skip_peer:
            cache = user_cache_path("ai-workspace-benchmarks", ensure_exists=True)
            peer = peers.mcp_memory_service(cache, Path(stack.enter_context(TemporaryDirectory())))
            transport = stdio_client(peer.server, errlog=stack.enter_context(Path(os.devnull).open("w")))  # noqa: SIM115
            client = await stack.enter_async_context(Client(transport, mode="legacy"))
            systems.append(System(peer.name, client, histories(20, seed=1), peer.write, peer.recall))
        for system in systems:
            for number in range(options.notes):
                await system.call(*system.write(system.projects[number % 20].next_note(), number))
        hub.finish("embed", _HOURS)
        before = model_calls(hub)
        for project in systems[0].projects:
            await systems[0].call(*systems[0].recall(project.name))
        targets = [Target("model calls for recalls that name their topic", model_calls(hub) - before, 0)]
        for question in random.Random(1).choices(_QUESTIONS, k=options.queries):
            for system in systems:
                system.times["recall"].append(await system.call(*system.recall(question)))
    medians = {system.name: median(system.times["recall"]) for system in systems}
    print("recall by meaning, median: " + ", ".join(f"{name} {ms:.1f} ms" for name, ms in medians.items()))
    ours = medians.pop("ours")
    return targets + [Target(f"recall by meaning / {name}", ours / ms, 1) for name, ms in medians.items()]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[2000, 20_000])
    parser.add_argument("--sample", type=int, default=200, help="how many files are really embedded")
    parser.add_argument("--notes", type=int, default=1000, help="at least 20")
    parser.add_argument("--queries", type=int, default=300)
    parser.add_argument("--skip-peer", action="store_true")
    options = parser.parse_args()
    with TemporaryDirectory() as scratch, running_hub(_PROGRAMS, AIW_WATCH="false") as hub:
        source = Path(scratch)
        paths = corpus.generate(source, options.sizes[1])
        targets = asyncio.run(time_recalls(hub, options))
        targets.append(Target("the embedder, MiB", embed_sample(hub, paths[: options.sample], source), 350))
        times = []
        for start, size in zip([options.sample, options.sizes[0]], options.sizes, strict=True):
            with hub.without("embedder"):
                add_files(hub, paths[start:size], source)
                blend_vectors(hub)
            times.append(search_p95(hub, size, options.queries))
    return report([*targets, Target("search p95, large / small", times[1] / times[0], 3)])


if __name__ == "__main__":
    sys.exit(main())
