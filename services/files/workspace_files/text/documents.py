"""The text of office files, from search's extractors."""

from functools import lru_cache
from threading import Lock

from ai_workspace.api.documents import ExtractedText, ExtractionFailed
from ai_workspace.api.errors import NotAllowed, Unavailable
from ai_workspace.common.client import Client
from ai_workspace.common.formats import claimed_format
from ai_workspace.sensitive import MASK

# These are source, to be read and changed as they are.
_TEXT_FORMATS = (None, "cards", "code", "csv", "html", "json", "markdown", "mbox", "notebook", "text", "xml")
_TURN_SECONDS = 15
_MASKED_PICTURE = "This picture shows a credential or an identity number. file_read gives its text, masked."
_UNREAD_PICTURE = (
    "OCR has not read this picture, so it is not known whether it shows a secret. "
    "Try again shortly. Without Docker, the server needs tesseract for this."
)


def is_document(path: str) -> bool:
    return claimed_format(path.rpartition("/")[2]) not in _TEXT_FORMATS


class Documents:
    def __init__(self, search: Client) -> None:
        self._search = search
        # A long document is read a page at a time, and a diff needs two versions.
        self._extracted = lru_cache(maxsize=2)(self._extract)
        # Search reads one scan at a time, and refuses a second.
        self._recognising = Lock()

    def text_of(self, path: str, data: bytes) -> ExtractedText:
        return self._extracted(path.rpartition(".")[2].lower(), data)

    def require_nothing_to_mask(self, picture: bytes) -> None:
        if not self._recognising.acquire(timeout=_TURN_SECONDS):
            raise Unavailable(_UNREAD_PICTURE)
        try:
            # Its content says which kind of picture it is.
            text = self._extracted("png", picture).text
        except ExtractionFailed:
            raise Unavailable(_UNREAD_PICTURE) from None
        finally:
            self._recognising.release()
        if MASK.search(text):
            raise NotAllowed(_MASKED_PICTURE, field="path")
        if "[scan not read" in text:
            raise Unavailable(_UNREAD_PICTURE)

    def _extract(self, extension: str, data: bytes) -> ExtractedText:
        return ExtractedText(**self._search.request("POST", "/extract", body=data, query={"extension": extension}))
