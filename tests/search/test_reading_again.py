"""Text that an earlier release extracted is replaced in the background."""

from dataclasses import replace

from ai_workspace.common.server.database import connect
from tests.search.library import write
from workspace_search.catalogue import files, refresh
from workspace_search.roots import disk


def test_a_file_keeps_its_id_and_gets_the_new_text(library, folder):
    library.index(folder, {"a.html": "<p>Osprey <s>900</s>780"})
    artifact_id = library.id_of("Osprey", folder)
    content = "(SELECT content_id FROM files WHERE id = %s)"
    library.sql(f"UPDATE passages SET text = 'Osprey 900780' WHERE content_id = {content}", artifact_id)
    library.sql(f"UPDATE contents SET recipe = '1:10000000' WHERE id = {content}", artifact_id)
    library.sql("UPDATE roots SET rules = 'earlier' WHERE label = 'documents'")
    assert library.id_of("Osprey", folder) == artifact_id
    library.index()
    assert library.id_of("Osprey", folder) == artifact_id and not library.holds_text("Osprey 900780")
    assert library.read(artifact_id)["text"] == "Osprey ~~900~~780"


def test_a_scan_keeps_its_text_until_ocr_has_read_it_again(library, folder):
    write(folder, {"a.txt": "Plover"})
    library.index()
    artifact_id = library.id_of("Plover", folder)
    with connect(library.settings.conninfo) as connection, connection.transaction(force_rollback=True):
        file = files.by_ids(connection, [artifact_id])[artifact_id]
        connection.execute("UPDATE contents SET ocr = true WHERE id = %s", [file.content_id])
        snapshot = disk.snapshot(folder, "a.txt", 100)

        def text_after(file, snapshot):
            key, outcome = refresh.content_key(file, snapshot, "next"), refresh.Skipped("needs_ocr", "")
            return refresh.record(connection, file, snapshot, key, outcome, ocr_next=True)

        kept = text_after(file, snapshot)
        assert kept.content_id == file.content_id
        assert text_after(kept, replace(snapshot, sha256="edited")).content_id is None
