from datetime import timedelta

from pydantic import PositiveFloat

from ai_workspace.common.meaning.embedder import MeaningSettings


class MemorySettings(MeaningSettings):
    service = "memory"

    claim_hours: PositiveFloat = 6
    cold: bool = False

    @property
    def claim_lapse(self) -> timedelta:
        return timedelta(hours=self.claim_hours)
