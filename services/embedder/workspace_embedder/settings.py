from pathlib import Path

from ai_workspace.common.server.settings import ServiceSettings


class EmbedderSettings(ServiceSettings):
    service = "embedder"

    # The owner's own folder, or `off`.
    model: str = ""
    # Where that folder is inside a container.
    model_mount: Path | None = None
    fetched_model: Path = Path("/opt/model")

    @property
    def folder(self) -> Path | None:
        if self.model == "off":
            return None
        return (self.model_mount or Path(self.model)) if self.model else self.fetched_model
