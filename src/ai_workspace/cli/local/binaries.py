"""Gets Postgres, Redis and Meilisearch from conda-forge, and the model from Hugging Face, once for each user."""

import asyncio
import fcntl
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from platformdirs import site_cache_path, user_cache_path

from ai_workspace.api.embedding import MODEL
from ai_workspace.api.errors import SetupError

_PACKAGES = {
    "postgres": ["postgresql 18.*", "pgvector >=0.8"],
    "redis": ["redis-server >=8"],
    "meilisearch": ["meilisearch"],
}


def install(server: str) -> Path:
    """Returns the folder that holds the server's programs."""
    return _once(server, " ".join(_PACKAGES[server]), lambda prefix: _download(server, prefix)) / "bin"


def install_model() -> Path:
    return _once("model", MODEL, _prepare_model)


def _once(name: str, edition: str, fill: Callable[[Path], None]) -> Path:
    """A folder is filled again when a release wants another edition in it."""
    # Postgres refuses to run as root, and its stand-in user cannot see into root's home.
    cache = site_cache_path("ai-workspace") if os.geteuid() == 0 else user_cache_path("ai-workspace")
    prefix = cache / name
    finished = prefix / ".installed"

    def is_current() -> bool:
        return finished.exists() and finished.read_text() == edition

    if not is_current():
        mask = os.umask(0o022)
        try:
            prefix.mkdir(parents=True, exist_ok=True)
            with (cache / "install.lock").open("w") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                if not is_current():
                    fill(prefix)
                    finished.write_text(edition)
        finally:
            os.umask(mask)
    return prefix


def _prepare_model(folder: Path) -> None:
    print("Getting the embedding model (220 MB) from Hugging Face. This happens once.", file=sys.stderr)
    if subprocess.run([sys.executable, "-m", "workspace_embedder.prepare", folder], check=False).returncode:
        raise SetupError("Could not get the embedding model. The lines above say why.")


def _download(server: str, prefix: Path) -> None:
    import rattler

    async def solve_and_install() -> None:
        wanted = _PACKAGES[server]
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
