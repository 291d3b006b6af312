"""When a backup is due, and which ones are kept. No I/O and no clock."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from ai_workspace.api.sync import Backup

_RETRY_AFTER = timedelta(hours=1)


def is_due(now: datetime, hour: int, last_made: datetime | None, last_tried: datetime | None) -> bool:
    """`now` is in the server's zone. A night that the server slept through is made up for."""
    tonight = now.replace(hour=hour, minute=0, second=0, microsecond=0)
    night = tonight if tonight <= now else tonight - timedelta(days=1)
    if last_made and night <= last_made <= now:
        return False
    return last_tried is None or abs(now - last_tried) >= _RETRY_AFTER


def expired(backups: Sequence[Backup], zone: ZoneInfo, days: int, months: int) -> list[Backup]:
    """It counts the days and months that have a backup, so a long outage or a wrong clock cannot expire them all."""
    day_of = {backup.name: backup.created_at.astimezone(zone).date().isoformat() for backup in backups}
    kept_days = sorted(set(day_of.values()), reverse=True)[:days]
    last_of_month = {day_of[each.name][:7]: each.name for each in sorted(backups, key=lambda each: each.created_at)}
    monthly = [last_of_month[month] for month in sorted(last_of_month, reverse=True)[:months]]
    return [backup for backup in backups if day_of[backup.name] not in kept_days and backup.name not in monthly]
