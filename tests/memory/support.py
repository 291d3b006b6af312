"""Builders for memory requests, and a way in to the memory service's own functions."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from ai_workspace.api.base import compact_json
from ai_workspace.api.notes import LISTS
from tests.support.hub import fresh
from workspace_memory.app import open_memory
from workspace_memory.model.bodies import BODIES
from workspace_memory.model.event import Event
from workspace_memory.settings import MemorySettings


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def checkpoint(topic, days_ago=0, envelope=None, **memory):
    lists = {name: [] for name in (*LISTS, "completed_todo")}
    return {
        "version": 1,
        "source": "codex",
        "session": fresh("s"),
        "checkpoint": fresh("c"),
        "stamp": ago(days=days_ago),
        "kind": "confirmed_summary",
        "verified": True,
        "explicit_memory": False,
        "next_context": "",
        "memory": {"topic": topic, "repo": "", "business": False, "sensitive": False} | lists | memory,
    } | (envelope or {})


def save(hub, topic, days_ago=0, envelope=None, **memory):
    return hub.tool("workspace_checkpoint", checkpoint=checkpoint(topic, days_ago, envelope, **memory))


def remember(hub, topic, **lists):
    return hub.tool("workspace_remember", topic=topic, **lists)


def revise(hub, action, topic=None, **more):
    return hub.tool("workspace_revise", action=action, topic=topic, **more)


def recall(hub, query, **options):
    return hub.tool("workspace_recall", query=query, **options)


def briefing(hub, query, **options):
    results = recall(hub, query, **options)["results"]
    assert results, f"nothing recalled for {query!r}"
    return results[0]


def texts(result, name):
    return [item["text"] for item in result.get(name, ())]


def size(value):
    return len(compact_json(value).encode())


@contextmanager
def memory_of_stack(stack, **settings):
    """The memory service in this process, on the stack's database."""
    address = {"database_url": stack.layout.url("postgres"), "secrets_dir": stack.home.secrets / "memory"}
    memory = open_memory(MemorySettings(**address, **settings))
    with memory.pool:
        yield memory


def event_of(type, at, topic, by, body, **more):
    """An event as another server might send it. Nothing checks its body."""
    filled = {name: value for name, value in body.items() if value}
    return Event.create(BODIES[type].model_construct(**filled), at, topic, by, **more)
