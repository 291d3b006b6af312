"""What search by meaning costs, on a real local stack. Linux only.

python -m benchmarks.meaning [--sizes 2000 20000] [--sample 30] [--queries 300]

Only the sample goes through the model. The other files get blends of the sample's vectors. Each size has a stack of its
own, and the two take turns. benchmarks.memory.speed times recalls by meaning.
"""

import argparse
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from ai_workspace.common.meaning.store import Change
from ai_workspace.common.server.database import connect
from benchmarks import indexing_corpus as corpus
from benchmarks.targets import Target, p95, report
from tests.search.library import Library
from tests.support.hub import Hub
from tests.support.stacks import running_hub
from workspace_search.meaning.store import PASSAGES

_PROGRAMS = ["postgres", "redis", "meilisearch", "memory", "search", "indexer", "embedder", "worker", "gateway"]
_HOURS = 4 * 3600
_QUERIES_A_TURN = 10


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


def blend_vectors(hub: Hub, sample: np.ndarray) -> None:
    chance = np.random.default_rng(1)
    with connect(Library(hub).settings.conninfo) as connection:
        rows = connection.execute("SELECT id, digest, NULL AS text FROM passage_changes WHERE rank IS NOT NULL")
        changes = [Change(**row) for row in rows]
        for some in (changes[start : start + 500] for start in range(0, len(changes), 500)):
            blends = sample[chance.integers(len(sample), size=(2, len(some)))].sum(axis=0)
            blends += chance.normal(0, 0.02, blends.shape)
            blends /= np.linalg.norm(blends, axis=1, keepdims=True)
            PASSAGES.finish(connection, some, dict(zip((each.digest for each in some), blends.tolist(), strict=True)))
        connection.execute("VACUUM ANALYZE files, passages, passage_vectors, passage_changes")


def search_times(hubs: list[Hub], count: int) -> list[list[float]]:
    queries, times = corpus.queries(count), [[] for _ in hubs]
    for start in range(0, count, _QUERIES_A_TURN):
        for hub, own in zip(hubs, times, strict=True):
            for query in queries[start : start + _QUERIES_A_TURN]:
                started = time.perf_counter()
                hub.tool("search_local", query=query)
                own.append((time.perf_counter() - started) * 1000)
    return times


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[2000, 20_000])
    parser.add_argument("--sample", type=int, default=30, help="how many files are really embedded")
    parser.add_argument("--queries", type=int, default=300)
    options = parser.parse_args()
    with ExitStack() as stack:
        source = Path(stack.enter_context(TemporaryDirectory()))
        paths = corpus.generate(source, options.sizes[1])
        hubs = [stack.enter_context(running_hub(_PROGRAMS, AIW_WATCH="false")) for _ in options.sizes]
        resident = embed_sample(hubs[0], paths[: options.sample], source)
        sample = np.array([row["vector"] for row in Library(hubs[0]).sql("SELECT vector::real[] FROM passage_vectors")])
        for hub, files in zip(hubs, [paths[options.sample : options.sizes[0]], paths], strict=True):
            with hub.without("embedder"):
                add_files(hub, files, source)
                blend_vectors(hub, sample)
        small, large = search_times(hubs, options.queries)
    for size, times in zip(options.sizes, (small, large), strict=True):
        print(f"search in {size} files: median {median(times):.0f} ms, p95 {p95(times):.0f} ms")
    growth = p95(large) / p95(small)
    return report([Target("the embedder, MiB", resident, 350), Target("search p95, large / small", growth, 3)])


if __name__ == "__main__":
    sys.exit(main())
