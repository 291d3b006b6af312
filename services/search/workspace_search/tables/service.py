"""Lists a file's tables, or answers a query on them."""

from dataclasses import replace

from ai_workspace.api.base import compact_json
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.tables import QueryTable, TableColumn, TableReply, TableSummary
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.extraction.model import MIB
from workspace_search.reading.helper import Helper
from workspace_search.reading.presence import locate
from workspace_search.reading.source import fresh_bytes, known_hash
from workspace_search.tables.cache import Cache, Prepared
from workspace_search.tables.packing import ROW, PackedTable

_MEMORY_BYTES = 1024 * MIB
# DuckDB is interrupted well before this. It ends a query that does not listen.
_QUERY_SECONDS = 25
_LISTING_CHARACTERS = 24_000
_OUTLINE_CHARACTERS = 3000
_NO_TABLE = "The file has no table. Read it with read_local_artifact."


class Tables:
    def __init__(self, context: Context) -> None:
        self._context = context
        limits = replace(context.settings.limits, memory_bytes=_MEMORY_BYTES)
        # Two processes, so that the one that runs an agent's SQL never holds an unmasked cell.
        self._reader = Helper(limits)
        self._engine = Helper(replace(limits, seconds=_QUERY_SECONDS))
        self._cache = Cache()

    def query(self, request: QueryTable) -> TableReply:
        file, sha256, prepared = self._prepared(request.artifact_id)
        reply = TableReply(id=file.id, filename=file.filename, content_sha256=sha256)
        if not request.sql.strip():
            return _with_listing(reply, prepared.tables)
        if not prepared.tables:
            raise InvalidRequest(_NO_TABLE, field="sql")
        with self._engine.turn() as call:
            result, _ = call(
                f"{__package__}.engine:answer", prepared.cells, "", tables=prepared.tables, sql=request.sql
            )
        if "problem" in result:
            raise InvalidRequest(f"{result['problem']} Tables: {_outline(prepared.tables)}", field="sql")
        return reply.model_copy(update=result)

    def _prepared(self, artifact_id: str) -> tuple[File, str, Prepared]:
        file, presence = locate(self._context, artifact_id)
        if (sha256 := known_hash(file, presence)) and (prepared := self._cache.get((sha256, file.type))):
            return file, sha256, prepared
        with self._reader.turn() as call:
            data, sha256 = fresh_bytes(self._context, file, presence)
            if (prepared := self._cache.get((sha256, file.type))) is None:
                fields, cells = call(f"{__package__}.preparing:prepare", data, file.filename)
                prepared = Prepared(fields["tables"], cells)
                self._cache.put((sha256, file.type), prepared)
        return file, sha256, prepared


def _with_listing(reply: TableReply, tables: list[PackedTable]) -> TableReply:
    listed, room = list[TableSummary](), _LISTING_CHARACTERS
    for table in tables:
        summary = TableSummary(
            name=table["name"],
            location=table["location"],
            title=table["title"],
            columns=[TableColumn(name=c["name"], type=c["type"], unit=c["unit"]) for c in table["columns"]],
            row_count=table["row_count"],
            notices=[*table["notices"], *(notice for column in table["columns"] for notice in column["notices"])],
        )
        room -= len(compact_json(summary.model_dump()))
        if room < 0 and listed:
            break
        listed.append(summary)
    notices = [] if tables else [_NO_TABLE]
    if rest := tables[len(listed) :]:
        names = ", ".join(table["name"] for table in rest)[:_OUTLINE_CHARACTERS]
        notices.append(f"{len(rest)} more tables are not described. Use DESCRIBE on: {names}")
    return reply.model_copy(update={"tables": listed, "notices": notices})


def _outline(tables: list[PackedTable]) -> str:
    outlines = []
    for table in tables:
        columns = ", ".join(f'"{column["name"]}" {column["type"]}' for column in table["columns"])
        outlines.append(f'"{table["name"]}" ({columns}, {ROW})')
    doubts = [said for table in tables for c in table["columns"] if c["type"] == "text" for said in c["notices"]]
    outline = " ".join(["; ".join(outlines) + ".", *doubts])
    return outline if len(outline) <= _OUTLINE_CHARACTERS else f"{outline[:_OUTLINE_CHARACTERS]}… Omit sql for all."
