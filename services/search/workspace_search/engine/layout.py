"""How passages are laid out in Meilisearch, which finds the passages that hold given terms and does no more.

Terms go in as hex, so that it cannot split them again, match them by prefix or take 2200000 for 2300000.
"""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ai_workspace.common.text import ANALYSER_VERSION, tally
from workspace_search.catalogue import terms
from workspace_search.roots import names

# Raise this when anything here changes. The index is then rebuilt from Postgres.
_LAYOUT_VERSION = 2
MARKER_ID = 0
_PASSAGES_PER_FILE = 1 << 24
# An agent is waiting.
SEARCH_SECONDS = 10

_SETTINGS: dict[str, Any] = {
    "searchableAttributes": ["terms"],
    "displayedAttributes": ["id"],
    "filterableAttributes": ["file", "folders", "type", "modified"],
    "rankingRules": ["words", "length:asc"],
    "typoTolerance": {"enabled": False},
    # The number of hits is a term's document frequency, so it must not be capped.
    "pagination": {"maxTotalHits": 1_000_000_000},
}
# Releases before 1.12 refuse these.
_NEWER_SETTINGS: dict[str, Any] = {
    # No query uses a prefix, a facet's text or the distance between words, and each write would work them out.
    "prefixSearch": "disabled",
    "facetSearch": False,
    "proximityPrecision": "byAttribute",
    # By default a search is cut short after 1.5 s, and gives what it has so far.
    "searchCutoffMs": SEARCH_SECONDS * 1000,
}


def settings_for(version: str) -> dict[str, Any]:
    major, minor = map(int, version.split(".")[:2])
    return _SETTINGS | (_NEWER_SETTINGS if (major, minor) >= (1, 12) else {})


def marker(epoch: object) -> str:
    return f"{epoch}/{_LAYOUT_VERSION}/{ANALYSER_VERSION}"


def document_id(file_key: int, number: int) -> int:
    return file_key * _PASSAGES_PER_FILE + number


def split_id(document: int) -> tuple[int, int]:
    return divmod(document, _PASSAGES_PER_FILE)


def token(term: str, *, prominent: bool = False) -> str:
    """A term is also indexed as prominent where it is repeated or in the file's name."""
    return f"{'y' if prominent else 'x'}{term.encode().hex()}z"


def folder_token(root_id: int, path: str) -> str:
    return hashlib.blake2b(f"{root_id}/{path}".encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class PathTerms:
    name: frozenset[str]
    folders: frozenset[str]
    spellings: frozenset[str]

    @classmethod
    def of(cls, path: str) -> "PathTerms":
        folder, _, name = path.rpartition("/")
        name_terms, name_words = tally(names.split_type(name)[0].replace("_", "|"))
        folder_terms, folder_words = tally(folder.replace("_", "|").replace("/", "|"))
        return cls(frozenset(name_terms), frozenset(folder_terms), frozenset(name_words | folder_words))


class FileDocuments:
    """Writes the documents of one file. Each carries the terms of the path, so that those combine with any passage."""

    def __init__(self, key: int, root_id: int, path: str, file_type: str, modified: int) -> None:
        self._key = key
        self._path_terms = path_terms = PathTerms.of(path)
        self._path_tokens = [token(term) for term in path_terms.name | path_terms.folders]
        folders = ["", *(path[:position] for position, char in enumerate(path) if char == "/")]
        fields = {"folders": [folder_token(root_id, each) for each in folders], "type": file_type, "modified": modified}
        self._fields = json.dumps({"file": key, **fields})[1:-1]

    def document(self, number: int, length: int, packed: bytes) -> str:
        tokens = [f"x{term.hex()}z" for term in terms.all_terms(packed)]
        tokens += [f"y{term.hex()}z" for term in terms.repeated_terms(packed)]
        tokens += self._path_tokens
        if number == 0:
            tokens += [token(term, prominent=True) for term in self._path_terms.name]
        return f'{{"id":{document_id(self._key, number)},{self._fields},"length":{length},"terms":{_array(tokens)}}}'


def _array(tokens: Iterable[str]) -> str:
    """As separate values, terms are too far apart for Meilisearch to spend time on indexing their pairs."""
    return '["' + '","'.join(tokens) + '"]'
