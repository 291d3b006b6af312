"""Word documents saved as one XML file, in the form of Word 2003 or of later versions."""

import base64
import io
import zipfile
from functools import partial

from lxml import etree
from unstructured.documents.elements import Element

from ..draft import Draft
from ..elements import Enclosed, prose
from . import docx, read_picture
from .colours import UNTOLD
from .docx_colours import paper_of
from .docx_styles import Styles, value
from .flow import distinct, labelled
from .package import Node, attribute, child, local, parse_file
from .text import text_of

_NOTES = {"footnote": "footnote", "endnote": "endnote", "Word.Comment": "comment"}


def read(data: bytes, draft: Draft) -> None:
    root = parse_file(text_of(data, draft))
    if local(root.tag) == "package":
        docx.read(_zipped(root), draft)
        return
    styles = child(root, "styles")
    flow = _Word2003(Styles(b"" if styles is None else etree.tostring(styles), b""), draft)
    flow.paper = UNTOLD if child(root, "bgPict") is not None else paper_of([etree.tostring(root)])
    draft.title = root.findtext("{*}DocumentProperties/{*}Title") or ""

    def margins(tag: str, label: str) -> list[Element]:
        return distinct(block for part in root.iter(f"{{*}}{tag}") for block in labelled(label, flow.blocks(part)))

    draft.extend([*margins("hdr", "header"), *flow.blocks(root.iterfind("{*}body")), *margins("ftr", "footer")])


def _zipped(package: Node) -> bytes:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for part in package.iterfind("{*}part"):
            markup = part.find("{*}xmlData/*")
            content = (
                base64.b64decode(part.findtext("{*}binaryData") or "") if markup is None else etree.tostring(markup)
            )
            archive.writestr(attribute(part, "name").lstrip("/"), content)
    return file.getvalue()


class _Word2003(docx.Word):
    ENCLOSING = frozenset({"binData", "OLEObject"})

    def __init__(self, styles: Styles, draft: Draft) -> None:
        super().__init__(styles)
        self._draft = draft

    def enclosed(self, node: Node, name: str) -> list[Element]:
        if name == "OLEObject":
            return [Enclosed(partial(self._draft.unread, "an embedded object"))]
        return [Enclosed(partial(read_picture, base64.b64decode(node.text or ""), self._draft))]

    def inline(self, node: Node, name: str, anchored: list[Element]) -> str:
        kind = attribute(node, "type") if name == "annotation" else name
        if kind in _NOTES:
            anchored += labelled(_NOTES[kind], self.blocks(node))
            return ""
        return "" if kind == "Word.Deletion" else super().inline(node, name, anchored)

    def styled(self, node: Node, text: str) -> Element:
        block, label = super().styled(node, text), value(node, "pPr", "listPr", "t")
        return prose(f"{label} {block.text}") if label and block.text else block
