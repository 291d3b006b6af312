"""A log and a digest read only the newest changes. With `as_of` they replay the ledger, and must say the same."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.memory.support import ago, briefing, remember, revise, save
from tests.support.hub import fresh

WORDS = ["invoice", "배포", "cache", "계약서", "backup", "login", "견적", "schema", "queue"]


@pytest.fixture(scope="module")
def long_story(hub):
    chance, topic, todo = random.Random(7), fresh(), []
    for number, days in enumerate(sorted((chance.uniform(0.1, 100) for _ in range(40)), reverse=True)):
        lines = [f"{' '.join(chance.sample(WORDS, 3))} {number}-{each}" for each in range(3)]
        finished = [todo.pop(chance.randrange(len(todo)))] if number % 3 == 2 else []
        source = {"source": chance.choice(["codex", "chatgpt"])}
        save(hub, topic, days, source, status=lines[:1], decisions=lines[1:2], todo=lines[2:], completed_todo=finished)
        todo.append(lines[2])
    remember(hub, topic, status=["Trying another cache"], branch="side")
    remember(hub, topic, status=["Said by mistake"], next="Send the invoice")
    now = briefing(hub, topic)
    revise(hub, "retract", topic, items=[now["status"][0]["id"]])
    revise(hub, "forget", topic, items=[now["decisions"][1]["id"]])
    revise(hub, "rename", topic, into=(renamed := fresh()))
    return renamed


def without_doubts(result):
    """The model may add one between two calls."""
    lines = [{name: value for name, value in line.items() if name != "later"} for line in result.get("log", ())]
    periods = [period | {"decisions": None} for name in ("days", "months") for period in result.get(name, ())]
    return lines, periods, result["omitted"]


@pytest.mark.parametrize("depth", ["log", "digest"])
@pytest.mark.parametrize("since", [None, ago(days=20)], ids=["all", "since"])
def test_it_says_what_a_replay_says(hub, long_story, depth, since):
    read = briefing(hub, long_story, depth=depth, since=since, budget=32_000)
    replayed = briefing(hub, long_story, depth=depth, since=since, budget=32_000, as_of=ago(days=-1))
    assert without_doubts(read) == without_doubts(replayed)
    assert read.get("log") or read["months"]


def test_a_short_log_counts_all_that_it_leaves_out(hub, long_story):
    whole = briefing(hub, long_story, depth="log", budget=32_000)
    short = briefing(hub, long_story, depth="log", budget=2000)
    for name in ("log", "days"):
        assert len(short[name]) + short["omitted"][name] == len(whole[name]) + whole["omitted"].get(name, 0)
    assert [(line["kind"], line["text"]) for line in short["log"][-2:]] == [
        ("retracted", "Said by mistake"),
        (whole["log"][-1]["kind"], whole["log"][-1]["text"]),
    ]
    assert whole["log"][-1]["kind"] == "rename"
    assert short["days"][0]["counts"] == whole["days"][0]["counts"]


def test_many_long_recalls_at_once_are_all_answered(hub, long_story):
    with ThreadPoolExecutor(12) as threads:
        answers = list(threads.map(lambda _: briefing(hub, long_story, as_of=ago(days=1))["topic"], range(12)))
    assert answers == [long_story] * 12
