"""Pictures and files that stand inside a document, and the OLE wrappers that Office puts around them."""

import functools
import io
import posixpath
import re
from collections.abc import Sequence
from typing import Any

from unstructured.documents.elements import Element

from ai_workspace.common.decoding import decode

from ..draft import Draft
from ..elements import Enclosed
from ..model import explain
from . import read_embedded, read_picture
from .package import Link, Node, Package, local

OFFICE_ENCLOSURES = frozenset({"blip", "imagedata", "object", "oleObj", "OLEObject", "control"})
_OLE = b"\xd0\xcf\x11\xe0"
# Streams that hold a whole file, and an extension under which its content is recognised.
_WHOLE_FILES = {"Package": "docx", "package_stream": "odt", "CONTENTS": "pdf", "Workbook": "xls", "Book": "xls"}
_PACKAGED_FILE = re.compile(rb".{6}([^\0]*)\0([^\0]*)\0.{4}(.{4})", re.DOTALL)


class Enclosures:
    """What one part of a package refers to."""

    def __init__(self, package: Package, part: str = "") -> None:
        self._package, self._part = package, part

    @functools.cached_property
    def _links(self) -> dict[str, Link]:
        return self._package.links(self._part)

    def of(self, node: Node) -> list[Element]:
        """For Office's elements. An object is read in place of the picture that previews it."""
        node = next(node.iter("{*}OLEObject", "{*}objectEmbed", "{*}control"), node)
        if local(node.tag) == "control":
            return [Enclosed(functools.partial(self._package.draft.unread, "a form control"))]
        node = next(node.iter("{*}imagedata"), node) if local(node.tag) == "object" else node
        ids = [value for key, value in node.items() if key.endswith(("relationships}id", "relationships}embed"))]
        link = next((self._links[each] for each in ids if each in self._links), Link("", ""))
        return [self.at(link.part, is_picture=local(node.tag) in ("blip", "imagedata"))]

    def at(self, part: str, *, is_picture: bool) -> Element:
        return Enclosed(functools.partial(self._read, part, is_picture))

    def _read(self, part: str, is_picture: bool) -> None:
        draft = self._package.draft
        if part not in self._package:
            draft.unread(f"{'a picture' if is_picture else 'an object'} that is not in the file")
        elif not is_picture:
            read_object(self._package.read(part), posixpath.basename(part), draft)
        elif draft.tables is None:
            read_picture(self._package.read(part), draft)


def read_object(data: bytes, name: str, draft: Draft) -> None:
    import olefile

    data = data[4:] if data[4:8] == _OLE else data  # Hangul puts the size first.
    if not data.startswith(_OLE):
        read_embedded(data, name, draft)
        return
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as container:
            if any(map(container.exists, ("WordDocument", "PowerPoint Document", "FileHeader", "Workbook"))):
                read_embedded(data, "object", draft, filename="object.doc")
            else:
                read_storage(container, [], draft)
    except OSError as cause:
        draft.unread(str(explain(cause)))


def read_storage(container: Any, path: Sequence[str], draft: Draft) -> None:
    """An object that is a folder of an OLE file."""

    def stream(name: str) -> bytes:
        return bytes(container.openstream([*path, name]).read()) if container.exists("/".join([*path, name])) else b""

    for name, extension in _WHOLE_FILES.items():
        if content := stream(name):
            read_embedded(content, "object", draft, filename=f"object.{extension}")
            return
    if packaged := _PACKAGED_FILE.match(content := stream("\x01Ole10Native")):
        start = packaged.end() + int.from_bytes(packaged[3], "little") + 4  # Past the path of a temporary copy.
        size = int.from_bytes(content[start - 4 : start], "little")
        name = decode(packaged[2] or packaged[1]).rpartition("\\")[2]
        read_embedded(content[start : start + size], name, draft)
    else:
        draft.unread("an embedded object")


def read_storages(container: Any, pattern: str, draft: Draft) -> None:
    """The objects of a Word or Excel 97 file. Equations are read with the text."""
    folders = {"/".join(path[:-1]) for path in container.listdir()}
    for folder in sorted(filter(re.compile(pattern).fullmatch, folders)):
        if not container.exists(f"{folder}/Equation Native"):
            read_storage(container, folder.split("/"), draft)
