"""What a long history costs its readers, and everybody else. Run: python -m benchmarks.memory.long_recalls"""

import argparse
import random
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from itertools import cycle
from statistics import median
from threading import Event

from benchmarks.memory.histories import History, histories
from benchmarks.memory.large_ledger import load_notes, vacuum
from benchmarks.targets import Target, p95, report
from tests.support.hub import Hub
from tests.support.stacks import MEMORY_ONLY, running_hub

_AT_ONCE = 8
_NOTES_A_DAY = 30


def timed(hub: Hub, tool: str, **arguments: object) -> float:
    started = time.perf_counter()
    hub.tool(tool, **arguments)
    return (time.perf_counter() - started) * 1000


def light_calls(hub: Hub, projects: list[History], count: int) -> list[float]:
    times = []
    for project in random.Random(1).choices(projects, k=count):
        times.append(timed(hub, "workspace_recall", query=project.resuming()))
        times.append(timed(hub, "workspace_remember", **project.next_note()))
    return times


def keep_asking(hub: Hub, topic: str, number: int, stop: Event) -> list[bool]:
    """Whether each call was answered."""
    forms = [{"depth": "log"}, {"depth": "digest"}, {"as_of": (datetime.now(UTC) - timedelta(days=1)).isoformat()}]
    answered = []
    for form in cycle(forms[number % 3 :] + forms[: number % 3]):
        answered.append(hub.attempt("workspace_recall", query=topic, **form)["ok"])
        if stop.is_set():
            break
    return answered


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, default=1000, help="of the smaller topic")
    notes = parser.parse_args().notes
    small, large, *others = histories(12, seed=3)[::2]
    with running_hub(MEMORY_ONLY) as hub:
        now = datetime.now(UTC)
        for project, count in [(small, notes), (large, 10 * notes), *((other, 50) for other in others)]:
            load_notes(hub, project, [now - timedelta(days=(1 + n) / _NOTES_A_DAY) for n in range(count)])
        vacuum(hub)
        logs = [
            [timed(hub, "workspace_recall", query=each.name, depth="log") for each in (small, large)] for _ in range(40)
        ]
        short, long = map(median, zip(*logs, strict=True))
        alone, stop = p95(light_calls(hub.agent(), others, 150)), Event()
        with ThreadPoolExecutor(_AT_ONCE) as threads:
            readers = [threads.submit(keep_asking, hub.agent(), large.name, number, stop) for number in range(_AT_ONCE)]
            try:
                beside = p95(light_calls(hub.agent(), others, 150))
            finally:
                stop.set()
    answered = [each for reader in readers for each in reader.result()]
    print(f"log, median: {short:.1f} ms at {notes:,} notes, {long:.1f} ms at {10 * notes:,}")
    print(f"light calls, p95: {alone:.1f} ms alone, {beside:.1f} ms beside {len(answered)} long recalls")
    return report(
        [
            Target("log, ten times the notes", long / short, 2),
            Target("light calls' p95, beside long recalls / alone", beside / alone, 3),
            Target("long recalls that were refused", answered.count(False), 0),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
