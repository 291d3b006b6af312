"""The token and the deploy key. They are kept in the worker's own folder, and reach git through its environment."""

import os
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import TypeAdapter, ValidationError

from ai_workspace.api.errors import SetupError
from ai_workspace.common.paths import write_whole
from workspace_worker.sync.remote import Remote

# Git runs this with the shell, whose command line then holds the variables' names only.
_HELPER = """!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$AIW_GIT_USER" "$AIW_GIT_TOKEN"; }; f"""
_SSH_OPTIONS = (
    "IdentitiesOnly=yes",
    "BatchMode=yes",
    "StrictHostKeyChecking=accept-new",
    "ConnectTimeout=20",
    "ServerAliveInterval=20",
)


@dataclass(frozen=True)
class Token:
    """It is given to this remote and to no other."""

    remote: str
    username: str
    secret: str = field(repr=False)


_TOKEN_FILE = TypeAdapter(Token)


@dataclass(frozen=True)
class Credentials:
    folder: Path

    def save_token(self, token: Token) -> None:
        write_whole(self.folder / "token.json", _TOKEN_FILE.dump_json(token), keep_mode=False, folder_mode=0o700)

    def delete_token(self) -> None:
        (self.folder / "token.json").unlink(missing_ok=True)

    def token_for(self, remote: Remote) -> Token | None:
        try:
            token = _TOKEN_FILE.validate_json((self.folder / "token.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None
        return token if token.remote == remote.address else None

    def deploy_key(self) -> str:
        """The public half. The pair is made when it is first needed, and then kept."""
        keys = self.folder / "ssh"
        if not keys.exists():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.folder) as scratch:
                draft = Path(scratch, "ssh")
                draft.mkdir(mode=0o700)
                command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "ai-workspace-hub", "-f", "key"]
                try:
                    subprocess.run(command, cwd=draft, check=True, capture_output=True, timeout=30)
                    draft.rename(keys)
                except (OSError, subprocess.SubprocessError):
                    if not keys.exists():
                        raise SetupError("Could not make a deploy key. Install OpenSSH, or use a token.") from None
        return (keys / "key.pub").read_text().strip()

    def for_git(self, remote: Remote) -> tuple[dict[str, str], dict[str, str]]:
        """Git's settings, and its environment."""
        if remote.transport == "ssh":
            self.deploy_key()
            keys = str(self.folder.absolute() / "ssh").replace("%", "%%")
            options = (*_SSH_OPTIONS, f'IdentityFile="{keys}/key"', f'UserKnownHostsFile="{keys}/known_hosts"')
            command = ["ssh", "-F", os.devnull, *(part for option in options for part in ("-o", option))]
            return {}, {"GIT_SSH_COMMAND": shlex.join(command), "GIT_SSH_VARIANT": "ssh"}
        if token := self.token_for(remote):
            environment = {"AIW_GIT_USER": token.username, "AIW_GIT_TOKEN": token.secret}
            return {f"credential.{remote.origin}.helper": _HELPER}, environment
        return {}, {}
