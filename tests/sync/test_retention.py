from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from ai_workspace.api.sync import Backup
from workspace_worker.backup.retention import expired, is_due

SEOUL = ZoneInfo("Asia/Seoul")


def kept(times, days, months):
    backups = [Backup(name=f"{time:%m-%d %H}", bytes=1, created_at=time.astimezone(UTC)) for time in times]
    return [backup.name for backup in backups if backup not in expired(backups, SEOUL, days, months)]


def test_the_newest_days_and_the_last_of_each_month_are_kept():
    nights = [datetime(2026, 5, 2, 3, tzinfo=SEOUL) - timedelta(days=back) for back in range(100)]
    by_hand = datetime(2026, 5, 2, 15, tzinfo=SEOUL)
    assert kept([by_hand, *nights], days=2, months=3) == ["05-02 15", "05-02 03", "05-01 03", "04-30 03", "03-31 03"]


def test_a_long_gap_expires_nothing():
    assert (
        len(kept([datetime(year, year - 2019, 1, tzinfo=SEOUL) for year in (2020, 2021, 2030)], days=3, months=0)) == 3
    )


def test_a_backup_is_due_once_a_night_and_a_missed_one_is_made_up_for():
    def at(day, hour, minute=0):
        return datetime(2026, 5, day, hour, minute, tzinfo=SEOUL)

    assert not is_due(at(2, 2, 50), 3, at(1, 3, 5), None)
    assert is_due(at(2, 3, 5), 3, at(1, 3, 5), None)
    assert is_due(at(2, 2), 3, at(1, 1), None)
    assert not is_due(at(2, 3, 15), 3, None, last_tried=at(2, 3, 5))
    assert is_due(at(2, 4, 5), 3, None, last_tried=at(2, 3, 5))
