"""How the time of a sync grows with the history: `python benchmarks/sync.py`.

One stack takes in 5,000 events from a bare repository and then syncs 10 new notes, several times. The history then
grows to 50,000, over the same two years and the same topics, and the same is done. So each topic and each month is
ten times as full, and the 10 notes go to 10 different topics. Exits with 1 when a target is missed.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil

from ai_workspace.api.publication import FORMAT_FILE, event_path
from ai_workspace.cli.local.throwaway import throwaway_stack
from ai_workspace.cli.runs import finish_run
from ai_workspace.common.client import Client
from workspace_memory.model.bodies import Note, item_id
from workspace_memory.model.event import Event, session_key
from workspace_memory.publication import event_file
from workspace_memory.publication.markdown import MAX_PAGE_BYTES

MAX_RATIO = 5
SPAN = timedelta(days=730)
VOCABULARY = (
    "deploy cache index schema retry budget review draft invoice quota latency restore proposal contract migration "
    "배포 견적 회의 검토 일정 고객 계약 예산 권한 검색 백업 제안서"
)


def sentence(chance: random.Random) -> str:
    return " ".join(chance.choices(VOCABULARY.split(), k=8)) + f" r{chance.randrange(10_000)}"


def history(chance: random.Random, count: int, topics: int) -> list[Event]:
    """Each has a status, half add a decision or a TODO, and most TODOs get closed."""
    now, events, open_todos = datetime.now(UTC), [], dict[str, list[str]]()
    for at in sorted(now - SPAN * chance.random() for _ in range(count)):
        id, topic, kind = chance.randbytes(12).hex(), f"topic-{chance.randrange(topics)}", chance.random()
        lists, waiting = {"status": [sentence(chance)]}, open_todos.setdefault(topic, [])
        done = [waiting.pop()] if waiting and chance.random() < 0.25 else []
        if kind < 0.2:
            lists["decisions"] = [sentence(chance)]
        elif kind < 0.5:
            lists["todo"] = [sentence(chance)]
            waiting.append(item_id(id, "todo", 0))
        body, session = {"lists": lists, "done": done, "explicit": True}, session_key("codex", str(at.date()))
        events.append(Event.create(Note(**body), at, topic, "codex", id=id, session=session))
    return events


def git(remote: Path, *arguments: str, stdin: bytes = b"") -> str:
    return subprocess.run(
        ["git", "-C", remote, *arguments], input=stdin, capture_output=True, check=True
    ).stdout.decode()


def commit(remote: Path, events: list[Event]) -> None:
    files = {event_path(event.id): event_file.write(event) for event in events}
    files[FORMAT_FILE] = json.dumps({"format": 1, "time_zone": "UTC"})
    script = [b"commit refs/heads/main\ncommitter Benchmark <benchmark@example.invalid> 0 +0000\ndata 0\n"]
    script += [b"from refs/heads/main^0\n"] if git(remote, "for-each-ref") else []
    for path, content in files.items():
        script.append(b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), len(content.encode()), content.encode()))
    git(remote, "fast-import", "--quiet", stdin=b"".join(script))


def seconds_of(client: Client, kind: str) -> float:
    run = finish_run(client, kind)
    assert run.started_at and run.finished_at
    return (run.finished_at - run.started_at).total_seconds()


def processor_seconds() -> float:
    """Of the whole stack and of every git that it ran. Unlike the clock, this hardly depends on the machine's load."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def sync_ten(client: Client, chance: random.Random, topics: int) -> tuple[float, float]:
    """Seconds on the clock, and of the processor."""
    for number in range(10):
        note = {"topic": f"topic-{number % topics}", "status": [sentence(chance)], "todo": [sentence(chance)]}
        client.post("/notes", note)
    before = processor_seconds()
    seconds = seconds_of(client, "sync"), processor_seconds() - before
    assert client.get("/sync")["state"] == "verified"
    return seconds


def page_sizes(remote: Path) -> list[int]:
    return [int(line.split()[3]) for line in git(remote, "ls-tree", "-rl", "main").splitlines() if line.endswith(".md")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=50_000, help="The large history. The small one is a tenth.")
    parser.add_argument("--topics", type=int, default=10)
    parser.add_argument("--rounds", type=int, default=9)
    options, chance, medians = parser.parse_args(), random.Random(1), []
    programs = ("postgres", "redis", "memory", "worker", "gateway")
    with (
        TemporaryDirectory() as scratch,
        throwaway_stack({}, {"AIW_TICK_SECONDS": "86400", "TZ": "UTC"}, programs) as stack,
        stack.client() as client,
    ):
        remote, held = Path(scratch), 0
        git(remote, "init", "-q", "--bare", "--initial-branch=main")
        client.request("PUT", "/sync", body={"remote": str(remote), "confirm_private": True})
        for size in (options.events // 10, options.events):
            commit(remote, history(chance, size - held, options.topics))
            before = processor_seconds()
            restore, restore_work = seconds_of(client, "restore"), processor_seconds() - before
            whole = seconds_of(client, "sync")
            rounds = [sync_ten(client, chance, options.topics) for _ in range(options.rounds)]
            clock, work = map(statistics.median, zip(*rounds, strict=True))
            medians.append((clock, work))
            sizes = page_sizes(remote)
            print(
                f"{size:,} events, at a load of {os.getloadavg()[0]:.1f}:\n"
                f"  10 new ones synced in {clock:.2f} s ({work:.2f} s of processor time)\n"
                f"  {size - held:,} restored in {restore:.0f} s ({restore_work:.0f} s of processor time)\n"
                f"  {len(sizes):,} pages written in {whole:.0f} s, the largest of {max(sizes):,} bytes",
                flush=True,
            )
            held = size
    ratios = [large / small for small, large in zip(*medians, strict=True)]
    print(f"Ratio: {ratios[0]:.2f} on the clock, {ratios[1]:.2f} in processor time (at most {MAX_RATIO})")
    sys.exit(max(ratios) > MAX_RATIO or max(sizes) > MAX_PAGE_BYTES)


if __name__ == "__main__":
    main()
