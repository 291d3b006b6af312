"""Writes to different topics go on side by side, and those to one topic stay exact across replicas."""

import os
import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import UTC, datetime
from threading import Barrier

import pytest

from ai_workspace.api.errors import Conflict, NotFound
from ai_workspace.api.handoffs import HandoffRequest
from ai_workspace.api.memory import Actor
from ai_workspace.api.notes import Remember, Revise
from ai_workspace.api.transfer import Import
from tests.memory.support import briefing, event_of, memory_of_stack, remember, revise, texts
from tests.memory.test_ledger import replay, stored
from tests.support.hub import fresh
from workspace_memory.handoffs import service as handoffs
from workspace_memory.notes import service as notes
from workspace_memory.publication import event_file
from workspace_memory.revisions import service as revisions
from workspace_memory.store import events, ledger
from workspace_memory.store.locks import Scope
from workspace_memory.transfer import importing

WRITERS, STEPS = 6, 30
LINES = ["Ship it on Friday", "ship it on friday.", "견적서를 보낸다", "We said: ship it on Friday, or never"]


@pytest.fixture(scope="module")
def replicas(hub):
    with memory_of_stack(hub.stack) as first, memory_of_stack(hub.stack) as second:
        yield first, second


def note(memory, by, **request):
    return notes.remember(memory, Actor(name=by), Remember(**request), None)


def handoff(memory, by, **request):
    actor, request = Actor(name=by), HandoffRequest(**request)
    with memory.writing(handoffs.scope_of(actor, request), brief=True) as context:
        return handoffs.act(context, actor, request)


def take_in(memory, *arriving):
    records = [{"event": event_file.fields_of(event)} for event in arriving]
    assert not importing.take(memory, Import(records=records)).skipped


def at_once(replicas, act):
    """What `act(memory, number)` gives each writer."""
    with ThreadPoolExecutor(WRITERS) as threads:
        return list(threads.map(act, replicas * WRITERS, range(WRITERS)))


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ", 1))))
def test_the_tables_equal_a_fold_after_writers_on_two_replicas_race(replicas, seed):
    keys, run, together = [fresh() for _ in range(8)], fresh(), Barrier(WRITERS, timeout=60)
    sent = [
        handoff(replicas[0], "sender", action="send", topic=key, summary="Review it").handoff_id for key in keys[:4]
    ]
    now, new_names = datetime.now(UTC), [fresh() for _ in range(4)]
    written = [event_of("note", now, key, "far", {"lists": {"todo": [fresh()]}}) for key in keys[:4]]
    closes = [event_of("note", now, keys[4], "far", {"done": event.item_ids()}) for event in written]

    def act(memory, number):
        chance, answers, claimed = random.Random(f"{seed} {number}"), [], []
        for step in range(STEPS):
            topic, other = chance.sample(keys, 2)
            if step % 8 == 0:
                turn = step // 8
                together.wait()
                # One request under several topics: one of them is saved, and only once.
                with suppress(Conflict):
                    reply = note(memory, "repeater", topic=keys[number % 2], next="Go", request_id=f"{run} {turn}")
                    answers.append((turn, reply.id, reply.changed))
                with suppress(Conflict):
                    claimed.append(handoff(memory, f"agent{number}", action="claim", handoff_id=sent[turn]).handoff_id)
                take_in(memory, (written, closes)[number % 2][turn])
            action = chance.choices(["note", "forget", "rename", "merge", "unmerge"], [12, 3, 2, 1, 2])[0]
            line = chance.choice(LINES)
            if action == "note":
                lists = {chance.choice(["todo", "decisions", "status"]): [line], "done": chance.sample(LINES, 1)}
                note(memory, f"agent{number}", topic=topic, replaces=chance.sample(LINES, step % 2), **lists)
                continue
            into = {"rename": chance.choice(new_names), "merge": other}
            more = {"items": [line]} if action == "forget" else {"into": into[action]} if action in into else {}
            with suppress(Conflict, NotFound):
                revisions.revise(memory, Actor(name="owner"), Revise(action=action, topic=topic, **more))
        return answers, claimed

    results = at_once(replicas, act)
    answers = [answer for each, _ in results for answer in each]
    assert len({(turn, id) for turn, id, _ in answers}) == sum(changed for _, _, changed in answers) == 4
    assert Counter(id for _, each in results for id in each) == Counter(sent)
    with replicas[0].reading() as context:
        held = events.under_keys(context.connection, keys + new_names)
        assert {"forget", "rename", "merge"} <= {event.type for event in held}
        assert stored(context.connection, keys + new_names) == replay(held)


def test_no_write_waits_on_another_topic(hub, replicas):
    held, other, third = fresh(), fresh(), fresh()
    for topic in (held, third):
        remember(hub, topic, todo=["Before"])
    with ThreadPoolExecutor(12) as threads:
        with replicas[0].writing(Scope([held])):
            # More than the server has connections.
            waiting = [threads.submit(remember, hub, held, todo=[f"Task {n}"], replaces=["?"]) for n in range(10)]
            merging = threads.submit(revise, hub, "merge", third, into=held)
            remember(hub, other, todo=["Beside it"], replaces=["?"])
            remember(hub, third, todo=["Beside it"])
            assert revise(hub, "forget", other, items=["Beside it"])["changed"]
            take_in(replicas[1], event_of("note", datetime.now(UTC), other, "far", {"lists": {"todo": ["From afar"]}}))
            assert texts(briefing(hub, held), "todo") == ["Before"]
        assert all(each.result()["changed"] for each in (*waiting, merging))


def test_a_cursor_stops_before_a_change_that_is_still_under_way(hub, replicas):
    slow = event_of("note", datetime.now(UTC), fresh(), "codex", {"lists": {"todo": ["Slow"]}})
    with replicas[1].pool.connection() as reader:
        with replicas[0].writing(Scope([slow.topic])) as context:
            ledger.append(context.connection, slow)
            quick = remember(hub, fresh(), todo=["Quick"])["id"]
            cursor = events.settled_change(reader)
        assert {slow.id, quick} <= {event.id for event in events.select(reader, "change > %s", cursor)}
        assert events.settled_change(reader) > cursor
