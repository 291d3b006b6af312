"""A search as an agent gets it."""

from ai_workspace.api.documents import MOST_HITS, SearchDocuments, SearchResults
from workspace_search.catalogue import files
from workspace_search.context import Context
from workspace_search.finding.service import Finder
from workspace_search.hits.by_name import with_named_files
from workspace_search.hits.inside import look_inside
from workspace_search.versions.latest import latest_first, without_latest
from workspace_search.versions.service import newer_versions


def search(context: Context, finder: Finder, request: SearchDocuments) -> SearchResults:
    subject = without_latest(request.query)
    # The latest version may be far from the best match.
    asked = request if subject is None else request.model_copy(update={"query": subject, "limit": MOST_HITS})
    reply = finder.search(asked)
    reply.results = with_named_files(context, asked, reply.results)
    if not reply.results:
        return reply
    with context.pool.connection() as connection:
        found = files.by_ids(connection, [hit.id for hit in reply.results])
        newer = newer_versions(connection, context.exclusions, found.values())
        for hit in reply.results:
            hit.newer = newer.get(hit.id)
        if subject is not None:
            reply.results = latest_first(reply.results)[: request.limit]
        look_inside(connection, reply.results, found, asked.query)
    return reply
