"""Documents that are a ZIP of XML parts: Office, OpenDocument, HWPX and EPUB.

Elements are matched by local name, so Strict OOXML and old namespace versions read like the usual ones.
"""

import functools
import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO, Any, NamedTuple, TypeAlias
from urllib.parse import unquote

from lxml import etree

from ..draft import Draft
from ..model import damaged, password_protected
from . import read_pasted_scans

Node: TypeAlias = Any  # An lxml element.

_SAFE = {"resolve_entities": False, "no_network": True, "huge_tree": True, "remove_comments": True, "remove_pis": True}
_PICTURE = re.compile(r"(?:.*/media|Pictures|BinData)/[^/]+\.(?:png|jpe?g|tiff?|bmp)", re.IGNORECASE | re.ASCII)


class Link(NamedTuple):
    kind: str
    part: str


@functools.lru_cache(maxsize=4096)
def local(tag: object) -> str:
    return tag.rpartition("}")[2] if isinstance(tag, str) else ""


def attribute(node: Node | None, name: str, default: str = "") -> str:
    for key, value in node.items() if node is not None else ():
        if local(key) == name:
            return str(value)
    return default


def child(node: Node | None, *path: str) -> Node | None:
    for name in path:
        if node is not None:
            node = next(node.iterchildren(f"{{*}}{name}"), None)
    return node


def link_id(node: Node) -> str:
    return next((str(value) for key, value in node.items() if key.endswith("relationships}id")), "")


def parse(data: bytes) -> Node:
    try:
        return etree.fromstring(data, etree.XMLParser(**_SAFE))
    except etree.XMLSyntaxError as error:
        raise _parse_failure(error) from None


def parse_file(text: str) -> Node:
    """XML that is a file by itself, and so may be in another encoding than it declares."""
    return parse(re.sub(r"^\s*<\?xml.*?\?>", "", text).encode())


def _parse_failure(error: Any) -> Exception:
    return MemoryError() if error.code == etree.ErrorTypes.ERR_NO_MEMORY else damaged("its XML is not well formed")


class Package:
    def __init__(self, data: bytes, draft: Draft) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in self._archive.infolist()}
        self.draft = draft
        self._opened: set[str] = set()
        self.names = self._archive.namelist()

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def read(self, name: str) -> bytes:
        with self._open(name) as part:
            return part.read()

    def xml(self, name: str) -> Node:
        return parse(self.read(name))

    def stream(self, name: str, *tags: str) -> Iterator[Node]:
        """These elements of a part too large to hold as a tree. Each is emptied when the next is asked for."""
        try:
            with self._open(name) as part:
                for _, node in etree.iterparse(part, tag=[f"{{*}}{tag}" for tag in tags], **_SAFE):
                    yield node
                    node.clear()
                    while node.getprevious() is not None:
                        del node.getparent()[0]
        except etree.XMLSyntaxError as error:
            raise _parse_failure(error) from None

    def links(self, part: str = "") -> dict[str, Link]:
        """The parts that an Office part refers to, by id."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            link.get("Id"): Link(link.get("Type", "").rpartition("/")[2], self.resolve(part, link.get("Target", "")))
            for link in (self.xml(listing) if listing in self else ())
            if link.get("TargetMode") != "External"
        }

    def linked(self, links: dict[str, Link], *kinds: str) -> list[str]:
        return [link.part for link in links.values() if link.kind in kinds and link.part in self]

    def resolve(self, part: str, target: str) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")
        return path if path in self else unquote(path)

    def main_part(self, usual: str) -> str:
        return next(iter(self.linked(self.links(), "officeDocument")), usual)

    def title(self, part: str = "docProps/core.xml") -> str:
        return str(self.xml(part).findtext(".//{*}title") or "") if part in self else ""

    def refuse_if_encrypted(self) -> None:
        """OpenDocument and HWPX say so in their manifest."""
        if "META-INF/manifest.xml" in self and b"encryption-data" in self.read("META-INF/manifest.xml"):
            raise password_protected()

    def read_pasted_scans(self) -> None:
        """The pictures that the text did not place, such as backgrounds."""
        unplaced = (name for name in filter(_PICTURE.fullmatch, self.names) if name.lower() not in self._opened)
        names = sorted(unplaced, key=lambda name: (len(name), name))
        read_pasted_scans(((name, self.read(name)) for name in names), self.draft)

    def _open(self, name: str) -> IO[bytes]:
        entry = self._entries.get(name.lower())
        if entry is None:
            raise damaged("one of its parts is missing")
        if entry.flag_bits & 1:
            raise password_protected()
        self._opened.add(name.lower())
        self.draft.unpack(entry.file_size)  # zipfile never gives more than the size that an entry declares.
        return self._archive.open(entry)
