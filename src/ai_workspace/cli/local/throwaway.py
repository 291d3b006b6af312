"""A stack that leaves nothing behind, for the demo, the tests and the benchmarks."""

import secrets
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import httpx2

from ai_workspace.cli.local.home import Home
from ai_workspace.cli.local.programs import PROGRAMS
from ai_workspace.cli.local.stack import Stack

# The only settings of the owner's that a throwaway stack takes.
OWN_SERVERS = ("AIW_POSTGRES_URL", "AIW_REDIS_URL", "AIW_MEILISEARCH_URL", "AIW_MEILISEARCH_KEY", "AIW_MODEL")


@contextmanager
def throwaway_stack(
    documents: Mapping[str, str], settings: Mapping[str, str], programs: Collection[str] = PROGRAMS
) -> Iterator[Stack]:
    """`documents` are text files by name. On servers that `settings` name, it has its own database and index."""
    database = f"throwaway_{secrets.token_hex(4)}"
    with TemporaryDirectory(prefix="ai-workspace-") as scratch:
        folder = Path(scratch, "documents")
        folder.mkdir()
        for name, text in documents.items():
            (folder / name).write_text(text, encoding="utf-8")
        chosen = {"AIW_PORT": "0", "AIW_DOCUMENTS": str(folder), **settings}
        stack = Stack(Home(Path(scratch, "home")), chosen, programs, database=database)
        try:
            with stack:
                yield stack
        finally:
            _remove_from_own_servers(settings, database)


def _remove_from_own_servers(settings: Mapping[str, str], database: str) -> None:
    if url := settings.get("AIW_POSTGRES_URL"):
        import psycopg

        from ai_workspace.common.server.provision import remove

        # When the server cannot be reached, the start has already said so.
        with suppress(psycopg.OperationalError):
            remove(urlsplit(url)._replace(path=f"/{database}").geturl())
    if url := settings.get("AIW_MEILISEARCH_URL"):
        headers = {"Authorization": f"Bearer {settings.get('AIW_MEILISEARCH_KEY') or 'none'}"}
        with suppress(httpx2.HTTPError), httpx2.Client(base_url=url, headers=headers, trust_env=False) as client:
            for index in client.get("/indexes", params={"limit": 1000}).json().get("results", ()):
                if index["uid"].startswith(database):
                    client.delete(f"/indexes/{index['uid']}")
