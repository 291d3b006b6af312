"""Gives a hit the header of its table, and the count of its file's other matches."""

from collections.abc import Mapping, Sequence
from typing import Any

from ai_workspace.api.documents import Hit
from ai_workspace.common.server.database import Connection
from workspace_search.catalogue import terms
from workspace_search.catalogue.files import File
from workspace_search.extraction import TableSpan
from workspace_search.reading.matching import Span, Wanted, places, wanted_by

# Any further passage with all the words counts as one match, which keeps a search of long files quick.
_PASSAGES_EXAMINED = 4
_HEADER_CHARACTERS = 400

_PASSAGES = f"""
    SELECT hit.position, passage.*, (
        SELECT json_agg(json_build_array(span.start, span.stop, span.header) ORDER BY span.start)
        FROM table_spans AS span WHERE span.content_id = hit.content_id
            AND span.start < passage.start + length(passage.text) AND span.stop > passage.start
    ) AS tables
    FROM unnest(%(contents)s::bigint[], %(starts)s::int[], %(complete)s::bool[])
        WITH ORDINALITY AS hit (content_id, start, complete, position),
    LATERAL (
        SELECT start, text, count(*) OVER () AS passages FROM passages
        WHERE content_id = hit.content_id AND (start = hit.start OR hit.complete AND {{has_terms}})
        ORDER BY start <> hit.start, number LIMIT {_PASSAGES_EXAMINED}
    ) AS passage"""


def look_inside(connection: Connection, hits: Sequence[Hit], files: Mapping[str, File], query: str) -> None:
    readable = [hit for hit in hits if hit.id in files and files[hit.id].content_id]
    wanted = wanted_by(query)
    needles = list(terms.needles(term for each in wanted for term in each.terms).values())
    has_terms = " AND ".join(f"position(%(term{number})s IN terms) > 0" for number in range(len(needles)))
    values: dict[str, Any] = {f"term{number}": needle for number, needle in enumerate(needles)}
    values["contents"] = [files[hit.id].content_id for hit in readable]
    values["starts"] = [hit.offset for hit in readable]
    values["complete"] = [hit.match_mode == "all_terms" for hit in readable]
    rows = connection.execute(_PASSAGES.format(has_terms=has_terms or "false"), values).fetchall()
    for position, hit in enumerate(readable, 1):
        _complete(hit, [row for row in rows if row["position"] == position], wanted)


def _complete(hit: Hit, passages: list[dict[str, Any]], wanted: list[Wanted]) -> None:
    found: list[Span] = []
    for passage in passages:
        text, start = passage["text"], passage["start"]
        tables = [TableSpan(first - start, last - start, header) for first, last, header in passage["tables"] or ()]
        shown = _shown_part(text, hit.snippet) if start == hit.offset else (0, 0)
        if hit.match_mode == "all_terms":
            found = list(places(text, wanted, tables))
            hit.more_matches += sum(right <= shown[0] or left >= shown[1] for left, right in found)
        header = next((table.header for table in tables if table.start < shown[1] and shown[0] < table.end), "")
        if shown != (0, 0) and header and header.rpartition("\n")[2] not in hit.snippet:
            hit.snippet = f"{header[:_HEADER_CHARACTERS]}\n{hit.snippet}"
    if found:
        hit.more_matches += passages[0]["passages"] - len(passages)


def _shown_part(text: str, snippet: str) -> Span:
    """Where a snippet stands in its passage. Only the spacing between its lines differs."""
    lines = snippet.strip("…").split("\n")
    start = end = max(text.find(lines[0]), 0)
    for line in lines:
        end = max(text.find(line, end), end) + len(line)
    return start, end
