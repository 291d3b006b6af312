"""Times as pages show them: in the server's zone, which is also where memory's days start and end."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from babel.dates import format_timedelta

from workspace_gateway.web.language import Language


@dataclass(frozen=True)
class Clock:
    zone: ZoneInfo
    language: Language

    def local(self, instant: datetime | str) -> datetime:
        return (datetime.fromisoformat(instant) if isinstance(instant, str) else instant).astimezone(self.zone)

    def day(self, instant: datetime | str) -> str:
        return self.local(instant).date().isoformat()

    def exact(self, instant: datetime | str) -> str:
        return self.local(instant).strftime("%Y-%m-%d %H:%M:%S")

    def ago(self, instant: datetime | str) -> str:
        age, language = datetime.now(self.zone) - self.local(instant), self.language
        if abs(age) < timedelta(minutes=1):
            return language.text("just now")
        if not timedelta() < age < timedelta(days=7):
            return self.day(instant)
        return format_timedelta(-age, threshold=1, add_direction=True, locale=language.code)
