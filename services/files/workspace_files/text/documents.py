"""The text of office files, from search's extractors."""

from functools import lru_cache

from ai_workspace.api.documents import ExtractedText
from ai_workspace.common.client import Client
from ai_workspace.common.formats import claimed_format

# These are source, to be read and changed as they are.
_TEXT_FORMATS = (None, "cards", "code", "csv", "html", "json", "markdown", "mbox", "notebook", "text", "xml")


def is_document(path: str) -> bool:
    return claimed_format(path.rpartition("/")[2]) not in _TEXT_FORMATS


class Documents:
    def __init__(self, search: Client) -> None:
        self._search = search
        # A long document is read a page at a time, and a diff needs two versions.
        self._extracted = lru_cache(maxsize=2)(self._extract)

    def text_of(self, path: str, data: bytes) -> ExtractedText:
        return self._extracted(path.rpartition(".")[2].lower(), data)

    def _extract(self, extension: str, data: bytes) -> ExtractedText:
        return ExtractedText(**self._search.request("POST", "/extract", body=data, query={"extension": extension}))
