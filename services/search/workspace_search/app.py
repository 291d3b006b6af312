"""The search service's internal API."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from fastapi import FastAPI

from ai_workspace.api.health import ServiceStatus
from ai_workspace.common.meaning.status import backlog_routes, with_meaning
from ai_workspace.common.server.app import create_internal_app
from ai_workspace.common.server.database import open_pool
from ai_workspace.common.server.migrations import migrate
from workspace_search.browsing.routes import browsing_routes
from workspace_search.context import Context
from workspace_search.finding.service import Finder
from workspace_search.hits.routes import search_routes
from workspace_search.library.routes import library_routes
from workspace_search.meaning.store import PASSAGES
from workspace_search.pages.routes import page_routes
from workspace_search.pages.service import Pages
from workspace_search.progress.health import service_status
from workspace_search.progress.routes import progress_routes
from workspace_search.reading.routes import reading_routes
from workspace_search.reading.service import Reader
from workspace_search.scanning.dispatcher import Dispatcher
from workspace_search.scanning.routes import scan_routes
from workspace_search.scanning.scanner import Scanner
from workspace_search.scanning.service import register_roots
from workspace_search.settings import SearchSettings
from workspace_search.tables.routes import table_routes
from workspace_search.tables.service import Tables


def create_search_app(settings: SearchSettings) -> FastAPI:
    migrate(settings.conninfo, Path(__file__).parent / "migrations")
    context = Context.create(settings, open_pool(settings.conninfo, max_size=10))
    register_roots(context)
    with context.pool.connection() as connection:
        PASSAGES.reconcile(connection)
    dispatcher = Dispatcher(context)
    scanner = Scanner(context, dispatcher)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        dispatcher.start()
        scanner.start()
        yield
        scanner.close()

    def status() -> ServiceStatus:
        own = service_status(context, watching_failed=scanner.watcher.failed, dispatch_failing=dispatcher.failing)
        with context.pool.connection() as connection:
            _, waiting = PASSAGES.backlog(connection)
        return with_meaning(own, context.embedder, waiting)

    app = create_internal_app("search", settings.internal_secret, status, lifespan=lifespan)
    app.include_router(scan_routes(scanner))
    app.include_router(search_routes(context, Finder(context, on_doubt=scanner.hint)))
    reader = Reader(context, on_change=dispatcher.wake)
    app.include_router(reading_routes(context, reader))
    app.include_router(table_routes(Tables(context)))
    pages = Pages(context, reader)
    app.include_router(page_routes(pages))
    app.include_router(library_routes(context, reader, pages))
    app.include_router(browsing_routes(context))
    app.include_router(progress_routes(context, scanner))
    app.include_router(backlog_routes(context.pool, context.embedder, PASSAGES))
    return app
