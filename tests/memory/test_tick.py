import pytest
from psycopg import Cursor
from psycopg.rows import dict_row
from psycopg_pool import ConnectionPool

from tests.memory.support import briefing, memory_of_stack, remember, revise, save
from tests.support.hub import fresh
from workspace_memory.context import Memory
from workspace_memory.model.event import Event
from workspace_memory.tick.service import tick

LINKS = [f"https://example.net/{n}" for n in range(3)]


@pytest.fixture(scope="module")
def memory(hub):
    with memory_of_stack(hub.stack) as opened:
        yield opened


def refined_after_tick(memory, *receipts):
    tick(memory)
    ids = [receipt.get("id") or receipt["handoff_id"] for receipt in receipts]
    with memory.reading() as context:
        rows = context.connection.execute("SELECT id, refined FROM events WHERE id = ANY(%s)", [ids])
        refined = {row["id"]: row["refined"] for row in rows}
    return [refined[id] for id in ids]


def test_which_checkpoints_are_promoted(hub, memory):
    cases = [
        (False, {"status": ["s"], "context": ["c"]}),
        (True, {"status": ["s"], "envelope": {"explicit_memory": True}}),
        (True, {"decisions": ["d"], "days_ago": 30}),
        (False, {"todo": ["t"]}),
        (True, {"todo": ["t"], "repo": "r"}),
        (True, {"todo": ["t"], "links": LINKS[:1]}),
        (True, {"todo": ["t"], "business": True}),
        (False, {"status": ["s"], "repo": "r"}),
        (False, {"status": ["s"], "business": True}),
        (True, {"status": ["s"], "repo": "r", "business": True}),
    ]
    receipts = [save(hub, fresh(), **arguments) for _, arguments in cases]
    assert refined_after_tick(memory, *receipts) == [expected for expected, _ in cases]


def test_a_later_session_promotes_earlier_checkpoints_and_what_touches_them(hub, memory):
    topic, session = fresh(), {"session": fresh()}
    earlier = [
        save(hub, topic, 10, envelope=session, todo=["One", "Two"]),
        save(hub, topic, 9, envelope=session, completed_todo=["One"]),
        revise(hub, "retract", topic, items=["Two"]),
        revise(hub, "rename", topic, into=fresh()),
        hub.tool("workspace_handoff", action="send", topic=topic, summary="Look"),
    ]
    assert refined_after_tick(memory, *earlier) == [False] * 5
    later = save(hub, topic, context=["Second session"])
    assert refined_after_tick(memory, *earlier, later) == [True] * 5 + [False]


def test_a_tick_does_not_read_old_unpromoted_events_again(hub, memory):
    idle, active = fresh(), fresh()
    old = [save(hub, idle, todo=["Alone"]), save(hub, active, status=["Never promoted"])]
    tick(memory)
    read = []

    class Watched(Cursor):
        def fetchall(self):
            read.extend(rows := super().fetchall())
            return rows

    new = remember(hub, active, status=["Promoted"])
    watching = {"autocommit": True, "row_factory": dict_row, "cursor_factory": Watched}
    with ConnectionPool(memory.pool.conninfo, min_size=1, kwargs=watching) as pool:
        assert refined_after_tick(Memory(pool, memory.settings), *old, new) == [False, False, True]
    assert [each.id for each in read if isinstance(each, Event) and each.topic in (idle, active)] == [new["id"]]


@pytest.mark.parametrize(
    ("stage", "checkpoints"),
    [
        ("session", [{"status": ["s"], "business": True}]),
        ("topic", [{"todo": ["t"]}]),
        ("topic", [{"status": ["s"]}, {"status": ["t"]}]),
        ("topic", [{"todo": ["t"], "decisions": ["d"], "links": LINKS}]),
        ("candidate", [{"business": True, "todo": ["t"], "links": LINKS}]),
        ("candidate", [{"todo": ["t"]}, {"decisions": ["d"]}]),
        ("project", [{"status": ["s"], "repo": "r"}]),
    ],
)
def test_stages(hub, stage, checkpoints):
    topic = fresh()
    for arguments in checkpoints:
        save(hub, topic, **arguments)
    assert briefing(hub, topic)["stage"] == stage


def test_an_idle_topic_is_archived_once_and_a_write_revives_it(hub, memory):
    idle, recent = fresh(), fresh()
    save(hub, idle, 91, todo=["Old"])
    save(hub, recent, 89, todo=["Old"])
    tick(memory)
    assert [briefing(hub, topic)["stage"] for topic in (idle, recent)] == ["archive", "topic"]
    assert tick(memory)["archived"] == 0
    remember(hub, idle, status=["Back"])
    tick(memory)
    assert briefing(hub, idle)["stage"] == "topic"


@pytest.mark.parametrize(("days_ago", "stage"), [(5, "topic"), (150, "archive")])
def test_a_write_that_arrives_late_revives_only_if_it_is_recent(hub, memory, days_ago, stage):
    topic = fresh()
    save(hub, topic, 200, todo=["Old"])
    tick(memory)
    save(hub, topic, days_ago, status=["Sent late"])
    tick(memory)
    assert briefing(hub, topic)["stage"] == stage
