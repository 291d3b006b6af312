"""Writes to one topic take turns, which is what makes a claim or a repeat happen exactly once across replicas.

A write names its scope first and gets all of its locks or none. It waits only while it holds nothing, so none can
deadlock, and none makes others wait for a topic that they do not write to.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import ceil

from ai_workspace.api.errors import Unavailable
from ai_workspace.api.names import compact, topic_key
from ai_workspace.common.server.database import Connection, one
from workspace_memory.model.bodies import PREFERENCES, Rename, Unmerge, Written
from workspace_memory.model.event import Event

# Every write shares this lock, and one without a scope holds it alone.
_LEDGER = 0
# Events from elsewhere may name each other in any order, so one batch is taken in at a time.
_ARRIVALS = "_arrivals"
# Postgres has room for a few thousand locks in all.
_MOST_TARGETS = 1000
BUSY = "Memory is busy with a long write. Nothing was saved; try again shortly."


@dataclass(frozen=True)
class Scope:
    """What a write may change. A name, an item or an event stands for its topic, and for itself until it has one."""

    names: Collection[str] = ()
    items: Collection[str] = ()
    events: Collection[str] = ()
    # Whatever else must not be done twice at once, such as a request's key.
    others: Collection[str] = ()


def scope_of_arrivals(events: Sequence[Event]) -> Scope | None:
    """None, for the whole ledger, if they name too many items."""
    targets = {id for event in events for id in event.targets}
    if len(targets) > _MOST_TARGETS:
        return None
    names = {key for event in events for key in event.keys}
    names |= {event.body.name for event in events if isinstance(event.body, Written | Rename) and event.body.name}
    undone = [id for event in events if isinstance(event.body, Unmerge) for id in event.body.undoes]
    return Scope(names, targets, [*(event.id for event in events), *undone], [_ARRIVALS])


def attempt(connection: Connection, scope: Scope | None) -> int | None:
    """Takes the locks, or returns one that another write holds. Then the transaction must end."""
    if scope is None:
        row = one(connection.execute("SELECT pg_try_advisory_xact_lock(%s) AS taken, announce_changes()", [_LEDGER]))
        return None if row["taken"] else _LEDGER
    spelt = [name if name == PREFERENCES else compact(topic_key(name)) for name in scope.names]
    values = [spelt, list(scope.items), list(scope.events), [*scope.events, *scope.others]]
    row = one(connection.execute("SELECT try_locks(%s, %s, %s, %s) AS busy, announce_changes()", values))
    busy: int | None = row["busy"]
    return busy


def wait_for(connection: Connection, scope: Scope | None, busy: int, seconds: float) -> None:
    mode = "_shared" if scope is not None and busy == _LEDGER else ""
    statement = f"SET LOCAL lock_timeout = {ceil(1000 * seconds)}; SELECT pg_advisory_xact_lock{mode}({busy})"
    connection.execute(statement.encode(), prepare=False)


def take_everything(connection: Connection) -> None:
    connection.execute("SELECT pg_advisory_xact_lock(%s), announce_changes()", [_LEDGER])


def take_preferences(connection: Connection) -> None:
    """The one lock that may be waited for in the middle of a write, since whoever holds it waits for no other."""
    if (busy := attempt(connection, Scope([PREFERENCES]))) is not None:
        connection.execute("SELECT pg_advisory_xact_lock(%s)", [busy])


def require(connection: Connection, keys: Collection[str]) -> None:
    """For topics that a write turns out to change, beyond its scope."""
    if attempt(connection, Scope(keys)) is not None:
        raise Unavailable(BUSY)
