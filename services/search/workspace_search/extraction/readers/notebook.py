"""Jupyter notebooks: each cell's source, and what it printed."""

import json
from typing import Any

from ..draft import Draft
from ..model import damaged
from .mail import write_html
from .text import text_of


def read(data: bytes, draft: Draft) -> None:
    notebook = json.loads(text_of(data, draft))
    if "cells" not in notebook:
        raise damaged("it has no cells")
    for cell in notebook["cells"]:
        source = "".join(cell.get("source", ""))
        draft.add(source, heading=cell.get("cell_type") == "markdown" and source.startswith("#"))
        for output in cell.get("outputs", ()):
            _write_output(output, draft)


def _write_output(output: dict[str, Any], draft: Draft) -> None:
    forms = output.get("data", {})
    if any(kind.startswith("image/") for kind in forms):
        draft.unread("a picture")
    elif "<table" in (markup := "".join(forms.get("text/html", ""))):
        write_html(markup, draft)
    elif text := "".join(output.get("text") or forms.get("text/plain") or output.get("evalue") or "").strip():
        draft.add(f"[output] {text}")
