"""Which indexers are alive, and the queue that wakes them."""

from celery import Celery
from kombu.common import Broadcast

from ai_workspace.common.server.database import Connection, one
from ai_workspace.common.server.queue import create_celery
from workspace_search.settings import SearchSettings


def indexer_celery(settings: SearchSettings) -> Celery:
    """A task only says that a step has work, so every indexer gets it, and none piles up while they are away."""
    name = f"{settings.stack_name}.indexers"
    celery = create_celery(settings, name)
    queue = Broadcast(name, routing_key=name)  # type: ignore[no-untyped-call]
    # Until a sender declares the exchange, the Redis transport does not know that it fans out.
    route = {"queue": name, "exchange": name, "routing_key": name, "declare": [queue.exchange]}
    celery.conf.update(task_queues=[queue], task_routes={"*": route})
    return celery


def task_name(step: str) -> str:
    return f"documents.{step}"


def census(connection: Connection) -> tuple[int, bool]:
    """How many are alive, and whether any of them can do OCR."""
    row = one(connection.execute("SELECT count(*), coalesce(bool_or(ocr), false) AS ocr FROM live_indexers"))
    return row["count"], row["ocr"]
