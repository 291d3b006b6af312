from pathlib import Path

from pydantic import Field, HttpUrl, NonNegativeInt, PositiveFloat, PositiveInt

from ai_workspace.common.server.database import DatabaseSettings


class WorkerSettings(DatabaseSettings):
    service = "worker"

    memory_url: str = "http://memory:8000"
    search_url: str = "http://search:8000"
    tick_seconds: PositiveFloat = 600
    # Off, only the watcher and `index` runs find changed documents, and their disks can sleep.
    tick_scans: bool = True

    # The clone, the token and the deploy key.
    sync_dir: Path = Path("/sync")
    github_url: str = "https://github.com"
    github_api_url: str = "https://api.github.com"

    backups: Path = Path("/backups")
    backups_host_path: str = ""
    backup_hour: int = Field(3, ge=0, le=23)
    backup_keep_days: PositiveInt = 14
    backup_keep_months: NonNegativeInt = 6
    # The folder of pg_dump and pg_restore, when they are not on the PATH.
    postgres_programs: Path | None = None

    alert_webhook: HttpUrl | None = None
    alert_free_mib: NonNegativeInt = 1024
