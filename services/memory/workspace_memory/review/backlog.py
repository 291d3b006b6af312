"""Works off the notes that were not reviewed as they were written, in a thread that sleeps until there are some."""

import logging
import threading
import time

import psycopg

from workspace_memory.context import Memory
from workspace_memory.meaning.store import ITEMS
from workspace_memory.review import store
from workspace_memory.review.service import review

_BATCH = 200
_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.5, 30

log = logging.getLogger(__name__)


def start(memory: Memory) -> None:
    memory.review_wanted.set()
    threading.Thread(target=_run, args=[memory], name="review", daemon=True).start()


def _run(memory: Memory) -> None:
    pause = _RETRY_SECONDS
    while memory.review_wanted.wait() and not memory.pool.closed:
        time.sleep(pause)
        memory.review_wanted.clear()
        try:
            is_done = _review_all(memory)
        except psycopg.OperationalError:
            is_done = False  # Health reports that Postgres is away.
        except Exception:
            log.exception("Reviewing notes failed, and is tried again at the next tick")
            continue
        pause = _RETRY_SECONDS if is_done else min(2 * pause, _LONGEST_RETRY_SECONDS)
        if not is_done:
            memory.review_wanted.set()


def _review_all(memory: Memory) -> bool:
    """Returns whether none is left. It stops while the model is away or behind."""
    is_done, last = True, ""
    while True:
        with memory.reading() as context:
            batch = store.waiting(context.connection, last, _BATCH)
            # A few notes can have their vectors made on the spot. Many would keep queries waiting for the model.
            is_behind = len(batch) == _BATCH and ITEMS.is_behind(context.connection, _BATCH)
        if batch and (is_behind or memory.meaning.embedder.state == "unavailable"):
            return False
        if not batch:
            return is_done
        last = batch[-1].id
        for event in batch:
            with memory.apart() as context:
                if event.type == "note":
                    is_done &= review(context, event).is_final
                else:
                    store.queue_after(context.connection, event)
                    last = ""
