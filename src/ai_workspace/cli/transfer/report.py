"""What an import did, and what it left."""

from collections import Counter
from typing import Literal

from ai_workspace.common.client import Json
from ai_workspace.common.visible import storable

Heading = Literal["skipped", "masked", "notices"]

_LISTED = 1000


class Report:
    def __init__(self) -> None:
        self.counts = Counter[str](added=0, unchanged=0, unchanged_sources=0)
        # What a source holds and is not meant to come along, such as tool output.
        self.left_out = Counter[str]()
        self._remarks: dict[Heading, list[Json]] = {"skipped": [], "masked": [], "notices": []}

    def remark(self, heading: Heading, where: str, message: str) -> None:
        if len(self._remarks[heading]) < _LISTED:
            self._remarks[heading].append({"where": storable(where), "message": message})
        else:
            self.counts[f"more_{heading}"] += 1

    def skip(self, where: str, why: str) -> None:
        self.remark("skipped", where, why)

    def reply(self) -> Json:
        left_out = {name: count for name, count in self.left_out.items() if count}
        return {
            "ok": True,
            **self.counts,
            **{str(name): each for name, each in self._remarks.items()},
            "left_out": left_out,
        }
