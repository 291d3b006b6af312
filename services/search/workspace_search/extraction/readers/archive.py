"""ZIP archives: each file in turn, except those that would be left out of a folder."""

import io
import zipfile

from ai_workspace.common.decoding import decoded
from ai_workspace.common.formats import DEPENDENCY_FOLDERS, is_generated, is_worth_opening

from ..draft import Draft
from ..model import ExtractionError, explain, password_protected
from . import read_attachment

_MOST_FILES = 10_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def read(data: bytes, draft: Draft) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries = [(name, entry) for name, entry in _named(archive.infolist()) if _is_wanted(name)]
    if len(entries) > _MOST_FILES:
        raise ExtractionError("too_large", f"The archive holds more than {_MOST_FILES:,} files.")
    if entries and all(entry.flag_bits & _ENCRYPTED for _, entry in entries):
        raise password_protected()
    for name, entry in entries:
        try:
            content = _content(archive, entry, draft) if is_worth_opening(name) else b""
        except Exception as cause:
            if (error := explain(cause)).reason == "too_large":
                raise
            draft.place(f"file {name}")
            draft.unread(str(error))
        else:
            read_attachment(content, name, draft, kind="file")


def _named(entries: list[zipfile.ZipInfo]) -> list[tuple[str, zipfile.ZipInfo]]:
    """Windows stores names in its own code page, which takes all of them together to tell."""
    stored = {entry: entry.filename.encode("cp437", "replace") for entry in entries if not entry.flag_bits & _UTF8_NAME}
    encoding = decoded(b"\n".join(stored.values())).encoding
    names = (stored[entry].decode(encoding, "replace") if entry in stored else entry.filename for entry in entries)
    return [(name.replace("\\", "/").removeprefix("./"), entry) for name, entry in zip(names, entries, strict=True)]


def _is_wanted(name: str) -> bool:
    steps = name.lower().split("/")
    is_clutter = any(step.startswith((".", "~$")) or step in (*DEPENDENCY_FOLDERS, "__macosx") for step in steps)
    return bool(steps[-1]) and not is_clutter and not is_generated(name)


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, draft: Draft) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise password_protected()
    draft.unpack(entry.file_size)  # zipfile never gives more than the size that an entry declares.
    return archive.read(entry)
