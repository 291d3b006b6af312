"""What a change to the documents costs, against the first indexing of the same files or at a tenth of the files.

python -m benchmarks.changes [--megabytes 5] [--photos 3] [--files 20000] [--busy-seconds 20]

Linux only. The embedder does not run: its share is the number of texts that are queued for it.
"""

import argparse
import io
import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks import indexing_corpus as corpus
from benchmarks.indexing import PROGRAMS, Subject
from benchmarks.targets import Target, report
from tests.extraction import photos
from tests.search.library import Library, write
from tests.search.opens import files_opened
from tests.support.stacks import running_hub

_COUNTERS = """SELECT (pg_current_wal_insert_lsn() - '0/0')::bigint AS wal, last_value AS texts
               FROM passage_changes_id_seq"""
_FILES_A_FOLDER = 100
_WATCH_START_SECONDS = 8


@contextmanager
def costs(subject: Subject, title: str) -> Iterator[Counter[str]]:
    """Afterwards it holds what the block cost."""
    library, spent = Library(subject.hub), Counter[str]()
    [before], cpu, upload = library.sql(_COUNTERS), subject.cpu(), library.last_upload()
    yield spent
    spent.update({name: round(1000 * (seconds - cpu[name])) for name, seconds in subject.cpu().items()})
    spent["ms"] = spent.total()
    spent.update({name: count - before[name] for name, count in library.sql(_COUNTERS)[0].items()})
    spent["published"] = library.published_since(upload)
    print(
        f"{title}: {spent['published']} passages published, {spent['texts']} changes for the embedder, "
        f"{spent['wal'] / 1e6:.2f} MB of Postgres's log, {spent['ms']} processor ms "
        f"({', '.join(f'{name} {spent[name]}' for name in PROGRAMS)})",
        flush=True,
    )


def appending(subject: Subject, megabytes: float) -> list[Target]:
    path, writer = subject.root / "journal.md", corpus.Writer(1)
    with costs(subject, f"a file of {megabytes:g} MB") as first:
        text = bytearray()
        while len(text) < megabytes * 1e6:
            text += f"{writer.page()}\n\n".encode()
        path.write_bytes(text)
        subject.scan(pause=0.5)
    with costs(subject, "a line appended") as then:
        with path.open("a") as file:
            file.write("The heron came back on Tuesday.\n")
        subject.scan(pause=0.5)
    assert subject.hub.tool("search_local", query="heron Tuesday")["results"][0]["filename"] == path.name
    return [
        Target("append / first indexing, % of passages published", 100 * then["published"] / first["published"], 1),
        Target("append / first indexing, % of changes for the embedder", 100 * then["texts"] / first["texts"], 1),
        Target("append / first indexing, % of Postgres's log", 100 * then["wal"] / first["wal"], 10),
    ]


def same_bytes(subject: Subject, count: int) -> list[Target]:
    album, files = subject.root / "album", {"damaged.pdf": b"%PDF-"}
    for number in range(count):
        scene = photos.scene(number)
        for name, picture in (("scene", scene), ("receipt", photos.with_receipt(scene))):
            picture.save(data := io.BytesIO(), "JPEG")
            files[f"{name} {number}.jpg"] = data.getvalue()
    with costs(subject, f"{2 * count} photographs") as first:
        write(album, files)
        subject.scan(pause=0.5)
    with costs(subject, "their folder renamed") as renamed, files_opened(album) as opened:
        album = album.rename(subject.root / "renamed")
        subject.scan(pause=0.5)
    with costs(subject, "moved as between disks") as copied:
        shutil.copytree(album, subject.root / "copied")
        shutil.rmtree(album)
        subject.scan(pause=0.5)
    return [
        Target("files opened after a folder is renamed", len(opened), 0),
        Target("texts queued for the embedder after a folder is renamed", renamed["texts"], 0),
        Target("indexer's processor time, renamed / first", renamed["indexer"] / first["indexer"], 0.1),
        Target("indexer's processor time, moved by copying / first", copied["indexer"] / first["indexer"], 0.1),
    ]


def busy_file(subject: Subject, files: int, seconds: float) -> list[Target]:
    spent, listings = [], 0
    for part in (range(files // 10), range(files // 10, files)):
        write(subject.root, {"home.db": "", **{f"films/{n // _FILES_A_FOLDER}/{n}.mkv": "" for n in part}})
        subject.scan(pause=0.5)
        time.sleep(_WATCH_START_SECONDS)
        # A new watch asks for one scan, after a rest that grows with the files added. This one takes its place.
        subject.scan(pause=0.5)
        with (
            costs(subject, f"a busy file among {part.stop}") as cost,
            files_opened(subject.root / "films", folders=True) as listed,
            (subject.root / "home.db").open("ab", buffering=0) as database,
        ):
            for _ in range(round(seconds * 10)):
                database.write(b"\0")
                time.sleep(0.1)
        spent.append(cost["ms"])
        listings += len(listed)
    return [
        Target("folders listed for a busy file", listings, 0),
        Target("processor time of a busy file, among ten times the files", spent[1] / spent[0], 1.5),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=5)
    parser.add_argument("--photos", type=int, default=3, help="with writing, and as many without")
    parser.add_argument("--files", type=int, default=20_000)
    parser.add_argument("--busy-seconds", type=float, default=20)
    options = parser.parse_args()
    with running_hub(PROGRAMS) as hub:
        subject = Subject(hub)
        targets = same_bytes(subject, options.photos) + appending(subject, options.megabytes)
        return report(targets + busy_file(subject, options.files, options.busy_seconds))


if __name__ == "__main__":
    sys.exit(main())
