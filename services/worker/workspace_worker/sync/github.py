"""Asks GitHub whether a repository is private. Anything but a clear yes stops the push."""

from datetime import UTC, datetime, timedelta

import httpx2

from ai_workspace import __version__
from ai_workspace.api.errors import HubError, NotAllowed, Unavailable

_NOT_PUSHED = "so nothing was pushed"
_SHORTEST_WAIT, _LONGEST_WAIT = timedelta(minutes=1), timedelta(hours=1)


class RateLimited(HubError):
    code = "github_rate_limit"

    def __init__(self, until: datetime) -> None:
        super().__init__(f"GitHub's rate limit is reached, {_NOT_PUSHED}. Sync goes on after {until:%H:%M} UTC.")
        self.until = until


def confirm_private(api_url: str, name: str, token: str | None, *, confirmed: bool) -> None:
    """A deploy key cannot use the API, so without a token the owner's word stands until GitHub contradicts it."""
    headers = {"Accept": "application/vnd.github+json", "User-Agent": f"ai-workspace-hub/{__version__}"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    try:
        # A renamed repository answers with a redirect.
        reply = httpx2.get(f"{api_url.rstrip('/')}/repos/{name}", headers=headers, timeout=20, follow_redirects=True)
    except httpx2.HTTPError:
        raise Unavailable(f"GitHub's API cannot be reached to confirm privacy, {_NOT_PUSHED}.") from None
    facts = _facts(reply)
    match reply.status_code:
        case 200 if facts.get("private") is True and facts.get("visibility", "private") == "private":
            return
        case 200 if "private" in facts:
            raise NotAllowed(f"The repository is not private, {_NOT_PUSHED}. Make it private on GitHub.")
        case 404 if not token and "message" in facts:
            if confirmed:
                return
            # An internal repository, which a whole company can read, is hidden from strangers too.
            raise NotAllowed(
                f"Without a token, GitHub does not say whether the repository is private, {_NOT_PUSHED}. Check that "
                f"it is private and not internal, and run `ai-workspace bind-github {name} --confirm-private`."
            )
        case 403 | 429 if _is_rate_limit(reply, facts):
            raise RateLimited(datetime.now(UTC) + _wait(reply))
        case 401 | 403 | 404:
            raise NotAllowed(
                f"GitHub did not show the repository (HTTP {reply.status_code}), {_NOT_PUSHED}. "
                "Check its name, and bind again with a token that has access to it and has not expired."
            )
    raise Unavailable(
        f"GitHub did not say whether the repository is private (HTTP {reply.status_code}), {_NOT_PUSHED}."
    )


def _facts(reply: httpx2.Response) -> dict[str, object]:
    try:
        facts = reply.json()
    except ValueError:
        return {}
    return facts if isinstance(facts, dict) else {}


def _is_rate_limit(reply: httpx2.Response, facts: dict[str, object]) -> bool:
    is_spent = reply.headers.get("x-ratelimit-remaining") == "0" or "retry-after" in reply.headers
    return is_spent or reply.status_code == 429 or "rate limit" in str(facts.get("message")).lower()


def _wait(reply: httpx2.Response) -> timedelta:
    after, reset = reply.headers.get("retry-after", ""), reply.headers.get("x-ratelimit-reset", "")
    if after.isdecimal():
        seconds = float(after)
    elif reset.isdecimal() and reply.headers.get("x-ratelimit-remaining") == "0":
        seconds = float(reset) - datetime.now(UTC).timestamp()
    else:
        return _SHORTEST_WAIT
    return timedelta(seconds=min(max(seconds, 0), _LONGEST_WAIT.total_seconds()))
