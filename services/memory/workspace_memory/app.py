from pathlib import Path

from fastapi import FastAPI

from ai_workspace.contracts.health import ServiceStatus
from ai_workspace.server.app import create_internal_app
from ai_workspace.server.database import one, open_pool
from ai_workspace.server.migrations import migrate
from workspace_memory.context import Memory
from workspace_memory.handoffs import routes as handoffs
from workspace_memory.notes import routes as notes
from workspace_memory.recall import routes as recall
from workspace_memory.revisions import routes as revisions
from workspace_memory.settings import MemorySettings
from workspace_memory.state.projection import refold_if_outdated
from workspace_memory.tick import routes as tick
from workspace_memory.topics import routes as topics


def open_memory(settings: MemorySettings) -> Memory:
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    memory = Memory(open_pool(settings.conninfo), settings)
    with memory.writing() as context:
        refold_if_outdated(context.connection)
    return memory


def create_memory_api(memory: Memory) -> FastAPI:
    app = create_internal_app("memory", memory.settings.internal_secret, lambda: _status(memory))
    app.state.memory = memory
    for feature in (recall, notes, revisions, handoffs, topics, tick):
        app.include_router(feature.router)
    return app


def _status(memory: Memory) -> ServiceStatus:
    with memory.reading() as context:
        counts = context.connection.execute(
            """SELECT (SELECT count(updated) FROM topics) AS topics, count(*) AS events,
                      count(*) - (SELECT count(*) FROM events WHERE NOT refined) AS refined_events FROM events"""
        )
        return ServiceStatus(facts=one(counts))
