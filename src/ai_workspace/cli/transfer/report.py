"""What an import did, and what it left."""

from collections import Counter
from typing import Literal, NamedTuple

from ai_workspace.common.client import Json
from ai_workspace.common.visible import storable

Heading = Literal["skipped", "masked", "notices"]

_LISTED = 1000


class Remark(NamedTuple):
    where: str
    message: str


class Report:
    def __init__(self) -> None:
        self.counts = Counter[str](added=0, unchanged=0, unchanged_sources=0)
        # What a source holds and is not meant to come along, such as tool output.
        self.left_out = Counter[str]()
        self.remarks: dict[Heading, list[Remark]] = {"skipped": [], "masked": [], "notices": []}

    def remark(self, heading: Heading, where: str, message: str) -> None:
        if len(self.remarks[heading]) < _LISTED:
            self.remarks[heading].append(Remark(storable(where), message))
        else:
            self.counts[f"more_{heading}"] += 1

    def skip(self, where: str, why: str) -> None:
        self.remark("skipped", where, why)

    def reply(self) -> Json:
        remarks = {str(name): [each._asdict() for each in listed] for name, listed in self.remarks.items()}
        return {"ok": True, **self.counts, **remarks, "left_out": dict(+self.left_out)}
