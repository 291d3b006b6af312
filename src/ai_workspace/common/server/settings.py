"""The settings that every service has. The launcher and compose.yaml fill them in; owners rarely meet them."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from psycopg.conninfo import conninfo_to_dict, make_conninfo
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from ai_workspace.api.errors import SetupError
from ai_workspace.api.zones import Zone


def role_name(database_url: str, service: str) -> str:
    """Roles are shared by a whole Postgres server, so each is named after its database too."""
    return f"{conninfo_to_dict(database_url)['dbname']}_{service}"


class ServiceSettings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AIW_", env_ignore_empty=True, populate_by_name=True)

    service: ClassVar[str]

    secrets_dir: Path = Path("/run/secrets")
    listen_host: str = "127.0.0.1"
    listen_port: int = 8000
    database_url: str = "postgresql://postgres:5432/workspace"
    broker_url: str = "redis://redis:6379/0"
    time_zone: Zone = Field(ZoneInfo("UTC"), validation_alias="TZ")

    @classmethod
    def load(cls) -> Self:
        try:
            return cls()
        except ValidationError as error:
            fault = error.errors()[0]
            name = str(fault["loc"][0])
            if name == "TZ":
                raise SetupError("Set TZ to a time zone name such as Asia/Seoul or UTC.") from None
            raise SetupError(f"Correct the setting AIW_{name.upper()}: {fault['msg']}.") from None

    def secret(self, name: str) -> str:
        path = self.secrets_dir / name
        try:
            return path.read_text().strip()
        except OSError as error:
            raise SetupError(
                f"Cannot read {path}: {error.strerror}. Start the whole stack, so that its first step writes it."
            ) from None

    @cached_property
    def internal_secret(self) -> str:
        return self.secret("internal_secret")

    @cached_property
    def conninfo(self) -> str:
        """Connects as this service's own role, whose search path is its own schema."""
        return make_conninfo(
            self.database_url,
            user=role_name(self.database_url, self.service),
            password=self.secret("database_password"),
            application_name=self.service,
            connect_timeout=3,
            tcp_user_timeout=10_000,
            keepalives_idle=30,
        )
