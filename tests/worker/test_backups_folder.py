import os

from workspace_files.blocked import is_blocked
from workspace_worker.backup.folder import prepare

OLD, NEW = "workspace-20260101T000000.000Z.dump", "workspace-20260102T000000.000Z.dump"
WORKER = (1000, 1000) if os.geteuid() == 0 else (os.geteuid(), os.getegid())


def rights(path):
    return path.stat().st_uid, path.stat().st_mode & 0o777


def test_the_worker_gets_a_new_folder_with_the_dumps_of_the_old_volume(tmp_path):
    (folder := tmp_path / "backups").mkdir(), (volume := tmp_path / "volume").mkdir()
    (volume / OLD).write_text("old"), (folder / NEW).write_text("new")
    for _ in range(2):
        prepare(folder, volume, *WORKER)
        assert {path.name: path.read_text() for path in folder.iterdir()} == {OLD: "old", NEW: "new"}
        assert [rights(path) for path in (folder, folder / OLD, folder / NEW)] == [
            (WORKER[0], mode) for mode in (0o700, 0o600, 0o600)
        ]
    assert not list(volume.iterdir())


def test_a_folder_with_other_files_keeps_its_rights_and_the_volume_itself_its_dumps(tmp_path):
    (tmp_path / "photo.jpg").touch(), (tmp_path / OLD).write_text("old")
    tmp_path.chmod(0o755)
    before = rights(tmp_path)
    prepare(tmp_path, tmp_path, *WORKER)
    assert (rights(tmp_path), (tmp_path / OLD).read_text()) == (before, "old")


def test_no_grant_to_a_project_opens_a_dump():
    assert is_blocked(OLD) and not is_blocked("fixtures.dump")
