import os
import signal
import subprocess
import sys

from tests.search.library import write
from tests.search.opens import files_opened
from tests.support.hub import eventually, fresh


def lose(library, path):
    task = library.meilisearch.delete(path).json()["taskUid"]
    eventually(lambda: library.meilisearch.get(f"/tasks/{task}").json()["status"] == "succeeded")


def test_a_lost_index_is_rebuilt_without_reading_the_files(library, folder):
    library.index(folder, {"a.txt": "Kestrel"})
    index = f"/indexes/{library.settings.stack_name}_passages"
    [first] = library.meilisearch.get(f"{index}/documents", params={"offset": 1, "limit": 1}).json()["results"]
    count = library.meilisearch.get(f"{index}/stats").json()["numberOfDocuments"]
    with files_opened(folder) as opened:
        lose(library, f"{index}/documents/{first['id']}")
        # As after an upgrade that changes the analyser.
        library.sql(
            "UPDATE contents SET analyser = 0 WHERE id IN (SELECT content_id FROM passages WHERE text = 'Kestrel')"
        )
        library.sql("UPDATE passages SET terms = '' WHERE text = 'Kestrel'")
        library.index()
        assert library.meilisearch.get(f"{index}/stats").json()["numberOfDocuments"] == count
        assert library.names("kestrel", folder) == ["a.txt"]
        lose(library, index)
        eventually(lambda: library.hub.attempt("search_local", query="kestrell").get("results"))
    assert not opened


def test_reads_need_only_postgres_and_the_rest_catches_up(library, folder):
    library.index(folder, {"offer.txt": "Offer 100"})
    artifact = library.id_of("offer", folder)
    with library.hub.without("indexer", "meilisearch", "redis"):
        write(folder, {"offer.txt": "Offer 200", "new.txt": "Osprey"})
        assert library.read(artifact)["text"] == "Offer 200"
        failure = library.hub.attempt("search_local", query="offer")
        assert (failure["code"], failure["retryable"]) == ("unavailable", True)
        assert {"indexer", "meilisearch"} <= set(library.hub.tool("workspace_health")["unavailable"])
        assert not alive(library)
    eventually(lambda: len(library.names("200 osprey", folder)) == 2)
    assert alive(library)


def alive(library):
    environment = os.environ | {"AIW_SECRETS_DIR": str(library.settings.secrets_dir)}
    command = [sys.executable, "-m", "workspace_search.indexer", "--check"]
    return subprocess.run(command, env=environment, check=False).returncode == 0


def test_a_running_indexer_rides_out_a_restart_of_postgres_and_redis(library, folder):
    with library.hub.without("postgres", "redis"):
        write(folder, {"a.txt": "Plover"})
    eventually(lambda: library.hub.attempt("search_local", query="plover").get("results"))


def test_two_indexers_share_a_backlog_and_killing_one_loses_no_file(library, folder):
    word = fresh()
    ours = {row["id"] for row in library.sql("SELECT id FROM live_indexers")}

    def holders():
        return {row["claimed_by"] for row in library.sql("SELECT claimed_by FROM jobs WHERE claimed_by IS NOT NULL")}

    def frozen_with_a_file():
        second.send_signal(signal.SIGSTOP)
        if (found := holders()) & ours and found - ours:
            return True
        second.send_signal(signal.SIGCONT)
        return False

    with library.another_indexer() as second:
        eventually(lambda: library.hub.tool("workspace_health")["facts"]["search"]["indexers"] == 2)
        write(folder, {f"{n}.txt": f"{word} {n} " + "filler " * 3000 for n in range(200)})
        scan = library.internal.post("/scans")
        try:
            eventually(frozen_with_a_file)
        finally:
            second.kill()
    eventually(lambda: library.internal.get(f"/scans/{scan['id']}")["state"] == "done", 120)
    published = "SELECT FROM files JOIN published ON key = file_key WHERE starts_with(path, %s) AND passages > 0"
    assert len(library.sql(published, folder.name)) == 200 and not library.skipped(folder)
    assert library.names(f"{word} 199", folder)[0] == "199.txt"
