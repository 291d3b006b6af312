import io
from dataclasses import replace

import pytest

from ai_workspace.common.server.database import connect
from tests.extraction import photos
from workspace_search.catalogue import files, refresh
from workspace_search.catalogue.contents import ContentKey
from workspace_search.extraction import ocr_available
from workspace_search.roots import disk


@pytest.mark.skipif(not ocr_available(), reason="needs tesseract")
def test_a_photograph_without_writing_is_not_queued_for_ocr_again(library, folder):
    photo = io.BytesIO()
    photos.scene(0, (400, 300)).save(photo, "JPEG")
    library.index(folder, {"hill.jpg": photo.getvalue()})
    [row] = library.sql("SELECT key FROM files WHERE path = %s", f"{folder.name}/hill.jpg")
    snapshot = replace(disk.snapshot(folder, "hill.jpg", 1 << 20), settled=True)
    first_look = refresh.Skipped("needs_ocr", "")

    def reason_after_another_look(recipe):
        with connect(library.settings.conninfo) as connection, connection.transaction(force_rollback=True):
            files.lock_catalogue(connection, many_rows=True)
            file = files.by_key(connection, row["key"])
            key = refresh.content_key(file, snapshot, recipe)
            return refresh.record(connection, file, snapshot, key, first_look, ocr_next=True).reason

    with connect(library.settings.conninfo) as connection:
        assert refresh.is_stored(connection, ContentKey(snapshot.sha256, "jpg", library.settings.recipe), ocr=True)
    assert reason_after_another_look(library.settings.recipe) == "empty"
    assert reason_after_another_look("a later release's") == "needs_ocr"
