"""SQL over the tables of one file."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from ai_workspace.api.base import Reply, Request, Storable
from ai_workspace.api.documents import READ_SECONDS, TRUST, ArtifactId, is_absent
from ai_workspace.api.operation import Operation, Tool


class QueryTable(Request):
    artifact_id: ArtifactId
    sql: Annotated[str, Field(max_length=10_000), Storable] = ""


class TableColumn(BaseModel):
    name: str
    type: str = Field(description="`number`, `date`, `timestamp` or `text`.")
    unit: str = Field("", exclude_if=is_absent, description="As the cells give it. 15% is 0.15.")


class TableSummary(BaseModel):
    name: str
    location: str
    title: str = Field("", exclude_if=is_absent, description="The lines above the header, which may give the unit.")
    columns: list[TableColumn]
    row_count: int
    notices: list[str] = []


class TableReply(Reply):
    """`tables` without `sql`, and `columns`, `rows` and `truncated` with it."""

    status: Literal["ok"] = "ok"
    id: str
    filename: str
    content_sha256: str
    tables: list[TableSummary] | None = Field(None, exclude_if=is_absent)
    columns: list[str] | None = Field(None, exclude_if=is_absent)
    rows: list[list[bool | int | float | str | None]] | None = Field(None, exclude_if=is_absent)
    truncated: bool | None = Field(None, exclude_if=is_absent)
    notices: list[str] = Field([], description="Rows that were left out, and cells that could not be read as values.")
    trust: str = TRUST


QUERY_TABLE = Operation(
    name="query_local_table",
    service="search",
    scopes=("documents:read",),
    route="POST /documents/{artifact_id}/tables",
    request=QueryTable,
    reply=TableReply,
    timeout=READ_SECONDS,
    tool=Tool("Query a file's tables", read_only=True),
    description=(
        "Sums, counts or filters a file's sheets and tables, exactly. Without `sql` it lists them; then send one "
        "DuckDB SELECT. `_row` is the row's number. Totals and hidden rows are left out: pass on the `notices`."
    ),
)
