"""The settings of the search API and of the indexers, which must agree."""

from hashlib import sha256
from pathlib import Path

from psycopg.conninfo import conninfo_to_dict
from pydantic import Field

from ai_workspace.common.meaning.embedder import MeaningSettings
from workspace_search.extraction import EXTRACTOR_VERSION, Limits


class SearchSettings(MeaningSettings):
    service = "search"

    meilisearch_url: str = "http://meilisearch:7700"
    documents: Path = Path("examples/documents")
    documents_host_path: str = ""
    # Further roots: a JSON file without Docker, and a JSON list from compose.override.yaml with it.
    roots_file: Path | None = None
    roots: str = "[]"

    exclude: str = ""
    max_file_mib: int = Field(100, ge=1)
    max_text_characters: int = Field(10_000_000, ge=1, le=1_000_000_000)
    watch: bool = True
    indexer_processes: int = Field(2, ge=1, le=32)

    @property
    def stack_name(self) -> str:
        """Names the index and the queue, so that stacks can share a Meilisearch or a Redis."""
        database = str(conninfo_to_dict(self.database_url)["dbname"])
        return "".join(char if char.isascii() and char.isalnum() else "_" for char in database)

    @property
    def max_file_bytes(self) -> int:
        return self.max_file_mib * 1024 * 1024

    @property
    def limits(self) -> Limits:
        return Limits(characters=self.max_text_characters, exclude=self.exclude)

    @property
    def recipe(self) -> str:
        """Text that was extracted under another recipe is extracted again."""
        patterns = f":{sha256(self.exclude.encode()).hexdigest()[:16]}" if self.exclude else ""
        return f"{EXTRACTOR_VERSION}:{self.max_text_characters}{patterns}"
