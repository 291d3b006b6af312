"""Times as pages show them: in the server's zone, which is also where memory's days start and end."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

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
        if not timedelta() < age < timedelta(days=14):
            return self.day(instant)
        if age.days:
            return language.counted("{count} day ago", "{count} days ago", age.days)
        if hours := age.seconds // 3600:
            return language.counted("{count} hour ago", "{count} hours ago", hours)
        return language.counted("{count} minute ago", "{count} minutes ago", age.seconds // 60)
