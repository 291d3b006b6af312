"""A log, a digest and `as_of` read only part of a long history, and must tell the truth about all of it."""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.memory.support import ago, briefing, remember, revise, save
from tests.support.hub import fresh

WORDS = ["invoice", "배포", "cache", "계약서", "backup", "login", "견적", "schema", "queue"]
SEOUL = ZoneInfo("Asia/Seoul")


@pytest.fixture(scope="module")
def long_story(hub):
    """The topic, and the day in Seoul of each of its notes."""
    chance, topic, now = random.Random(7), fresh(), datetime.now(UTC)
    times = sorted(now - timedelta(days=chance.uniform(2, 100)) for _ in range(30))
    for number, at in enumerate(times):
        lines = [f"{' '.join(chance.sample(WORDS, 3))} {number}-{each}" for each in range(3)]
        save(hub, topic, 0, {"stamp": at.isoformat()}, status=lines[:1], decisions=lines[1:2], todo=lines[2:])
    return topic, [at.astimezone(SEOUL).date().isoformat() for at in times]


@pytest.mark.parametrize(("depth", "name", "length"), [("log", "days", 10), ("digest", "months", 7)])
def test_each_period_counts_its_notes_in_the_servers_zone(hub, long_story, depth, name, length):
    topic, days = long_story
    periods = briefing(hub, topic, depth=depth, budget=32_000)[name]
    notes = Counter(day[:length] for day in reversed(days))
    assert [(each["period"], each["counts"]) for each in periods] == [
        (period, dict.fromkeys(["decision", "status", "todo"], count)) for period, count in notes.items()
    ]
    assert periods[0]["status"].endswith(" 29-0") and periods[0]["decisions"][0].endswith(" 29-1")


def test_a_short_log_has_the_newest_changes_and_counts_the_rest(hub, long_story):
    topic, days = long_story
    shown = briefing(hub, topic, depth="log", budget=2000)
    assert [line["text"][-4:] for line in shown["log"][-3:]] == ["29-0", "29-1", "29-2"]
    assert len(shown["log"]) + shown["omitted"]["log"] == 90
    assert len(shown["days"]) + shown["omitted"]["days"] == len(set(days))


def test_many_long_recalls_at_once_are_all_answered(hub, long_story):
    topic, _ = long_story
    with ThreadPoolExecutor(12) as threads:
        answers = list(threads.map(lambda _: briefing(hub, topic, as_of=ago(days=1))["topic"], range(12)))
    assert answers == [topic] * 12


def essence(result):
    """Without what the model may add between two calls, and what therefore may or may not fit."""
    counts = {name: len(entries) + result["omitted"].get(name, 0) for name in LISTS if (entries := result.get(name))}
    newest = {name: result[name][0]["text"] for name in counts}
    return result["stage"], result["updated"], result.get("repo"), counts, newest


LISTS = ("rules", "context", "status", "decisions", "todo")


def test_as_of_says_what_was_said_then_whatever_came_after(hub):
    topic, said = fresh(), {}

    def look():
        at = datetime.now(UTC).isoformat()
        said[at] = essence(briefing(hub, topic, budget=1500))
        return briefing(hub, topic, budget=32_000)

    remember(hub, topic, context=["A shop for teas"], status=["Planning"])
    look()
    for start in (0, 15):
        remember(hub, topic, decisions=[f"Shelf {n} is oak" for n in range(start, start + 15)], todo=[f"Buy {start}"])
    remember(hub, topic, decisions=["Shelf 3 is oak"], status=["Building"])
    now = look()
    remember(hub, topic, done=["Buy 0"], replaces=["Shelf 29 is oak"])
    look()
    finished = next(item["id"] for item in now["todo"] if item["text"] == "Buy 0")
    revise(hub, "retract", topic, items=[finished, now["status"][0]["id"]])
    revise(hub, "pin", topic, items=[now["decisions"][0]["id"]])
    look()
    save(hub, topic, repo=topic, status=["Open"])
    revise(hub, "stage", topic, stage="archive")
    look()
    assert {at: essence(briefing(hub, topic, budget=1500, as_of=at)) for at in said} == said
    assert len({str(each) for each in said.values()}) == 5


def test_a_log_as_of_then_shows_what_still_held(hub):
    topic = fresh()
    save(hub, topic, 3, decisions=["Host it on Render"])
    remember(hub, topic, replaces=["Host it on Render"])
    then = briefing(hub, topic, depth="log", as_of=ago(days=1))
    assert [(line["text"], line.get("state")) for line in then["log"]] == [("Host it on Render", None)]
    assert then["days"][0]["decisions"] == ["Host it on Render"]
