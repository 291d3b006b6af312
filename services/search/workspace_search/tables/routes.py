"""Queries on tables."""

from fastapi import APIRouter

from ai_workspace.api.memory import Acting
from ai_workspace.api.tables import QUERY_TABLE, QueryTable, TableReply
from ai_workspace.common.server.operations import serve
from workspace_search.reading.failures import with_status
from workspace_search.tables.service import Tables


def table_routes(tables: Tables) -> APIRouter:
    router = APIRouter()

    @serve(router, QUERY_TABLE)
    def query(call: Acting[QueryTable]) -> TableReply:
        with with_status():
            return tables.query(call.request)

    return router
