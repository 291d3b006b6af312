"""Tokens saved on this machine, each in a file that only the user can read. Clients' configs hold no secret."""

import json
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_config_path

from ai_workspace.api.errors import SetupError
from ai_workspace.common.paths import write_whole
from ai_workspace.connect.state import digest


class Credentials(NamedTuple):
    url: str
    token: str
    # The rest is what `connect --undo` needs.
    token_id: str = ""
    created_files: tuple[str, ...] = ()
    instruction_files: tuple[str, ...] = ()
    # The client that it was saved for.
    client: str = ""

    @property
    def holder(self) -> str:
        """Stays the same when `connect` replaces a client's token."""
        return digest(self.url, self.client or self.token)


def folder() -> Path:
    return user_config_path("ai-workspace", appauthor=False)


def login_file() -> Path:
    return folder() / "login.json"


def agent_file(client: str) -> Path:
    return folder() / "agents" / f"{client}.json"


def load(path: Path) -> Credentials | None:
    try:
        saved = json.loads(path.read_bytes())
        created, blocks = (tuple(saved.get(name, ())) for name in ("created_files", "instruction_files"))
        return Credentials(
            str(saved["url"]), str(saved["token"]), saved.get("token_id", ""), created, blocks, path.stem
        )
    except FileNotFoundError:
        return None
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        raise SetupError(f"Cannot read {path}. Delete it, then log in or connect again.") from None


def require(path: Path) -> Credentials:
    if saved := load(path):
        return saved
    raise SetupError(f"This agent has no token on this machine. Run `ai-workspace connect {path.stem}`.")


def save(path: Path, credentials: Credentials) -> None:
    saved = {name: value for name, value in credentials._asdict().items() if name != "client"}
    write_whole(path, json.dumps(saved, indent=2).encode() + b"\n")
