"""What a browser's headers say about where a request comes from, directly or through a proxy."""

import re
from urllib.parse import urlsplit

from starlette.datastructures import Headers


def is_foreign(headers: Headers) -> bool:
    origin = headers.get("Origin")
    # A proxy may rewrite Host. No page can set Sec-Fetch-Site, nor send X-Forwarded-Host to another site unasked.
    if origin is None or headers.get("Sec-Fetch-Site") == "same-origin":
        return False
    own = {first_value(headers, "Host"), first_value(headers, "X-Forwarded-Host")} - {""}
    try:
        return urlsplit(origin).netloc.lower() not in own
    except ValueError:
        return True


def is_https(headers: Headers) -> bool:
    if origin := headers.get("Origin"):
        return origin.startswith("https://")
    return first_value(headers, "X-Forwarded-Proto") == "https"


def local_path(wanted: str | None, otherwise: str = "/") -> str:
    """`wanted` if it leads to this server. Browsers read a backslash as a slash, and skip tabs and line breaks."""
    return wanted if wanted and re.fullmatch(r"/(?!/)[^\\\x00-\x1f\x7f]*", wanted) else otherwise


def first_value(headers: Headers, name: str) -> str:
    """In lower case. Each proxy adds its own after a comma."""
    return headers.get(name, "").partition(",")[0].strip().lower()
