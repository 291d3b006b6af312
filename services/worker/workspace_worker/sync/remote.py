"""What a remote's address may be, and whether it is GitHub's. No I/O."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import SplitResult, urlsplit

from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.sync import GITHUB_NAME

_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_WORD = r"\w[\w.-]*"
_SCP_FORM = re.compile(rf"(?:{_WORD}@)?({_WORD}):(?![:-]|//)(\S+)", re.ASCII)
_FORMS = "Use an address such as https://host/owner/name.git or git@host:owner/name.git, or a folder's full path."


@dataclass(frozen=True)
class Remote:
    address: str
    transport: Literal["http", "ssh", "file"]
    github: str | None = None

    @property
    def origin(self) -> str:
        return "{0.scheme}://{0.netloc}".format(urlsplit(self.address))


def github_address(name: str, github_url: str, *, over_ssh: bool) -> str:
    path = f"{name.removesuffix('.git')}.git"
    return f"git@{urlsplit(github_url).hostname}:{path}" if over_ssh else f"{github_url.rstrip('/')}/{path}"


def read_remote(address: str, github_url: str) -> Remote:
    if not address.isprintable():
        raise _refused(_FORMS)
    if address.startswith(("/", "file:///")):
        return Remote(address, "file")
    if short := _SCP_FORM.fullmatch(address):
        if "@" in short[2]:
            raise _refused("Take the password out of the address. SSH uses this server's deploy key.")
        return Remote(address, "ssh", _github_name(short[1], short[2], github_url))
    parts = _url(address)
    transport: Literal["http", "ssh"] = "ssh" if parts.scheme == "ssh" else "http"
    if parts.password is not None or (transport == "http" and parts.username is not None):
        raise _refused("Take the user name and the token out of the address. Send them as username and token.")
    if parts.scheme == "http" and parts.hostname not in _LOOPBACK:
        raise _refused("Use https or SSH. Plain http would carry memory and the token unencrypted.")
    return Remote(address, transport, _github_name(parts.hostname or "", parts.path, github_url))


def _url(address: str) -> SplitResult:
    try:
        parts = urlsplit(address)
        has_host = re.fullmatch(r"[\w:][\w.:-]*", parts.hostname or "", re.ASCII) and parts.port != 0
    except ValueError:
        raise _refused(_FORMS) from None
    if not address.startswith(("https://", "http://", "ssh://")) or not has_host or re.search("[ ?#]|//-", address):
        raise _refused(_FORMS)
    return parts


def _github_name(host: str, path: str, github_url: str) -> str | None:
    if re.sub(r"^(www|ssh)\.", "", host.lower().rstrip(".")) != urlsplit(github_url).hostname:
        return None
    name = path.strip("/").removesuffix(".git")
    if not re.fullmatch(GITHUB_NAME, name):
        raise _refused("Use the repository's own address, which ends in OWNER/NAME.")
    return name


def _refused(message: str) -> InvalidRequest:
    return InvalidRequest(message, field="remote")
