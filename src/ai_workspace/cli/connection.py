"""Finds the gateway and a token: from AIW_URL and AIW_TOKEN, else from `login`, else from a stack on this machine."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

import typer

from ai_workspace.api.errors import InvalidRequest, SetupError
from ai_workspace.common.client import Client
from ai_workspace.common.decoding import decoded
from ai_workspace.connect import credentials
from ai_workspace.connect.credentials import Credentials

_CONTAINER_SECRETS = Path("/run/secrets")


def named_url() -> str | None:
    """The gateway that the user chose or runs, if there is one."""
    # AIW_HOME names one stack, which counts for more than an earlier login.
    named_stack = _local_stack()[0] if os.environ.get("AIW_HOME") else None
    url = os.environ.get("AIW_URL") or named_stack or (_login() or Credentials("", "")).url or _local_stack()[0]
    return checked_url(url, "Set AIW_URL to") if url else None


def gateway_url() -> str:
    return named_url() or checked_url(f"http://127.0.0.1:{os.environ.get('AIW_PORT') or 8765}", "Set AIW_URL to")


def checked_url(url: str, advice: str) -> str:
    try:
        parts = urlsplit(url.strip())
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable:
        raise SetupError(f"{advice} the gateway's address, such as http://nas.lan:8765.")
    # People paste the address that they gave their agent.
    return url.strip().rstrip("/").removesuffix("/mcp")


def in_container() -> bool:
    """Whether this runs in one of the stack's own containers."""
    return (_CONTAINER_SECRETS / "internal_secret").exists()


def owner_token() -> str | None:
    """The owner token of the stack that runs here, if one does."""
    mounted = _CONTAINER_SECRETS / "owner_token"
    return mounted.read_text() if mounted.exists() else _local_stack()[1]


def read_token(prompt: str) -> str:
    """Typed or piped in. Never an argument, which other users and the shell's history would see."""
    if sys.stdin.isatty():
        given = str(typer.prompt(prompt, hide_input=True, err=True))
    else:
        given = decoded(sys.stdin.buffer.read()).text
    if not (token := given.strip("\ufeff \t\r\n")):
        raise InvalidRequest(f"Type the {prompt.lower()}, or send it on standard input.", field="token")
    return token


def server(url: str | None = None) -> Credentials:
    """A saved token goes only to the server that it came from, and this machine's owner token never to another."""
    url = url or gateway_url()
    is_for_another = os.environ.get("AIW_URL") and url != gateway_url()
    token = "" if is_for_another else os.environ.get("AIW_TOKEN", "").strip()
    if not token and url != _local_stack()[0] and (login := _login()) and login.url == url:
        token = login.token
    if not token and (urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1") or url == _local_stack()[0]):
        token = owner_token() or os.environ.get("AIW_OWNER_TOKEN", "")
    if not token or not token.isascii():
        raise SetupError(
            "Run `ai-workspace login`, or set AIW_URL and AIW_TOKEN, or start a server here with `make dev`."
        )
    return Credentials(url, token)


def as_agent() -> Credentials:
    """For what a model drives. A saved login and this machine's stack hold the owner's token, so neither is used."""
    token = os.environ.get("AIW_TOKEN", "").strip()
    if not (token and token.isascii()):
        raise SetupError(
            "This needs an agent's token. Run `ai-workspace connect CLIENT` and add --client CLIENT, "
            "or set AIW_TOKEN to one from `ai-workspace token create NAME`."
        )
    return Credentials(gateway_url(), token)


def gateway(url: str | None = None, *, timeout: float = 60) -> Client:
    """A client for the routes under /api/v1."""
    url, token = server(url)[:2]
    unreachable = f"No gateway answers at {url}. Check AIW_URL and that it runs."
    return Client(f"{url}/api/v1", token, unreachable=unreachable, timeout=timeout)


def _login() -> Credentials | None:
    return credentials.load(credentials.login_file())


def _local_stack() -> tuple[str | None, str | None]:
    if sys.platform == "win32":
        return None, None
    from ai_workspace.cli.local.home import Home

    home = Home.from_environment()
    url = home.running_url()
    return url, home.owner_token if url else None
