"""Runs one SELECT in DuckDB. Runs in a child process, which is given only masked cells and keeps none of them."""

import json
import math
import re
import threading
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

import duckdb

from ai_workspace.api.base import compact_json
from workspace_search.extraction import Limits
from workspace_search.tables import packing
from workspace_search.tables.packing import ALL_ROWS, KIND, LABEL, ROW, PackedTable

_SQL_SECONDS = 10
_MOST_ROWS = 500
_MOST_CHARACTERS = 24_000
_CELL_CHARACTERS = 2000
_LARGEST_JSON_INTEGER = 2**53
_SETTINGS: dict[str, Any] = {"threads": 1, "memory_limit": "512MB", "temp_directory": ""}
_SEAL = """SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
    SET python_enable_replacements = false; SET enable_external_access = false; SET lock_configuration = true"""
# The others read files, show settings or change them.
_ROW_MAKERS = {"range", "generate_series", "unnest"}
_ONE_SELECT = "Send one SELECT statement. The tables are read-only."


class _Refused(Exception):
    pass


def answer(
    data: bytes, _filename: str, _limits: Limits, *, tables: list[PackedTable], sql: str, seconds: float = _SQL_SECONDS
) -> tuple[dict[str, Any], bytes]:
    with duckdb.connect(config=_SETTINGS) as database:
        database.execute(_SEAL)
        try:
            return _run(database, data.decode(), tables, sql, seconds), b""
        except _Refused as error:
            problem = str(error)
        except duckdb.InterruptException:
            problem = f"The query took more than {seconds} seconds. Filter or group before joining."
        except duckdb.OutOfMemoryException:
            problem = "The query needs more memory than the limit allows. Filter or group before joining."
        except duckdb.Error as error:
            # What follows a blank line repeats the statement.
            problem = " ".join(str(error).partition("\n\n")[0].split())[:400]
    return {"problem": problem}, b""


def _run(
    database: duckdb.DuckDBPyConnection, cells: str, tables: list[PackedTable], sql: str, seconds: float
) -> dict[str, Any]:
    nodes = list(_nodes(_parse(database, sql)))
    if any(each["function"]["function_name"] not in _ROW_MAKERS for each in nodes if each["type"] == "TABLE_FUNCTION"):
        raise _Refused("Select only from this file's tables.")
    named = {each["table_name"].lower() for each in nodes if each["type"] == "BASE_TABLE"}
    mentioned = {each["column_names"][-1].lower() for each in nodes if each["type"] == "COLUMN_REF"}
    has_star = any(each["type"] == "STAR" for each in nodes)
    notices = []
    for table, packed in zip(tables, cells.split(packing.BETWEEN_TABLES), strict=True):
        name = table["name"].lower()
        if name in named or name + ALL_ROWS in named or not named:
            _load(database, table, packed)
        if name in named or name + ALL_ROWS in named:
            used = [column for column in table["columns"] if has_star or column["name"].lower() in mentioned]
            notices += [*table["notices"], *(notice for column in used for notice in column["notices"])]
    if any(name.startswith(("duckdb_", "pragma_", "pg_")) for name in named - {t["name"].lower() for t in tables}):
        raise _Refused("Select only from this file's tables.")
    timer = threading.Timer(seconds, database.interrupt)
    timer.start()
    try:
        result = database.execute(sql)
        columns, rows = [each[0] for each in result.description], result.fetchmany(_MOST_ROWS + 1)
    finally:
        timer.cancel()
    return _within_limits(columns, rows, notices)


def _parse(database: duckdb.DuckDBPyConnection, sql: str) -> Any:
    (tree,) = database.execute("SELECT json_serialize_sql(?)", [sql]).fetchall()[0]
    parsed = json.loads(tree)
    if parsed["error"] and parsed["error_type"] == "parser":
        raise _Refused(f"{parsed['error_message'][:300]}. Put names in double quotes, and text in single ones.")
    if parsed["error"] or len(parsed["statements"]) != 1:
        raise _Refused(_ONE_SELECT)
    if [statement.type for statement in database.extract_statements(sql)] != [duckdb.StatementType.SELECT]:
        raise _Refused(_ONE_SELECT)
    return parsed


def _nodes(tree: Any) -> Iterator[dict[str, Any]]:
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        if isinstance(node, dict):
            if isinstance(node.get("type"), str):
                yield node
            waiting += node.values()
        elif isinstance(node, list):
            waiting += node


def _load(database: duckdb.DuckDBPyConnection, table: PackedTable, packed: str) -> None:
    columns = [(column["name"], column["sql_type"]) for column in table["columns"]]
    columns += [(ROW, "INTEGER"), (KIND, "VARCHAR"), (LABEL, "VARCHAR")]
    split = ", ".join(
        f"unnest(string_split(?, chr({ord(packing.BETWEEN_CELLS)}))) AS c{n}" for n in range(len(columns))
    )
    typed = ", ".join(f"nullif(c{n}, '')::{kind} AS {_quoted(name)}" for n, (name, kind) in enumerate(columns))
    whole = _quoted(table["name"] + ALL_ROWS)
    database.execute(
        f"CREATE TABLE {whole} AS SELECT {typed} FROM (SELECT {split})", packed.split(packing.BETWEEN_COLUMNS)
    )
    database.execute(
        f"CREATE VIEW {_quoted(table['name'])} AS SELECT * EXCLUDE ({KIND}, {LABEL}) FROM {whole} WHERE {KIND} = 'data'"
    )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _within_limits(columns: list[str], rows: list[tuple[Any, ...]], notices: list[str]) -> dict[str, Any]:
    kept, room = [], _MOST_CHARACTERS - len(compact_json(columns))
    for row in rows[:_MOST_ROWS]:
        values = list(map(_as_json, row))
        if (room := room - len(compact_json(values))) < 0:
            break
        kept.append(values)
    if truncated := len(kept) < len(rows):
        notices.append(f"Only the first {len(kept)} rows are given. Aggregate, pick columns, or go on with OFFSET.")
    return {"columns": columns, "rows": kept, "truncated": truncated, "notices": notices}


def _as_json(value: Any) -> Any:
    """A number that JSON's readers would round is given as text."""
    if isinstance(value, Decimal):
        if value != value.to_integral_value():
            digits = re.sub("0+$", "", f"{value:f}")
            return float(digits) if Decimal(repr(float(digits))) == value else digits
        value = int(value)
    if isinstance(value, int):
        return value if abs(value) <= _LARGEST_JSON_INTEGER else str(value)
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and abs(value) <= _LARGEST_JSON_INTEGER else float(f"{value:.15g}")
    if value is None:
        return None
    text = compact_json(list(map(_as_json, value))) if isinstance(value, list) else str(value)
    return text if len(text) <= _CELL_CHARACTERS else f"{text[:_CELL_CHARACTERS]}… [cut from {len(text)} characters]"
