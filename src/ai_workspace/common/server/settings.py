"""The settings that every service has. The launcher and compose.yaml fill them in; owners rarely meet them."""

from functools import cached_property
from pathlib import Path
from typing import ClassVar, Self
from zoneinfo import ZoneInfo

from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from ai_workspace.api.errors import SetupError
from ai_workspace.api.zones import Zone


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
