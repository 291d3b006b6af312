"""Reads the manual as its tests need it."""

import re

from tests.support.commands import CHECKOUT

DOCS = CHECKOUT / "docs"


def code_blocks(text, language):
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def code_block(page, heading, language="sh"):
    """The first one after the heading."""
    return code_blocks((DOCS / page).read_text().partition(f"## {heading}\n")[2], language)[0]
