"""Holds files to a query's phrases and exclusions."""

from collections.abc import Collection, Iterator
from itertools import count

from ai_workspace.api.health import Notice, notice
from ai_workspace.common.text import query_words
from workspace_search.context import Context
from workspace_search.finding import candidates, store
from workspace_search.finding.filters import Filters
from workspace_search.finding.operators import Parsed, stands_in

_PAGE = 500
_MOST_PAGES = 10


class Demands:
    def __init__(self, context: Context, parsed: Parsed, filters: Filters) -> None:
        self._context, self._parsed, self._filters = context, parsed, filters
        self._excluded: set[int] = set()
        self._is_cut = False
        # With a phrase: the only files that may be found, each with a passage where the first phrase stands.
        self.places: dict[int, int] | None = None
        for phrase in parsed.phrases:
            found = self._where_it_stands(phrase, self.places)
            self.places = {key: number for key, number in (self.places or found).items() if key in found}

    def met_by(self, keys: Collection[int]) -> set[int]:
        met = {key for key in keys if self.places is None or key in self.places}
        for text in self._parsed.excluded_words:
            if core := {term for word in query_words(text) for term in word.core}:
                held = candidates.files_holding(self._context.engine, core, met)
                self._excluded |= {key for key in met if held[key] == core}
        for phrase in self._parsed.excluded_phrases:
            self._excluded |= self._where_it_stands(phrase, met).keys()
        return met - self._excluded

    @property
    def notices(self) -> Iterator[Notice]:
        if self.places == {}:
            yield notice("no_phrase", "No file has the quoted words as they stand. Try without the quotation marks.")
        if self._is_cut:
            advice = "Very many passages have the quoted words, and not all were looked at. Name a folder."
            yield notice("common_phrase", advice)
        if left_out := len(self._excluded):
            yield notice("left_out", "{count} files were left out for what follows a minus sign.", count=left_out)

    def _where_it_stands(self, phrase: str, among: Collection[int] | None) -> dict[int, int]:
        places: dict[int, int] = {}
        for key, path, number, text in self._passages_with_its_words(phrase, among):
            if stands_in(phrase, text) or (number == 0 and stands_in(phrase, path)):
                places[key] = min(number, places.get(key, number))
        return places

    def _passages_with_its_words(
        self, phrase: str, among: Collection[int] | None
    ) -> Iterator[tuple[int, str, int, str]]:
        if among is not None and not among:
            return
        terms = list(dict.fromkeys(term for word in query_words(phrase) for term in word.core))
        if not terms:
            # It has only words that are too common to be indexed.
            with self._context.pool.connection() as connection:
                rows = store.passages_like(connection, phrase.split(), among, self._filters, _PAGE)
            self._is_cut |= len(rows) == _PAGE
            yield from rows
            return
        for page in count():
            found = candidates.with_all(self._context.engine, terms, self._filters.engine_filter, among, page, _PAGE)
            with self._context.pool.connection() as connection:
                rows = store.passage_texts(connection, found, self._filters)
            yield from rows
            if len(found) < _PAGE:
                return
            if page + 1 == _MOST_PAGES:
                self._is_cut = True
                return
