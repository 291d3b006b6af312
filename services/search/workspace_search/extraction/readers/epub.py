"""EPUB: its chapters in reading order."""

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..model import ExtractionError
from .html import write_markup
from .package import Package
from .text import text_of


def read(data: bytes, draft: Draft) -> None:
    package = Package(data, draft)
    index = package.xml("META-INF/container.xml").find(".//{*}rootfile").get("full-path")
    book = package.xml(index)
    draft.title = book.findtext(".//{*}title") or ""
    pages = {
        item.get("id"): package.resolve(index, item.get("href", ""))
        for item in book.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "")
    }
    if _encrypted_parts(package) & set(pages.values()):
        raise ExtractionError("encrypted", "The book is locked by DRM.")
    sheets = [decode(package.read(name)) for name in package.names if name.endswith(".css")]
    for entry in book.iterfind("{*}spine/{*}itemref"):
        if (name := pages.get(entry.get("idref"))) and name in package:
            write_markup(text_of(package.read(name), draft), draft, sheets)
        else:
            draft.unread("a chapter is missing or is a picture")


def _encrypted_parts(package: Package) -> set[str]:
    """Books without DRM list their fonts here too."""
    listing = "META-INF/encryption.xml"
    references = package.xml(listing).iter("{*}CipherReference") if listing in package else ()
    return {package.resolve("", reference.get("URI", "")) for reference in references}
