"""One search, from the request to its hits."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any

from ai_workspace.api.causes import Cause
from ai_workspace.api.documents import Hit, MatchMode, RootState, SearchDocuments, SearchResults
from ai_workspace.api.errors import HubError, Unavailable
from ai_workspace.api.health import Notice, notice
from ai_workspace.common.text.exact import is_exact
from workspace_search.catalogue import jobs
from workspace_search.catalogue.files import File
from workspace_search.context import Context
from workspace_search.engine.client import EngineError
from workspace_search.engine.store import redated_since
from workspace_search.finding import candidates, store
from workspace_search.finding.by_meaning import vector_of, with_meaning
from workspace_search.finding.by_words import by_words
from workspace_search.finding.demands import Demands
from workspace_search.finding.filters import Filters
from workspace_search.finding.operators import Parsed, parse
from workspace_search.finding.query import MAX_WORDS, Query, weigh, words_of
from workspace_search.finding.scoring import Scored
from workspace_search.finding.snippets import snippet
from workspace_search.meaning.store import PASSAGES
from workspace_search.reading.presence import Presence
from workspace_search.roots import disk
from workspace_search.roots.scope import Scope

# What Meilisearch answers about an index that is lost, or is being made again.
_NO_INDEX = ("index_not_found", "invalid_search_filter", "invalid_search_facets")
_RESPELT = "No file has {word}; also searched for {to}."
_NO_WORDS = "The query has no word to search for. Use words that the file would contain."
_INDEXING = "{count} files are waiting to be indexed, so results may be incomplete."
_CATCHING_UP = "Some files are found only by their words so far: the embedder is catching up."

Details = dict[int, tuple[File, dict[str, Any]]]


class Finder:
    def __init__(self, context: Context, on_doubt: Callable[[], None]) -> None:
        """`on_doubt` is called when a search notices that the index or the catalogue is out of date."""
        self._context = context
        self._on_doubt = on_doubt
        self._statistics = lru_cache(maxsize=64)(self._count)

    def search(self, request: SearchDocuments) -> SearchResults:
        try:
            return self._search(request)
        except EngineError as error:
            if error.cause not in _NO_INDEX:
                raise
            self._on_doubt()
            raise Unavailable(Cause.INDEX_REBUILDING) from None

    def _search(self, request: SearchDocuments) -> SearchResults:
        context, parsed = self._context, parse(request.query)
        words = words_of(parsed.text)
        with context.pool.connection() as connection:
            roots = context.allowed_roots(connection)
            filters = Filters.of(request, roots, context.settings.time_zone)
            filters = replace(filters, redated=redated_since(connection, filters.modified_after))
            named = store.named(connection, request.query, filters)
            generation, pending = store.generation(connection), jobs.pending_files(connection)
            is_behind = PASSAGES.is_behind(connection)
        passages, mean_length = self._statistics(filters.scope, generation)
        query = weigh(context.pool, context.engine, parsed.text, filters.folder_filter, passages)
        # With no passages there may be no index to ask.
        demands = Demands(context, parsed if passages else Parsed(parsed.text), filters)
        scored = by_words(context, query, filters, demands, mean_length, request.limit)
        has_meaning = bool(passages and words) and not is_exact(parsed.text)
        if has_meaning and (vector := vector_of(context.embedder, parsed.text)):
            scored = with_meaning(context, query, vector, scored, filters, demands)
        best = _in_order(scored, named)[: request.limit]
        with context.pool.connection() as connection:
            details = store.details(connection, [(each.key, each.passage) for each in best])
        best = self._with_all_their_terms([each for each in best if each.key in details], query, details)
        presence, exact = Presence(context, roots), dict(named)
        hits = [self._hit(each, query, details, presence, is_named=each.key in exact) for each in best]
        notices = [
            notice("respelt", _RESPELT, word=text, to=", ".join(w.text for w in to))
            for text, to in query.guesses.items()
        ]
        if not (words or hits or parsed.phrases):
            notices.append(notice("no_words", _NO_WORDS))
        if len(words) > MAX_WORDS:
            notices.append(notice("many_words", "Only the first {count} words were searched for.", count=MAX_WORDS))
        if pending:
            notices.append(notice("indexing", _INDEXING, count=pending))
        # A file's name may hold quotation marks and dashes.
        notices += () if named else demands.notices
        if has_meaning and (why := context.embedder.notice):
            notices.append(Notice(code=f"meaning_{context.embedder.state}", message=why))
        elif has_meaning and is_behind:
            notices.append(notice("meaning_behind", _CATCHING_UP))
        if not passages and not pending:
            notices.append(notice("nothing_indexed", "No file is indexed in this folder."))
        return SearchResults(
            results=[hit for hit in hits if hit.status != "not_allowed"],
            roots=[
                RootState(label=r.label, status="offline" if presence.is_offline(r) else "available") for r in roots
            ],
            notices=[each.message for each in notices],
            coded_notices=notices,
        )

    def _count(self, scope: Scope, _generation: int) -> tuple[int, float]:
        with self._context.pool.connection() as connection:
            return store.statistics(connection, scope)

    def _with_all_their_terms(self, best: list[Scored], query: Query, details: Details) -> list[Scored]:
        """A file can have the missing words in passages that were no candidates."""
        unsure = [
            each for each in best if not query.is_met_by(each.terms) and (details[each.key][1]["passages"] or 0) > 1
        ]
        if not unsure or not query.is_met_by(query.weights):
            return best
        core = {term for word in query.words for term in word.core if term in query.weights}
        missing = {term for each in unsure for term in core - each.terms}
        held = candidates.files_holding(self._context.engine, missing, [each.key for each in unsure])
        return [replace(each, terms=each.terms | held.get(each.key, set())) for each in best]

    def _hit(self, scored: Scored, query: Query, details: Details, presence: Presence, *, is_named: bool) -> Hit:
        file, text = details[scored.key]
        status: str = "available" if file.content_id else file.reason or "available"
        try:
            with presence.reaching(file) as root:
                if disk.signature_of(root, file.raw_path)[:3] != file.signature[:3]:
                    self._on_doubt()
        except HubError as error:
            status = error.code
            self._on_doubt()
        return Hit(
            id=file.id,
            filename=file.filename,
            path=file.owner_path,
            collection=file.label,
            topic=text["title"] or file.stem,
            modified_at=file.modified_at(self._context.settings.time_zone),
            snippet=snippet(text["text"] or "", query.weights),
            offset=text["start"] or 0,
            location=text["location"] or "",
            match_mode="all_terms" if is_named else _match_mode(scored, query),
            status=status,
            ocr=bool(text["ocr"]),
        )


def _match_mode(scored: Scored, query: Query) -> MatchMode:
    if query.is_met_by(scored.terms):
        return "all_terms"
    return "meaning" if scored.by_meaning else "partial_terms"


def _in_order(scored: dict[int, Scored], named: list[tuple[int, bool]]) -> list[Scored]:
    """A file's whole name comes first, then a name without its extension, and then the score decides."""
    tier = {key: 2 if is_whole else 1 for key, is_whole in named}
    every = {key: Scored(key, 0, 0, frozenset()) for key in tier} | scored
    return sorted(every.values(), key=lambda each: (-tier.get(each.key, 0), -each.score, -each.key))
