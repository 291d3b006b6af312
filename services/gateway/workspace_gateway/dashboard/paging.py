from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

PageNumber = Annotated[int, Query(ge=1, le=20_000)]


@dataclass(frozen=True)
class Paging:
    number: int
    size: int = 30

    @property
    def offset(self) -> int:
        return (self.number - 1) * self.size

    @property
    def window(self) -> dict[str, int]:
        """As requests name it."""
        return {"offset": self.offset, "limit": self.size}
