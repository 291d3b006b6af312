"""Writes exports. Each gets its name only once it is whole."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from ai_workspace.api.base import compact_json
from ai_workspace.api.errors import Conflict, InvalidRequest
from ai_workspace.api.transfer import EXPORT, EXPORT_FORMAT, EXPORT_VERSION
from ai_workspace.cli.transfer.aimemory import manifest
from ai_workspace.common.client import Client, Json
from ai_workspace.common.paths import write_whole

_MAX_HEADER_BYTES = 1000


def export_lines(client: Client, counts: Json, on_page: Callable[[], object], *, history: bool) -> Iterator[bytes]:
    """Fills in `counts` as it goes."""

    def lines() -> Iterator[Json]:
        yield {
            "format": EXPORT_FORMAT,
            "version": EXPORT_VERSION,
            "at": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        page: Json = {"next": "event:0"}
        while page.get("next"):
            # Not read as a model, which would drop whatever a newer server adds to a record.
            page = client.send(EXPORT, {"after": page["next"], "history": history})
            for record in page["records"]:
                counts["events"] += "event" in record
                counts["messages"] += len(record["conversation"]["messages"]) if "conversation" in record else 0
                yield record
            on_page()
        yield {"end": counts}

    return (compact_json(line).encode() + b"\n" for line in lines())


def write_file(path: Path, lines: Iterator[bytes]) -> None:
    """Replaces only an earlier export, or an empty file."""
    if path.is_block_device() or (path.is_file() and not _is_export(path)):
        raise Conflict(f"{path} exists and is not an export, so it was left alone. Choose another name.")
    write_whole(path, lines, keep_mode=False, folder_mode=None)


def _is_export(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(_MAX_HEADER_BYTES)
    try:
        return not first or json.loads(first)["format"] == EXPORT_FORMAT
    except (ValueError, KeyError, TypeError, RecursionError):
        return False


def write_folder(folder: Path, files: Mapping[str, str]) -> None:
    """Replaces only an earlier export that nobody has changed: agents append to these logs."""
    earlier = manifest.unchanged_files(folder)
    if earlier is None:
        raise Conflict(f"{folder} is not an unchanged export. Import it and move it away, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
        draft = Path(scratch)
        for name, text in files.items():
            if not (draft / name).resolve().is_relative_to(draft.resolve()):
                raise InvalidRequest("The server named a file outside the folder.")
            (draft / name).parent.mkdir(exist_ok=True)
            (draft / name).write_bytes(text.encode())
        manifest.write(draft, files)
        for name in earlier - files.keys():
            (folder / name).unlink()
        for name in (*files, manifest.NAME):
            (folder / name).parent.mkdir(exist_ok=True)
            (draft / name).replace(folder / name)
