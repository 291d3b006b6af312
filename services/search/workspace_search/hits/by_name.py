"""Finds files that have no text, such as drawings and videos, by the words of their names."""

import re

from ai_workspace.api.documents import Hit, SearchDocuments
from ai_workspace.api.errors import HubError
from ai_workspace.common.text import analyse, query_words
from workspace_search.catalogue.files import SELECT_FILES, File
from workspace_search.context import Context
from workspace_search.finding.filters import PASSES, Filters
from workspace_search.reading.presence import Presence
from workspace_search.roots import disk

_MOST_WORDS = 8
_CANDIDATES = 100
# A phrase or an unwanted word speaks of a text, and a name with its extension has been looked up as it is.
_NOT_FOR_NAMES = re.compile(r'["“”]|(?<!\S)-\w|\S\.[A-Za-z]\w*$')


def with_named_files(context: Context, request: SearchDocuments, hits: list[Hit]) -> list[Hit]:
    """They come after the files whose text has all the words."""
    words = query_words(request.query)
    complete = next((at for at, hit in enumerate(hits) if hit.match_mode != "all_terms"), len(hits))
    if complete >= request.limit or not 0 < len(words) <= _MOST_WORDS or _NOT_FOR_NAMES.search(request.query):
        return hits
    # The start of a stem is in every form of its word.
    starts = [f"%{word.core[0][:3]}%" for word in words]
    with context.pool.connection() as connection:
        roots = context.allowed_roots(connection)
        rows = connection.execute(
            f"""{SELECT_FILES} WHERE content_id IS NULL AND reason <> 'excluded' AND kind = 'file'
                    AND name_key LIKE ALL(%(starts)s) AND {PASSES}
                ORDER BY mtime_ns DESC LIMIT {_CANDIDATES}""",
            Filters.of(request, roots, context.settings.time_zone).parameters | {"starts": starts},
        ).fetchall()
    presence, given = Presence(context, roots), {hit.id for hit in hits}
    files = [file for file in map(File.from_row, rows) if file.id not in given]
    named = [file for file in files if all(word.found_in(analyse(file.stem)) for word in words)][: request.limit]
    more = [hit for file in named if (hit := _hit(context, file, presence)).status != "not_allowed"]
    return [*hits[:complete], *more, *hits[complete:]][: request.limit]


def _hit(context: Context, file: File, presence: Presence) -> Hit:
    status: str = file.reason or "available"
    try:
        with presence.reaching(file) as root:
            disk.signature_of(root, file.raw_path)
    except HubError as error:
        status = error.code
    return Hit(
        id=file.id,
        filename=file.filename,
        path=file.owner_path,
        collection=file.label,
        topic=file.stem,
        modified_at=file.modified_at(context.settings.time_zone),
        snippet="",
        offset=0,
        location="",
        match_mode="all_terms",
        status=status,
        ocr=False,
    )
