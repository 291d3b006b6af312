"""The compose stack's start-up time, image sizes, its costs when idle, memory over a soak, and recall during a reindex.

sudo .venv/bin/python -m benchmarks.footprint [--soak-minutes 20] [--files 2000] [--idle-minutes 11]
                                             [--idle-only] [--against COMMIT]

It needs root to read the containers' PSS. Run no other copy of the images meanwhile: shared pages would count half.
"""

import argparse
import random
import statistics
import sys
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from benchmarks import indexing_corpus as corpus
from benchmarks.memory.histories import History, histories
from benchmarks.targets import Target, p95, report
from tests.compose.images import base_images
from tests.compose.stack import ComposeStack
from tests.support.commands import CHECKOUT, copy_checkout, run
from tests.support.hub import Hub

_SETTLE_SECONDS = 45
# Until autovacuum has been round after the start.
_QUIET_AFTER_SECONDS = 150
_SOAK_CALLS_A_SECOND = 10


def pss(stack: ComposeStack) -> dict[str, float]:
    """MiB by service."""
    sizes = {}
    for service, container in sorted(stack.containers().items()):
        if container["State"]["Running"]:
            sizes[service] = 0.0
            first = psutil.Process(container["State"]["Pid"])
            for process in (first, *first.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    sizes[service] += process.memory_full_info().pss / 2**20
    return sizes


def show(title: str, sizes: dict[str, float]) -> float:
    print(f"{title}: {sum(sizes.values()):.0f} MiB ({', '.join(f'{name} {size:.0f}' for name, size in sizes.items())})")
    return sum(sizes.values())


def processor_ms(pid: int) -> int:
    """Of a container's control group, which also counts its health checks."""
    groups = dict(line.split(":", 2)[1:] for line in Path(f"/proc/{pid}/cgroup").read_text().splitlines())
    for controllers, group in groups.items():
        if "cpuacct" in controllers:
            return int(Path(f"/sys/fs/cgroup/{controllers}{group}/cpuacct.usage").read_text()) // 10**6
    return int(Path(f"/sys/fs/cgroup{groups['']}/cpu.stat").read_text().split()[1]) // 1000


def spent(stack: ComposeStack) -> dict[str, Counter[str]]:
    """What each service has cost so far."""
    costs = {}
    for service, container in sorted(stack.containers().items()):
        if pid := container["State"]["Pid"]:
            costs[service] = cost = Counter({"processor ms": processor_ms(pid)})
            cost["bytes logged"] = Path(container["LogPath"]).stat().st_size
            for process in (first := psutil.Process(pid), *first.children(recursive=True)):
                with suppress(psutil.NoSuchProcess):
                    cost["bytes written"] += process.io_counters().write_bytes
                    cost["wake-ups"] += sum(
                        psutil.Process(each.id).num_ctx_switches().voluntary for each in process.threads()
                    )
    return costs


def show_costs(title: str, stack: ComposeStack, before: dict[str, Counter[str]], minutes: float) -> Counter[str]:
    costs = {service: cost - before[service] for service, cost in spent(stack).items()}
    total = sum(costs.values(), Counter[str]())
    for name in ("processor ms", "wake-ups", "bytes written", "bytes logged"):
        each = ", ".join(f"{service} {cost[name] / minutes:.0f}" for service, cost in costs.items() if cost[name])
        print(f"{title}, {name} a minute: {total[name] / minutes:.0f} ({each})")
    return total


def idleness(stacks: Mapping[str, ComposeStack], minutes: float) -> list[Target]:
    """The first stack against any other, over the same minutes. More than ten hold a tick with nothing to do."""
    time.sleep(_QUIET_AFTER_SECONDS)
    for stack in stacks.values():
        # Postgres would write out what the start left within five minutes, and note that it has 15 seconds later.
        stack.inside("postgres", "psql", "-c", "CHECKPOINT")
    time.sleep(_SETTLE_SECONDS)
    before = {title: spent(stack) for title, stack in stacks.items()}
    time.sleep(60 * minutes)
    ours, *others = (show_costs(title, stack, before[title], minutes) for title, stack in stacks.items())
    return [
        Target("idle, bytes written or logged", ours["bytes written"] + ours["bytes logged"], 0),
        *(
            Target("idle processor time / the earlier", ours["processor ms"] / each["processor ms"], 0.2)
            for each in others
        ),
    ]


@contextmanager
def built(commit: str | None = None) -> Iterator[ComposeStack]:
    """A stack of this checkout, or of one of its commits."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        if commit:
            run("git", "archive", "--output", folder / "source.tar", commit, cwd=CHECKOUT)
            run("tar", "-xf", "source.tar", cwd=folder)
        else:
            copy_checkout(folder)
        stack = ComposeStack(folder, base_images())
        try:
            stack.build()
            yield stack
        finally:
            stack.remove()


def start(stack: ComposeStack) -> Hub:
    for title in ("first start", "later start"):
        stack.compose("down")
        started = time.monotonic()
        owner = stack.up()
        print(f"{title}: every service is ok after {time.monotonic() - started:.0f} s")
    for service, container in sorted(stack.containers().items()):
        size = int(run("docker", "image", "inspect", "--format={{.Size}}", container["Image"]))
        print(f"image of {service}: {size / 1e6:.0f} MB")
    return owner


def ordinary_work(stack: ComposeStack, owner: Hub, projects: list[History]) -> Iterator[object]:
    """One call at each step: mostly recalls and notes, with searches, pages, edited files and runs among them."""
    agent, chance = owner.agent(), random.Random(1)
    for step in count():
        project = chance.choice(projects)
        yield agent.tool("workspace_remember", **project.next_note())
        yield agent.tool("workspace_recall", query=project.resuming())
        yield agent.tool("workspace_recall", query=project.question(chance.choice(project.facts)))
        hit = agent.tool("search_local", query="ExampleCo 견적서")["results"][0]
        yield agent.tool("read_local_artifact", artifact_id=hit["id"])
        if step % 10 == 0:
            (stack.documents / f"note {step % 70}.md").write_text(corpus.Writer(step).page())
            yield owner.http.get(chance.choice(("/", "/topics", "/documents", "/operations", "/flower/")))
        if step % 100 == 0:
            yield owner.api("POST", "/runs", {"kind": chance.choice(("tick", "tick", "backup"))})


def soak(stack: ComposeStack, owner: Hub, projects: list[History], minutes: int) -> list[Target]:
    """The last quarter is held against the second, since caches fill in the first. Postgres's grows with the data."""
    work, samples = ordinary_work(stack, owner, projects), []
    for minute in range(1, minutes + 1):
        for _ in range(4):
            end = time.monotonic() + 15
            while (now := time.monotonic()) < end:
                next(work)
                time.sleep(max(0, now + 1 / _SOAK_CALLS_A_SECOND - time.monotonic()))
            samples.append(pss(stack))
        show(f"minute {minute}", samples[-1])

    def growth(services: set[str]) -> float:
        totals = [sum(sample[name] for name in services) for sample in samples]
        return statistics.median(totals[3 * minutes :]) / statistics.median(totals[minutes : 2 * minutes])

    print("growth:", ", ".join(f"{name} {growth({name}):.2f}" for name in samples[0]))
    return [Target("PSS, last quarter of the soak / second", round(growth(set(samples[0])), 2), 1)]


def recall_during_reindex(stack: ComposeStack, owner: Hub, projects: list[History], files: int) -> Target:
    agent, chance = owner.agent(), random.Random(2)
    for project in projects * 50:
        agent.tool("workspace_remember", **project.next_note())

    def time_recalls() -> Iterator[float]:
        for _ in range(50):
            project = chance.choice(projects)
            query = chance.choice((project.resuming(), project.question(chance.choice(project.facts))))
            time.sleep(0.03)
            started = time.perf_counter()
            agent.tool("workspace_recall", query=query)
            yield time.perf_counter() - started

    corpus.generate(stack.folder / "staged", files)
    idle, busy = [each for _ in range(8) for each in time_recalls()], []
    (stack.folder / "staged").rename(stack.documents / "generated")
    indexing = owner.api("POST", "/runs", {"kind": "index"})["id"]
    while not owner.api("GET", f"/runs/{indexing}")["finished_at"]:
        busy += time_recalls()
    print(
        f"recall p95: {p95(idle) * 1000:.1f} ms idle, {p95(busy) * 1000:.1f} ms over {len(busy)} calls while indexing"
    )
    return Target(f"recall p95 while {files} files are indexed / idle", p95(busy) / p95(idle), 3)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--soak-minutes", type=int, default=20, help="0 leaves the soak out")
    parser.add_argument("--files", type=int, default=2000, help="0 leaves the reindex out")
    parser.add_argument("--idle-minutes", type=float, default=11, help="0 leaves idle costs out")
    parser.add_argument("--idle-only", action="store_true", help="only memory and idle costs")
    parser.add_argument("--against", metavar="COMMIT", help="a release to run beside this one while it is idle")
    options, projects = parser.parse_args(), histories(20, seed=1)
    with built() as stack:
        owner = stack.up() if options.idle_only else start(stack)
        owner.finish("tick")
        owner.finish("embed", 600)
        time.sleep(_SETTLE_SECONDS)
        targets = [Target("idle PSS, MiB", show("idle", pss(stack)), 850)]
        if options.idle_minutes and options.against:
            with built(options.against) as earlier:
                earlier.up().finish("tick")
                targets += idleness({"idle": stack, options.against: earlier}, options.idle_minutes)
        elif options.idle_minutes:
            targets += idleness({"idle": stack}, options.idle_minutes)
        if options.soak_minutes and not options.idle_only:
            targets += soak(stack, owner, projects, options.soak_minutes)
        if options.files and not options.idle_only:
            targets.append(recall_during_reindex(stack, owner, projects, options.files))
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
