"""Times as pages show them: in the server's zone, which is also where memory's days start and end."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from babel.dates import format_skeleton, format_timedelta

from workspace_gateway.web.language import Language

_PLAINLY_NEAR = timedelta(days=120)


@dataclass(frozen=True)
class Clock:
    zone: ZoneInfo
    language: Language

    def local(self, instant: datetime | str) -> datetime:
        return (datetime.fromisoformat(instant) if isinstance(instant, str) else instant).astimezone(self.zone)

    def day(self, instant: datetime | str) -> str:
        return self.local(instant).date().isoformat()

    def is_today(self, day: str) -> bool:
        return date.fromisoformat(day) == datetime.now(self.zone).date()

    def near_day(self, day: str) -> str:
        """A day as one would say it: with its year only if that is in doubt."""
        when, today, language = date.fromisoformat(day), datetime.now(self.zone).date(), self.language
        named = {-1: language.text("yesterday"), 0: language.text("today"), 1: language.text("tomorrow")}
        return named.get((when - today).days) or self._written("MMMd", when)

    def long_day(self, instant: datetime | str) -> str:
        return self._written("MMMEd", self.local(instant).date())

    def exact(self, instant: datetime | str) -> str:
        return self.local(instant).strftime("%Y-%m-%d %H:%M:%S")

    def ago(self, instant: datetime | str) -> str:
        age, language = datetime.now(self.zone) - self.local(instant), self.language
        if abs(age) < timedelta(minutes=1):
            return language.text("just now")
        if not timedelta() < age < timedelta(days=7):
            return self.near_day(self.day(instant))
        return format_timedelta(-age, threshold=1, add_direction=True, locale=language.code)

    def _written(self, skeleton: str, day: date) -> str:
        year = "" if abs(day - datetime.now(self.zone).date()) < _PLAINLY_NEAR else "y"
        return format_skeleton(year + skeleton, datetime.combine(day, time()), locale=self.language.code)
