"""Any XML, such as an electronic tax invoice: each value on a line after its name."""

from collections.abc import Iterator

from ..draft import Draft, clean, one_line
from ..marks import unread
from ..model import ExtractionError
from .package import Node, local, parse_file
from .text import text_of

_SIGNATURE = "{http://www.w3.org/2000/09/xmldsig#}Signature"
_ENCODED_CHARACTERS = 1000  # A word this long is an encoded file.
_DEEPEST_INDENT = 12
# What Korea's printed tax invoice calls these, and so what people search for.
_TAX_INVOICE = {
    "TaxInvoice": "전자세금계산서", "IssueID": "승인번호", "InvoicerParty": "공급자", "InvoiceeParty": "공급받는자",
    "ChargeTotalAmount": "공급가액", "TaxTotalAmount": "세액", "GrandTotalAmount": "합계금액",
    "TaxInvoiceTradeLineItem": "품목",
}  # fmt: skip


def read(data: bytes, draft: Draft) -> None:
    text = text_of(data, draft)
    try:
        root = parse_file(text)
    except ExtractionError:
        draft.add_verbatim(clean(text))  # A fragment or a log is still worth finding.
        return
    draft.add("\n".join(_lines(root, 0, _TAX_INVOICE if local(root.tag) == "TaxInvoice" else {})))


def _lines(node: Node, depth: int, glossary: dict[str, str]) -> Iterator[str]:
    name, indent = local(node.tag), " " * min(depth, _DEEPEST_INDENT)
    if not name or node.tag == _SIGNATURE:
        return
    settings = (f'{local(key)}="{_value(value)}"' for key, value in node.items() if "XMLSchema-instance" not in key)
    label = " ".join([f"{name} ({glossary[name]})" if name in glossary else name, *settings])
    yield f"{indent}{label}: {text}" if (text := _value(node.text)) else indent + label
    for inner in node:
        yield from _lines(inner, depth + 1, glossary)
        if tail := _value(inner.tail):
            yield f"{indent} {tail}"


def _value(text: str | None) -> str:
    text = one_line(text or "")
    return unread("encoded data") if len(text) > _ENCODED_CHARACTERS and text.isascii() and " " not in text else text
