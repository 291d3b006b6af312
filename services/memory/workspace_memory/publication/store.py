"""Published events, and the cards that are kept between renderings."""

from collections.abc import Collection, Iterator
from datetime import datetime

from ai_workspace.common.server.database import Connection, one
from workspace_memory.model.event import Event
from workspace_memory.model.summary import Summary
from workspace_memory.publication.cards import MonthCard, TopicCard
from workspace_memory.store import events as ledger

_BATCH = 1000


def changed_after(connection: Connection, change: int) -> Iterator[list[Event]]:
    """Published events, a batch at a time."""
    rows = connection.execute("SELECT id FROM events WHERE change > %s AND refined", [change], prepare=False)
    ids = [row["id"] for row in rows]
    for start in range(0, len(ids), _BATCH):
        yield ledger.with_ids(connection, ids[start : start + _BATCH])


def between(connection: Connection, start: datetime, end: datetime, keys: Collection[str] = ()) -> list[Event]:
    if keys:
        return ledger.select(connection, "refined AND topic = ANY(%s) AND at >= %s AND at < %s", [*keys], start, end)
    return ledger.select(connection, "refined AND at >= %s AND at < %s", start, end)


def under_keys(connection: Connection, keys: Collection[str]) -> list[Event]:
    return ledger.select(connection, "refined AND topic = ANY(%s)", list(keys))


def naming(connection: Connection) -> list[Event]:
    return ledger.select(connection, "refined AND type IN ('rename', 'merge', 'unmerge')")


def has_unmerge_after(connection: Connection, change: int) -> bool:
    where = "type IN ('rename', 'merge', 'unmerge') AND type = 'unmerge' AND refined AND change > %s"
    return bool(ledger.select(connection, where, change))


def has_no_page(connection: Connection, keys: Collection[str]) -> bool:
    """Whether one of these was rendered as a topic with no published text."""
    return bool(
        connection.execute("SELECT FROM topic_cards WHERE topic = ANY(%s) AND card IS NULL", [[*keys]]).rowcount
    )


def touching(connection: Connection, events: Collection[Event]) -> list[Event]:
    """The published events that close, claim or forget items of these."""
    found = ledger.touching(connection, [id for event in events for id in event.item_ids()])
    published = ledger.refined_among(connection, [event.id for event in found])
    return [event for event in found if event.id in published]


def basis(connection: Connection) -> str:
    return str(one(connection.execute("SELECT basis FROM card_basis"))["basis"])


def start_afresh(connection: Connection, basis: str) -> None:
    connection.execute("DELETE FROM topic_cards; DELETE FROM month_cards; DELETE FROM published_days", prepare=False)
    connection.execute("UPDATE card_basis SET basis = %s", [basis])


def outdate_cards(connection: Connection) -> None:
    """Makes the next rendering a whole one."""
    connection.execute("UPDATE card_basis SET basis = ''")


def drop_cards(connection: Connection, keys: Collection[str]) -> set[str]:
    """Returns the months that had one."""
    connection.execute("DELETE FROM topic_cards WHERE topic = ANY(%s)", [list(keys)])
    rows = connection.execute("DELETE FROM month_cards WHERE topic = ANY(%s) RETURNING month", [list(keys)])
    return {row["month"] for row in rows}


def summary(connection: Connection, key: str) -> Summary:
    row = connection.execute("SELECT summary FROM topic_cards WHERE topic = %s", [key]).fetchone()
    return Summary.model_validate(row["summary"]) if row else Summary(key=key)


def save_topic(connection: Connection, summary: Summary, card: TopicCard | None) -> None:
    connection.execute(
        """INSERT INTO topic_cards VALUES (%s, %s, %s)
           ON CONFLICT (topic) DO UPDATE SET summary = excluded.summary, card = excluded.card""",
        [summary.key, summary.model_dump_json(), card.model_dump_json() if card else None],
    )


def topics(connection: Connection) -> dict[str, TopicCard]:
    rows = connection.execute("SELECT topic, card::text FROM topic_cards WHERE card IS NOT NULL")
    return {row["topic"]: TopicCard.model_validate_json(row["card"]) for row in rows}


def save_month(connection: Connection, key: str, month: str, card: MonthCard) -> None:
    connection.execute(
        "INSERT INTO month_cards VALUES (%s, %s, %s) ON CONFLICT (topic, month) DO UPDATE SET card = excluded.card",
        [key, month, card.model_dump_json()],
    )


def months_of_topic(connection: Connection, key: str) -> dict[str, MonthCard]:
    rows = connection.execute("SELECT month, card::text FROM month_cards WHERE topic = %s", [key])
    return {row["month"]: MonthCard.model_validate_json(row["card"]) for row in rows}


def topics_of_month(connection: Connection, month: str) -> dict[str, MonthCard]:
    rows = connection.execute("SELECT topic, card::text FROM month_cards WHERE month = %s", [month])
    return {row["topic"]: MonthCard.model_validate_json(row["card"]) for row in rows}


def set_day(connection: Connection, day: str, *, has_page: bool) -> None:
    if has_page:
        connection.execute("INSERT INTO published_days VALUES (%s) ON CONFLICT DO NOTHING", [day])
    else:
        connection.execute("DELETE FROM published_days WHERE day = %s", [day])


def days(connection: Connection) -> list[str]:
    return [row["day"] for row in connection.execute("SELECT day FROM published_days")]
