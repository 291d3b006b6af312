"""What an export wrote, so that what agents changed in it can be told apart."""

import json
import unicodedata
from collections.abc import Iterator, Mapping
from hashlib import sha256
from pathlib import Path

from ai_workspace.api.transfer import GENERATED_MARK
from ai_workspace.common.client import Json

NAME = ".export.json"


def write(folder: Path, files: Mapping[str, str]) -> None:
    pages = {name: [key for key, _ in _keyed(text) if key] for name, text in files.items() if GENERATED_MARK in text}
    (folder / NAME).write_text(json.dumps({"files": _digests(folder), "pages": pages}))


def unchanged_files(folder: Path) -> set[str] | None:
    """None if the folder holds anything but an export as it was written."""
    found = _digests(folder)
    return set(found) if not found or found == _part(folder, "files") else None


def changes(folder: Path, name: str, text: str) -> tuple[str, int] | None:
    """An exported page with only its headings and new lines, and how many lines it lost. None for any other page."""
    written = _part(folder, "pages").get(name)
    if not isinstance(written, list):
        return None
    known, lines = set(map(str, written)), list(_keyed(text))
    return "\n".join("" if key in known else line for key, line in lines), len(known - {key for key, _ in lines})


def _keyed(text: str) -> Iterator[tuple[str, str]]:
    """A line that moves to another section is new there. Headings and blank lines have no key."""
    heading = ""
    for line in text.split("\n"):
        heading = line if line.startswith("## ") else heading
        words = unicodedata.normalize("NFC", " ".join(f"{heading} {line}".split()))
        has_key = line.strip() and not line.startswith("#") and line not in ("None.", GENERATED_MARK)
        yield sha256(words.encode()).hexdigest()[:12] if has_key else "", line


def _digests(folder: Path) -> dict[str, str]:
    """Dot files are Obsidian's or Git's, and are left alone. A link or a pipe is never what an export wrote."""
    paths = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir()}
    return {
        name.as_posix(): sha256(path.read_bytes()).hexdigest() if path.is_file() and not path.is_symlink() else ""
        for name, path in paths.items()
        if not any(part.startswith(".") for part in name.parts)
    }


def _part(folder: Path, key: str) -> Json:
    try:
        return dict(json.loads((folder / NAME).read_bytes())[key])
    except (OSError, ValueError, KeyError, TypeError):
        return {}
