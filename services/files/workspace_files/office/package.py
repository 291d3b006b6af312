"""An Office file as its ZIP of parts. Those that are not edited keep their bytes."""

import io
import posixpath
import re
import zipfile
from typing import Any, TypeAlias

from lxml import etree

from ai_workspace.api.documents import Encrypted
from ai_workspace.api.errors import InvalidRequest, TooLarge
from ai_workspace.api.office import WouldLose

Node: TypeAlias = Any  # An lxml element.

_MAX_UNPACKED_BYTES = 512 * 1024 * 1024
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def local(node: Node) -> str:
    return node.tag.rpartition("}")[2] if isinstance(node.tag, str) else ""


def like(node: Node, name: str, **attributes: str) -> Node:
    """A new element in the namespace of `node`, which differs between the strict and the usual format."""
    return node.makeelement(f"{{{etree.QName(node).namespace}}}{name}", attributes)


def set_text(node: Node, text: str) -> None:
    node.text = text
    node.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def checked_text(text: str, field: str) -> str:
    if _NOT_XML.search(text):
        raise InvalidRequest("Remove the control characters: Office files cannot hold them.", field=field)
    return re.sub(r"\r\n?", "\n", text)


class Package:
    def __init__(self, data: bytes) -> None:
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise Encrypted("The file has a password, or is in the format of Office 2003. Save a plain copy.")
        self._archive = zipfile.ZipFile(io.BytesIO(data))
        if sum(entry.file_size for entry in self._archive.infolist()) > _MAX_UNPACKED_BYTES:
            raise TooLarge(f"The file unpacks to more than {_MAX_UNPACKED_BYTES >> 20} MiB.")
        if any(name.startswith("_xmlsignatures/") for name in self._archive.namelist()):
            raise WouldLose("The file would lose its digital signature.")
        self._parsed: dict[str, Node] = {}
        self._as_read: dict[str, bytes] = {}
        self._removed: set[str] = set()

    def xml(self, part: str) -> Node:
        """What is changed in it is saved."""
        if part not in self._parsed:
            parser = etree.XMLParser(resolve_entities=False, no_network=True, huge_tree=True)
            self._parsed[part] = etree.fromstring(self._archive.read(part), parser)
            self._as_read[part] = self._serialised(part)
        return self._parsed[part]

    def links(self, part: str, *kinds: str) -> dict[str, str]:
        """The parts of these kinds that `part` refers to, by id. "" is the package itself."""
        return {link.get("Id"): self._target(part, link) for link in self._links(part, kinds)}

    def main_part(self) -> str:
        [part] = self.links("", "officeDocument").values()
        return part

    def remove(self, part: str, kind: str) -> None:
        """Removes the parts of this kind that `part` refers to."""
        for link in self._links(part, (kind,)):
            self._removed.add(target := self._target(part, link))
            link.getparent().remove(link)
            types = self.xml("[Content_Types].xml")
            types[:] = [each for each in types if each.get("PartName") != f"/{target}"]

    def saved(self) -> bytes:
        with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
            for entry in self._archive.infolist():
                if (name := entry.filename) not in self._removed:
                    is_edited = name in self._parsed and (edited := self._serialised(name)) != self._as_read[name]
                    copy = zipfile.ZipInfo(name, entry.date_time)
                    archive.writestr(copy, edited if is_edited else self._archive.read(entry), entry.compress_type)
        return saved.getvalue()

    def _links(self, part: str, kinds: tuple[str, ...]) -> list[Node]:
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        links = self.xml(listing) if listing in self._archive.namelist() else ()
        return [link for link in links if link.get("Type", "").rpartition("/")[2] in kinds]

    @staticmethod
    def _target(part: str, link: Node) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(part), str(link.get("Target")))).lstrip("/")

    def _serialised(self, part: str) -> bytes:
        tree = self._parsed[part].getroottree()
        return bytes(etree.tostring(tree, xml_declaration=True, encoding="UTF-8", standalone=True))
