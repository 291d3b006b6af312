"""Whether a page's scripts put text on it. They are never run."""

import re

from .package import Node

_WRITES = re.compile(
    r"document\.write(?:ln)?\s*\(|\.(?:innerHTML|outerHTML|innerText|textContent)\s*\+?=(?!=)"
    r"|\.(?:insertAdjacent(?:HTML|Text)|createTextNode)\s*\(|\)\.(?:html|text)\(\s*[^\s)]"
)
_MOUNT_POINTS = "//app-root | //*[@id='root' or @id='app' or @id='__next' or @id='__nuxt']"
_SHOWN_TEXT = "//body//text()[normalize-space()][not(ancestor::script or ancestor::style or ancestor::noscript)]"


def is_written_by_scripts(root: Node) -> bool:
    scripts = [each for each in root.iter("script") if "json" not in each.get("type", "")]
    if any(_WRITES.search(code) for code in [*(each.text or "" for each in scripts), *root.xpath("//body/@onload")]):
        return True
    if not scripts:
        return False
    is_shell = any(not "".join(each.itertext()).strip() for each in root.xpath(_MOUNT_POINTS))
    return is_shell or (any(each.get("src") for each in scripts) and not root.xpath(_SHOWN_TEXT))
