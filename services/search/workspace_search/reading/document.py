"""A file's whole text, with the places and table headers in it."""

from bisect import bisect_right
from dataclasses import dataclass, field

from ai_workspace.common.server.database import Connection
from workspace_search.catalogue.contents import Content
from workspace_search.catalogue.files import File
from workspace_search.extraction import TableSpan


@dataclass(frozen=True)
class Document:
    file: File
    # None for an empty file.
    content: Content | None
    text: str = ""
    # Where each passage starts, and its page, sheet, slide or heading.
    places: list[tuple[int, str]] = field(default_factory=list)
    tables: list[TableSpan] = field(default_factory=list)

    @classmethod
    def load(cls, connection: Connection, file: File, content: Content | None) -> "Document":
        if content is None:
            return cls(file, content)
        query = "SELECT start, location, text FROM passages WHERE content_id = %s ORDER BY number"
        passages = connection.execute(query, [content.id]).fetchall()
        query = "SELECT start, stop, header FROM table_spans WHERE content_id = %s ORDER BY start"
        tables = [TableSpan(*row.values()) for row in connection.execute(query, [content.id])]
        places = [(row["start"], row["location"]) for row in passages]
        return cls(file, content, "".join(row["text"] for row in passages), places, tables)

    def location_at(self, offset: int) -> str:
        after = bisect_right(self.places, offset, key=lambda place: place[0])
        return self.places[after - 1][1] if after else ""

    def header_at(self, offset: int) -> str:
        return header_at(self.tables, offset)


def header_at(tables: list[TableSpan], offset: int) -> str:
    after = bisect_right(tables, offset, key=lambda table: table.start)
    return tables[after - 1].header if after and offset < tables[after - 1].end else ""
