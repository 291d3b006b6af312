"""The addresses that the owner may set, checked at start-up."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator
from pydantic_settings import NoDecode

_ORIGIN = re.compile(r"(https?)://([a-z0-9_.-]+|\[[0-9a-f:]+\])(:[0-9]{1,5})?")
_REDIRECT = re.compile(r"(?!javascript:|data:|file:|http:)[a-z][a-z0-9+.-]*://[\w.~%:/?=&+-]+", re.ASCII)


def _origin(url: str) -> str:
    parts = _ORIGIN.fullmatch(url.strip().lower().rstrip("/").removesuffix("/mcp"))
    if not parts:
        raise ValueError("give a scheme and a host with no path, such as https://hub.example.com")
    return parts[0].removesuffix(":443" if parts[1] == "https" else ":80")


def _secure(url: str) -> str:
    if not re.fullmatch(r"https://.+|http://(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", url):
        raise ValueError("OAuth needs an HTTPS address, such as https://hub.example.com")
    return url


def _listed(given: Any) -> Any:
    return given.replace(",", " ").split() if isinstance(given, str) else given


def _redirects(given: Any) -> Any:
    uris = _listed(given)
    if not all(_REDIRECT.fullmatch(uri) for uri in uris):
        raise ValueError("give whole HTTPS addresses, or addresses in an app's own scheme, with commas between")
    return uris


Origin = Annotated[str, AfterValidator(_origin)]
SecureOrigin = Annotated[Origin, AfterValidator(_secure)]
Origins = Annotated[tuple[Origin, ...], NoDecode, BeforeValidator(_listed)]
Redirects = Annotated[tuple[str, ...], NoDecode, BeforeValidator(_redirects)]
