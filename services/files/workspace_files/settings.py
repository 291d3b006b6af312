from pathlib import Path

from pydantic import Field

from ai_workspace.common.server.database import DatabaseSettings


class FilesSettings(DatabaseSettings):
    service = "files"

    projects: Path
    # The folder as the owner knows it, where that differs. Grants are not carried over to another one.
    projects_host_path: str = ""
    memory_url: str = "http://memory:8000"
    search_url: str = "http://search:8000"
    runner_socket: Path = Path("/run/runner/runner.sock")

    max_file_mib: int = Field(100, ge=1)
    command_seconds: int = Field(120, ge=1, le=3600)
    journal_days: int = Field(30, ge=1, le=3650)
    journal_mib: int = Field(1024, ge=1)
