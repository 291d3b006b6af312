"""What OAuth allows, as plain functions."""

import base64
import hmac
import re
from collections.abc import Collection, Mapping
from hashlib import sha256
from urllib.parse import urlencode, urlsplit

from ai_workspace.api.tokens import AGENT_SCOPES, Scope

ADVERTISED_SCOPES = AGENT_SCOPES
READ_ONLY_SCOPES: tuple[Scope, ...] = ("memory:read", "documents:read")
AUTH_METHODS = ("none", "client_secret_post", "client_secret_basic")

_LOOPBACK = re.compile(r"(http://(?:localhost|127\.0\.0\.1|\[::1\]))(?::[0-9]{1,5})?([/?][\w.~%/?=&+-]{0,400})?", re.A)
_KNOWN_CLIENTS = re.compile(
    r"https://chatgpt\.com/(?:connector_platform_oauth_redirect|connector/oauth/[\w-]{1,200})"
    r"|https://claude\.(?:ai|com)/api/mcp/auth_callback"
    r"|https://www\.cursor\.com/agents/mcp/oauth/callback"
    r"|cursor://anysphere\.cursor-mcp/oauth/callback",
    re.ASCII,
)


class OAuthError(Exception):
    """A refusal in the shape of RFC 6749. The description is ours, and never holds the caller's text."""

    def __init__(self, error: str, description: str, status: int = 400) -> None:
        super().__init__(description)
        self.error, self.description, self.status = error, description, status

    def body(self) -> dict[str, str]:
        return {"error": self.error, "error_description": self.description}


def resource_of(public_url: str) -> str:
    return f"{public_url}/mcp"


def challenge_header(public_url: str) -> str:
    metadata = f"{public_url}/.well-known/oauth-protected-resource/mcp"
    return f'Bearer resource_metadata="{metadata}", scope="{" ".join(ADVERTISED_SCOPES)}"'


def check_resource(asked: str | None, public_url: str) -> None:
    """Clients before revision 2025-06-18 name none, and some name the server without its path."""
    if asked and asked.lower().removesuffix("/") not in (resource_of(public_url), public_url):
        raise OAuthError("invalid_target", f"This server gives tokens only for {resource_of(public_url)}.")


def is_allowed_redirect(uri: str, owners_own: Collection[str]) -> bool:
    return uri in owners_own or is_loopback(uri) or bool(_KNOWN_CLIENTS.fullmatch(uri))


def is_loopback(uri: str) -> bool:
    return bool(_LOOPBACK.fullmatch(uri))


def is_registered(uri: str, registered: Collection[str]) -> bool:
    """Exact, apart from a loopback port, which a program picks anew each time (RFC 8252)."""
    return _without_loopback_port(uri) in map(_without_loopback_port, registered)


def _without_loopback_port(uri: str) -> str:
    parts = _LOOPBACK.fullmatch(uri)
    return parts[1] + (parts[2] or "/") if parts else uri


def check_authorization(asked: Mapping[str, str], public_url: str) -> None:
    """Scopes are not checked: the owner picks them, whatever the client asks for."""
    if asked.get("response_type") != "code":
        raise OAuthError("unsupported_response_type", "Use response_type=code.")
    is_s256 = asked.get("code_challenge_method") == "S256"
    if not is_s256 or not re.fullmatch(r"[\w-]{43}", asked.get("code_challenge", ""), re.ASCII):
        raise OAuthError("invalid_request", "Use PKCE, with code_challenge_method=S256.")
    check_resource(asked.get("resource"), public_url)


def proves(verifier: str, challenge: str) -> bool:
    if not re.fullmatch(r"[\w.~-]{43,128}", verifier, re.ASCII):
        return False
    made = base64.urlsafe_b64encode(sha256(verifier.encode()).digest()).rstrip(b"=")
    return hmac.compare_digest(made, challenge.encode())


def answer_address(redirect_uri: str, public_url: str, state: str | None, answer: Mapping[str, str]) -> str:
    """Errors too name their issuer (RFC 9207), which ChatGPT needs for its fixed redirect address."""
    query = {**answer, **({"state": state} if state else {}), "iss": public_url}
    return redirect_uri + ("&" if "?" in redirect_uri else "?") + urlencode(query)


def destination(redirect_uri: str) -> str:
    return urlsplit(redirect_uri).hostname or redirect_uri.partition(":")[0]


def suggested_name(client_name: str) -> str:
    name = "-".join(re.findall(r"\w+", client_name.casefold()))[:40].strip("-")
    # Claude Code, which has a token of its own, is claude-code.
    return {"claude": "claude-ai", "": "agent", "owner": "agent", "any": "agent"}.get(name, name)
