"""JSON from files of any size, in bounded memory. A bad line or element costs only itself."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ai_workspace.cli.transfer.report import Report
from ai_workspace.common.client import Json
from ai_workspace.common.decoding import USUAL_ENCODINGS, decoded

_MAX_CHARACTERS = 64 * 1024 * 1024
_CHUNK = 1024 * 1024
_FIRST_TRY = 4096
_KEY_ROOM = 64
_GARBLED = "Some letters may be wrong: the file is damaged, or mixes encodings. Save it as UTF-8."
_BROKEN = "This is not valid JSON. It may have been cut off."
_TOO_LONG = f"This is longer than {_MAX_CHARACTERS >> 20} million characters."


def text_of(folder: Path, name: str, report: Report) -> str:
    """A small file, in whichever encoding and with whichever line ends it was saved."""
    data = (folder / name).read_bytes()
    text, encoding = decoded(data)
    if encoding not in USUAL_ENCODINGS or text.count("\ufffd") > data.count("\ufffd".encode()) or "\0" in text:
        report.remark("notices", name, _GARBLED)
    return re.sub(r"\r\n?", "\n", text)


def _as_text(stream: IO[bytes], name: str, report: Report) -> IO[str]:
    return io.TextIOWrapper(io.BufferedReader(_Joined(_as_utf8(stream, name, report)), _CHUNK), "utf-8")


def _as_utf8(stream: IO[bytes], name: str, report: Report) -> Iterator[bytes]:
    """The encoding is chosen where it first matters, which may be far into the file."""
    buffered = io.BufferedReader(stream, _CHUNK)  # type: ignore[type-var]
    chunk = buffered.read(_CHUNK)
    while chunk and chunk.isascii():
        yield chunk
        chunk = buffered.read(_CHUNK)
    chunk += buffered.read(_FIRST_TRY)
    encoding = decoded(chunk).encoding
    if encoding not in USUAL_ENCODINGS:
        report.remark("notices", name, _GARBLED)
    decoder = codecs.getincrementaldecoder(encoding)()
    while True:
        state = decoder.getstate()
        try:
            text = decoder.decode(chunk, final=not chunk)
        except UnicodeDecodeError:
            report.remark("notices", name, _GARBLED)
            decoder.setstate(state)
            decoder.errors = "replace"
            continue
        yield text.encode()
        if not chunk:
            return
        chunk = buffered.read(_CHUNK)


class _Joined(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


def json_lines(stream: IO[bytes], name: str, report: Report) -> Iterator[tuple[str, Json]]:
    """Each object, with where it is."""
    text, number = _as_text(stream, name, report), 0
    while line := text.readline(_MAX_CHARACTERS):
        number += 1
        where = f"{name}:{number}"
        if len(line) == _MAX_CHARACTERS and not line.endswith("\n"):
            while (line := text.readline(_CHUNK)) and not line.endswith("\n"):
                pass
            report.skip(where, _TOO_LONG)
        elif line := line.strip(f" \t\n\0{codecs.BOM_UTF8.decode()}"):
            try:
                value = json.loads(line, strict=False)
            except (ValueError, RecursionError):
                value = None
            if isinstance(value, dict):
                yield where, value
            else:
                report.skip(where, _BROKEN)


def json_array(stream: IO[bytes], name: str, report: Report, having: str) -> Iterator[tuple[str, Json]]:
    """The objects of one long array that have the key `having`. After a broken one, it looks for the next."""
    window, number, is_lost = _Window(_as_text(stream, name, report), having), 0, False
    while True:
        has_more = window.seek_object()
        # The first key that was passed over is that of the entry already reported.
        while is_lost and window.keys_passed > 1:
            number, window.keys_passed = number + 1, window.keys_passed - 1
            report.skip(f"{name}, entry {number}", _BROKEN)
        if not has_more:
            break
        value = window.take_value()
        if isinstance(value, dict) and having in value:
            number, is_lost = number + 1, False
            yield f"{name}, entry {number}", value
        elif not is_lost:
            number, is_lost, window.keys_passed = number + 1, value is None, 0
            report.skip(f"{name}, entry {number}", _BROKEN if is_lost else f"It has no {having}.")
    if not is_lost and not window.ended_well:
        report.skip(name, f"It was cut off after entry {number}.")


class _Window:
    """A streaming parser gives up at its first error, and at half of an emoji, which exports do hold."""

    def __init__(self, source: IO[str], key: str) -> None:
        self._source, self._text, self._at = source, "", 0
        self._decoder = json.JSONDecoder(strict=False)
        self._key = re.compile(rf"""\b{key}["']?\s*:\s*$""")
        self.ended_well = False
        # Each entry has the key once, so these count the entries in a broken stretch.
        self.keys_passed = 0

    def seek_object(self) -> bool:
        while (found := self._text.find("{", self._at)) < 0:
            self.ended_well |= "]" in self._text[self._at :]
            self._at = max(self._at, len(self._text) - _KEY_ROOM)
            if not self._read_more():
                return False
        self.keys_passed += bool(self._key.search(self._text, max(self._at, found - _KEY_ROOM), found))
        self._at, self.ended_well = found, False
        return True

    def take_value(self) -> Any:
        """None for a broken one."""
        size = _FIRST_TRY
        while True:
            # A slice, since an error takes time for all the text before it.
            text = self._text[self._at : self._at + size]
            try:
                value, length = self._decoder.raw_decode(text)
            except json.JSONDecodeError as error:
                is_unfinished = error.msg.startswith("Unterminated") or len(text) - error.pos <= len("-Infinity")
                if is_unfinished and len(text) == size < _MAX_CHARACTERS:
                    size *= 4
                    continue
                if is_unfinished and len(text) < size and self._read_more():
                    continue
                # Not from the error on: a missing bracket is noticed only after the next element has been swallowed.
                value, length = None, 1
            except (ValueError, RecursionError):
                value, length = None, 1
            self._at += length
            return value

    def _read_more(self) -> bool:
        more = self._source.read(max(_CHUNK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
