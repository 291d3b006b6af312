"""Paths that are not plain files."""

import os
import threading

import pytest

from ai_workspace.api.errors import Conflict
from ai_workspace.cli.transfer.exporting import write_file


def test_an_export_goes_through_a_link_and_stays_private(tmp_path):
    link, real = tmp_path / "link", tmp_path / "real"
    real.touch(0o644)
    link.symlink_to(real)
    write_file(link, iter([b"a\n"]))
    assert link.is_symlink() and (real.read_bytes(), real.stat().st_mode & 0o777) == (b"a\n", 0o600)


def test_an_export_goes_into_a_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=write_file, args=(pipe, iter([b"a\n"])), daemon=True).start()
    assert pipe.read_bytes() == b"a\n" and pipe.is_fifo()


def test_a_link_in_an_exported_folder_is_not_replaced(run, tmp_path):
    run("export", tmp_path, "--format", "aimemory")
    log = tmp_path / "AIMemory/work.log"
    log.symlink_to(log.rename(tmp_path / "mine.log"))
    assert run("export", tmp_path, "--format", "aimemory")["code"] == "conflict" and log.is_symlink()


def test_the_home_of_nobody_is_a_path_like_any_other(run):
    assert run("import", "~nouser/x")["message"] == "There is nothing at ~nouser/x."
    assert run("export", "~nouser/x")["message"].startswith("Cannot write ~nouser/x")


@pytest.mark.parametrize("content", [b"PK\x03\x04\xff", b"\nNotes", b'{"format": "other"}\n', b"5"])
def test_an_export_replaces_no_other_file(tmp_path, content):
    (path := tmp_path / "thesis.docx").write_bytes(content)
    with pytest.raises(Conflict, match="not an export"):
        write_file(path, iter([b"a\n"]))
    assert path.read_bytes() == content


def test_an_export_replaces_an_earlier_one(tmp_path):
    (path := tmp_path / "memory.jsonl").write_text('{"format":"ai-workspace-export","version":1}\n{"end":{}}\n')
    write_file(path, iter([b"a\n"]))
    assert path.read_bytes() == b"a\n"
