"""Generates the stack's secrets once, and hands each audience a folder with only those it needs.

`python -m ai_workspace.secrets FOLDER POSTGRES_DATA` is the compose stack's first step.
"""

import os
import re
import secrets
import sys
from collections.abc import Mapping
from pathlib import Path

from ai_workspace.api.errors import SetupError
from ai_workspace.api.operation import DATABASE_SERVICES
from ai_workspace.common.paths import write_whole

# The folder that keeps every generated secret. Only the set-up steps read it.
SETUP = "setup"
_SHARED = {
    "postgres": ("postgres_password",),
    "meilisearch": ("meilisearch_key",),
    "flower": ("redis_password", "flower_password"),
    "memory": ("internal_secret",),
    "embedder": ("internal_secret",),
    "files": ("internal_secret",),
    "search": ("internal_secret", "redis_password", "meilisearch_key"),
    "worker": ("internal_secret", "redis_password", "backup_password"),
    "gateway": ("internal_secret", "flower_password", "owner_token"),
}


def write_secrets(folder: Path, *, postgres_data: Path, presets: Mapping[str, str]) -> dict[str, str]:
    """Returns the secrets in force. A preset is used in place of the generated one for as long as it is given."""
    if "owner_token" in presets and not re.fullmatch("[!-~]+", presets["owner_token"]):
        raise SetupError("AIW_OWNER_TOKEN may hold only ASCII letters, digits and punctuation, with no spaces.")
    _keep_postgres_password(folder, postgres_data)
    names = {name for shared in _SHARED.values() for name in shared}
    names |= {f"{service}_database_password" for service in DATABASE_SERVICES}
    values = {name: _generate_once(folder / SETUP / name) for name in names} | dict(presets)
    for audience, shared in _SHARED.items():
        for name in shared:
            _write(folder / audience / name, values[name])
    for service in DATABASE_SERVICES:
        _write(folder / service / "database_password", values[f"{service}_database_password"])
    _write(folder / SETUP / "admin_password", values["postgres_password"])
    _write(folder / "redis" / "redis.conf", f'requirepass "{values["redis_password"]}"\nsave ""\nappendonly no\nhz 1\n')
    return values


def _keep_postgres_password(folder: Path, postgres_data: Path) -> None:
    """Every other secret can be replaced; this one is known to the database, and a new one would lock us out."""
    kept, copy = folder / SETUP / "postgres_password", folder / "postgres" / "postgres_password"
    if kept.exists():
        return
    if copy.exists():
        _write(kept, copy.read_text())
    elif postgres_data.exists() and any(postgres_data.rglob("PG_VERSION")):
        raise SetupError(
            "The database exists but its password is gone. Nothing was changed. "
            'See "Lost secrets" in docs/install.md to get back in.'
        )


def _generate_once(path: Path) -> str:
    if not path.exists():
        _write(path, ("aiw_" if path.name == "owner_token" else "") + secrets.token_hex(24))
    return path.read_text().strip()


def _write(path: Path, value: str) -> None:
    if not (path.exists() and path.read_text() == value):
        # Readable by any user id: what guards a secret is who can reach its folder.
        write_whole(path, value.encode(), mode=0o644, keep_mode=False)


if __name__ == "__main__":
    preset = os.environ.get("AIW_OWNER_TOKEN")
    try:
        write_secrets(
            Path(sys.argv[1]), postgres_data=Path(sys.argv[2]), presets={"owner_token": preset} if preset else {}
        )
    except SetupError as error:
        sys.exit(error.message)
