"""The rows below a header that are plainly no data."""

from workspace_search.tables.cells import filled, is_label, is_value, repeats
from workspace_search.tables.layout import Block

_SAMPLE_ROWS = 60
_HEADING_CHARACTERS = 80


def kinds_before_reading(block: Block) -> list[str]:
    """For each row: `header` (repeated), `note` (a lone remark or section name), `struck` or `data`."""
    headers = [row.cells for row in block.header]
    sample = [row.cells for row in block.body[:_SAMPLE_ROWS]]
    # In a list of names with few details, a lone name is data.
    is_dense = 2 * sum(filled(cells) > 1 and any(map(is_value, cells)) for cells in sample) >= len(sample)
    return [_kind(row.cells, headers, is_dense) for row in block.body]


def sections(block: Block, kinds: list[str]) -> list[str]:
    """For each row, the lone line that last stood above it. Nothing if no such line stands above data."""
    if "note" not in kinds or "data" not in kinds[kinds.index("note") :]:
        return []
    headings, heading = [], max(block.titles[-1].cells) if block.titles else ""
    for row, kind in zip(block.body, kinds, strict=True):
        if kind == "note":
            heading = max(row.cells)
        headings.append(heading[:_HEADING_CHARACTERS])
    return headings


def _kind(cells: list[str], headers: list[list[str]], is_dense: bool) -> str:
    if cells[0] and cells[-1] and len(cells) > 1 and cells[0][0] != "~" and all(cells[0] != h[0] for h in headers):
        return "data"
    if any(repeats(cells, header) for header in headers):
        return "header"
    if filled(cells) == 1 and is_dense and is_label(max(cells)):
        return "note"
    is_struck = all(not cell or (cell.startswith("~~") and cell.endswith("~~")) for cell in cells)
    return "struck" if is_struck else "data"
