from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI
from psycopg.conninfo import make_conninfo

from ai_workspace.api.health import ServiceStatus
from ai_workspace.api.publication import MAX_FILE_BYTES
from ai_workspace.common.meaning.status import backlog_routes, with_meaning
from ai_workspace.common.server.app import create_internal_app
from ai_workspace.common.server.database import one, open_pool
from ai_workspace.common.server.migrations import migrate
from workspace_memory.briefings import routes as briefings
from workspace_memory.browse import routes as browse
from workspace_memory.context import Memory
from workspace_memory.handoffs import routes as handoffs
from workspace_memory.hints import routes as hints
from workspace_memory.history import routes as history
from workspace_memory.history.service import reindex_if_outdated
from workspace_memory.meaning.store import ITEMS, MESSAGES
from workspace_memory.notes import routes as notes
from workspace_memory.publication import routes as publication
from workspace_memory.review import backlog
from workspace_memory.revisions import routes as revisions
from workspace_memory.settings import MemorySettings
from workspace_memory.store.projection import refold_if_outdated
from workspace_memory.tick import routes as tick
from workspace_memory.topics import routes as topics
from workspace_memory.transfer import routes as transfer
from workspace_memory.transfer.carried import forget_again
from workspace_memory.undo import routes as undo
from workspace_memory.unsaved import routes as unsaved
from workspace_memory.verification import routes as verification

# Memory's queries walk indexes for a few rows, and planning one takes longer than running it. So each is planned
# once, and in a way that still holds when the tables, nearly empty at first, have grown.
_PLANNING = "-c plan_cache_mode=force_generic_plan -c enable_seqscan=off -c enable_hashjoin=off -c enable_mergejoin=off"


def open_memory(settings: MemorySettings) -> Memory:
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    memory = Memory(open_pool(make_conninfo(settings.conninfo, options=_PLANNING)), settings)
    with memory.starting() as context:
        refold_if_outdated(context.connection)
        reindex_if_outdated(context)
        forget_again(context)
    return memory


def create_memory_api(memory: Memory) -> FastAPI:
    # A batch of files from Git, in base64, is larger than anything that the gateway lets through.
    secret = memory.settings.internal_secret

    @asynccontextmanager
    async def in_the_background(app: FastAPI) -> AsyncIterator[None]:
        async with memory.meaning.filling(app):
            backlog.start(memory)
            yield

    options = {"max_body_size": 2 * MAX_FILE_BYTES, "lifespan": in_the_background}
    app = create_internal_app("memory", secret, lambda: _status(memory), **options)
    app.state.memory = memory
    for feature in (
        briefings,
        browse,
        notes,
        revisions,
        handoffs,
        topics,
        tick,
        publication,
        verification,
        history,
        transfer,
        unsaved,
        hints,
        undo,
    ):
        app.include_router(feature.router)
    app.include_router(backlog_routes(memory.pool, memory.meaning.embedder, ITEMS, MESSAGES))
    return app


def _status(memory: Memory) -> ServiceStatus:
    with memory.reading() as context:
        counts = context.connection.execute(
            """SELECT (SELECT count(updated) FROM topics) AS topics, count(*) AS events,
                      count(*) - (SELECT count(*) FROM events WHERE NOT refined) AS refined_events FROM events"""
        )
        status = ServiceStatus(facts=one(counts))
        waiting = sum(store.backlog(context.connection)[1] for store in (ITEMS, MESSAGES))
    return with_meaning(status, memory.meaning.embedder, waiting)
