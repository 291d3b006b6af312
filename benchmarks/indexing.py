"""Indexing, rescans and search on a real local stack, as ratios within one run. Linux only.

python -m benchmarks.indexing [--sizes 2000 20000] [--baseline-files N] [--folder DIR]
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from ai_workspace.common.client import Client
from benchmarks import indexing_corpus as corpus
from benchmarks.indexing_baseline import time_plain_loop
from benchmarks.targets import Target, p95, report
from tests.search.opens import files_opened
from tests.support.hub import Hub
from tests.support.stacks import running_hub

PROGRAMS = ["postgres", "redis", "meilisearch", "search", "indexer", "gateway"]
_QUERIES = 300
_RESCANS = 9


@dataclass
class Result:
    files: int
    seconds: float
    cpu: dict[str, float]
    rescan: float = 0
    find: float = 0
    opened: int = 0

    @property
    def cpu_per_file(self) -> float:
        return sum(self.cpu.values()) / self.files


class Subject:
    """One stack, whose root starts empty."""

    def __init__(self, hub: Hub) -> None:
        self.hub, self.root = hub, hub.stack.layout.documents
        secret = (hub.stack.home.secrets / "search" / "internal_secret").read_text()
        self._search = Client(hub.stack.layout.url("search"), secret, unreachable="Search is not answering.")
        self._processes = {
            name: psutil.Process(hub.stack.supervisor.call("getProcessInfo", name)["pid"]) for name in PROGRAMS
        }
        self.peak_bytes = 0
        self.scan()

    def scan(self, pause: float = 0.005) -> float:
        """The seconds until every file is searchable."""
        started, scan = time.perf_counter(), self._search.post("/scans")
        while scan["state"] != "done":
            assert scan["state"] != "failed", scan
            time.sleep(pause)
            scan = self._search.get(f"/scans/{scan['id']}")
        return time.perf_counter() - started

    def index(self, paths: list[Path], source: Path) -> Result:
        for path in paths:
            link = self.root / path.relative_to(source)
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(path)
        before = self.cpu()
        with self._watching_memory():
            seconds = self.scan(pause=0.5)
        assert not self.hub.api("GET", "/index")["skipped"], self.hub.api("GET", "/index/skipped")["results"][:3]
        return Result(len(paths), seconds, {name: cpu - before[name] for name, cpu in self.cpu().items()})

    def time_rescans(self, result: Result) -> None:
        pairs = []
        with files_opened(self.root) as opened:
            for _ in range(_RESCANS):
                started = time.perf_counter()
                subprocess.run(["find", self.root, "-printf", "%s %T@"], stdout=subprocess.DEVNULL, check=True)
                pairs.append((time.perf_counter() - started, self.scan()))
        result.find, result.rescan = (statistics.median(column) for column in zip(*pairs, strict=True))
        result.opened = len(opened)

    def time_search(self, query: str) -> float:
        started = time.perf_counter()
        self.hub.tool("search_local", query=query)
        return time.perf_counter() - started

    def _family(self, name: str) -> list[psutil.Process]:
        return [self._processes[name], *self._processes[name].children(recursive=True)]

    def cpu(self) -> dict[str, float]:
        totals = dict.fromkeys(PROGRAMS, 0.0)
        for name in PROGRAMS:
            for process in self._family(name):
                with suppress(psutil.Error):
                    totals[name] += sum(process.cpu_times()[:4])
        return totals

    @contextmanager
    def _watching_memory(self) -> Iterator[None]:
        def sample() -> None:
            while not stop.wait(0.2):
                with suppress(psutil.Error):
                    total = sum(process.memory_info().rss for process in self._family("indexer"))
                    self.peak_bytes = max(self.peak_bytes, total)

        stop = threading.Event()
        threading.Thread(target=sample, daemon=True).start()
        try:
            yield
        finally:
            stop.set()


def measure(subject: Subject, paths: list[Path], source: Path) -> Result:
    result = subject.index(paths, source)
    subject.time_rescans(result)
    cpu = ", ".join(f"{name} {seconds:.0f}" for name, seconds in result.cpu.items() if seconds >= 1)
    print(f"{result.files} files: indexed in {result.seconds:.1f} s (CPU s: {cpu})")
    print(f"  unchanged rescan {result.rescan * 1000:.0f} ms, find {result.find * 1000:.0f} ms", flush=True)
    return result


def search_p95(subjects: list[Subject]) -> list[float]:
    """Each query goes to each stack in turn, so that other load on the machine falls on both alike."""
    rows = [[subject.time_search(query) for subject in subjects] for query in corpus.queries(_QUERIES)]
    for column in zip(*rows, strict=True):
        print(f"search: median {statistics.median(column) * 1000:.0f} ms, p95 {p95(column) * 1000:.0f} ms")
    return [p95(column) for column in zip(*rows, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=[2000, 20_000])
    parser.add_argument("--baseline-files", type=int, help="time the plain loop on this many files, and scale it")
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "aiw-indexing-benchmark"))
    options = parser.parse_args()
    source = options.folder / "files"
    paths, giants = corpus.generate(source, options.sizes[1]), corpus.generate_giants(source / "giants")
    timed = paths[: options.baseline_files]
    wall, cpu = time_plain_loop([path for path in timed if path.suffix != ".pdf"], options.folder / "baseline")
    print(f"plain loop over those of {len(timed)} files that are not PDFs: {wall:.1f} s (CPU {cpu:.1f} s)", flush=True)
    # Without the watcher, nothing starts before the clock does.
    with running_hub(PROGRAMS, AIW_WATCH="false") as first, running_hub(PROGRAMS, AIW_WATCH="false") as second:
        subjects = [Subject(first), Subject(second)]
        small, large = (measure(each, paths[:size], source) for each, size in zip(subjects, options.sizes, strict=True))
        small_p95, large_p95 = search_p95(subjects)
        print(f"an 800-page DOCX and a 200,000-row sheet: {subjects[1].index(giants, source).seconds:.1f} s")
    checks = [
        *(
            (f"indexing {r.files} / plain loop", r.seconds / (wall * r.files / len(timed)), 0.25)
            for r in (small, large)
        ),
        ("time per file, large / small", (large.seconds / large.files) / (small.seconds / small.files), 1),
        ("CPU per file, large / small", large.cpu_per_file / small.cpu_per_file, 1),
        *((f"rescan of {r.files} / find", r.rescan / r.find, 10) for r in (small, large)),
        ("files opened by the rescans", small.opened + large.opened, 0),
        ("search p95, large / small", large_p95 / small_p95, 3),
        ("indexer and its children at most, MiB", max(subject.peak_bytes for subject in subjects) / 2**20, 1024),
    ]
    return report([Target(*check) for check in checks])


if __name__ == "__main__":
    sys.exit(main())
