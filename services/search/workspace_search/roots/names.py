"""File names as they are shown and compared, whatever bytes they are on the disk."""

import os
import unicodedata


def displayed(path: str) -> str:
    """In NFC. A name that is not UTF-8 usually came out of a Korean Windows archive."""
    if path.isascii():
        return path
    return unicodedata.normalize("NFC", "/".join(map(_decoded, os.fsencode(path).split(b"/"))))


def filename(path: str) -> str:
    return path.rpartition("/")[2]


def split_type(name: str) -> tuple[str, str]:
    """A file name without its extension, and the extension in lower case."""
    stem, _, extension = name.rpartition(".")
    return (stem, extension.lower()) if stem else (name, "")


def name_key(stem: str) -> str:
    """Equal for names that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", stem).casefold().split())[:300]


def owner_path(host_path: str, path: str) -> str:
    return f"{host_path.rstrip('/')}/{path}"


def _decoded(name: bytes) -> str:
    for encoding in ("utf-8", "cp949"):
        try:
            return name.decode(encoding)
        except UnicodeDecodeError:
            continue
    return name.decode(errors="replace")
