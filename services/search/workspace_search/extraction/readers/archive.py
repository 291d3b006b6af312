"""ZIP archives: each file in turn, except those that would be left out of a folder."""

import io
import zipfile

from ai_workspace.common.decoding import decoded
from ai_workspace.common.formats import is_worth_opening

from ..draft import Draft
from ..model import ExtractionError, explain, password_protected
from . import read_attachment
from .excluded import excluded_part

_MOST_FILES = 10_000
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800


def read(data: bytes, draft: Draft) -> None:
    archive = zipfile.ZipFile(io.BytesIO(data))
    entries, left_out = _sorted_out(archive, draft)
    if len(entries) + len(left_out) > _MOST_FILES:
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
    for name, why in left_out.items():
        draft.place(f"file {name}")
        draft.unread(why)


def _sorted_out(archive: zipfile.ZipFile, draft: Draft) -> tuple[list[tuple[str, zipfile.ZipInfo]], dict[str, str]]:
    """The files to read, and why each other file or folder is left out."""
    entries, left_out = [], dict[str, str]()
    for name, entry in _named(archive.infolist()):
        if not name or name.endswith("/"):
            continue
        if excluded := excluded_part(name, draft):
            left_out.setdefault(*excluded)
        else:
            entries.append((name, entry))
    return entries, left_out


def _named(entries: list[zipfile.ZipInfo]) -> list[tuple[str, zipfile.ZipInfo]]:
    """Windows stores names in its own code page, which takes all of them together to tell."""
    stored = {entry: entry.filename.encode("cp437", "replace") for entry in entries if not entry.flag_bits & _UTF8_NAME}
    encoding = decoded(b"\n".join(stored.values())).encoding
    names = (stored[entry].decode(encoding, "replace") if entry in stored else entry.filename for entry in entries)
    return [(name.replace("\\", "/").removeprefix("./"), entry) for name, entry in zip(names, entries, strict=True)]


def _content(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, draft: Draft) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise password_protected()
    draft.unpack(entry.file_size)  # zipfile never gives more than the size that an entry declares.
    return archive.read(entry)
