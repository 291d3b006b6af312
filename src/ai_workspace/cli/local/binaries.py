"""Gets Postgres, Redis and Meilisearch from conda-forge, once for each user."""

import asyncio
import fcntl
import os
import sys
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from ai_workspace.common.errors import SetupError

_PACKAGES = {"postgres": "postgresql 18.*", "redis": "redis-server >=8", "meilisearch": "meilisearch"}


def install(server: str) -> Path:
    """Returns the folder that holds the server's programs."""
    # Postgres refuses to run as root, and its stand-in user cannot see into root's home.
    cache = site_cache_path("ai-workspace") if os.geteuid() == 0 else user_cache_path("ai-workspace")
    prefix = cache / server
    finished = prefix / ".installed"
    if not finished.exists():
        mask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with (cache / "install.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not finished.exists():
                    _download(server, prefix)
                    finished.touch()
        finally:
            os.umask(mask)
    return prefix / "bin"


def _download(server: str, prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        wanted = [_PACKAGES[server]]
        records = await rattler.solve(["conda-forge"], wanted, virtual_packages=rattler.VirtualPackage.detect())
        await rattler.install(records, prefix, show_progress=False)

    print(f"Getting {server} from conda-forge. This happens once.", file=sys.stderr)
    try:
        asyncio.run(solve_and_install())
    except Exception as error:  # rattler's exceptions share no base class.
        raise SetupError(
            f"Could not get {server} from conda-forge: {error}\n"
            f"Check the network, or name a server of your own in AIW_{server.upper()}_URL."
        ) from None
