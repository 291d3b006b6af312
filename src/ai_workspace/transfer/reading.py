"""JSON from files of any size, in bounded memory. A bad line or element costs only itself."""

import codecs
import io
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ai_workspace.client import Json
from ai_workspace.decoding import decode, encoding_of_start
from ai_workspace.transfer.report import Report

_MAX_CHARACTERS = 64 * 1024 * 1024
_CHUNK = 1024 * 1024
_BROKEN = "This is not valid JSON. It may have been cut off."
_TOO_LONG = f"This is longer than {_MAX_CHARACTERS >> 20} million characters."


def text_of(path: Path) -> str:
    """A small file, in whichever encoding and with whichever line ends it was saved."""
    return re.sub(r"\r\n?", "\n", decode(path.read_bytes()))


def as_text(stream: IO[bytes]) -> IO[str]:
    buffered = io.BufferedReader(stream, _CHUNK)  # type: ignore[type-var]
    encoding = encoding_of_start(buffered.peek(_CHUNK))
    return io.TextIOWrapper(buffered, encoding, errors="replace")


def json_lines(stream: IO[bytes], name: str, report: Report) -> Iterator[tuple[str, Json]]:
    """Each object, with where it is."""
    text, number = as_text(stream), 0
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
    window, number, is_lost = _Window(as_text(stream)), 0, False
    while window.seek_object():
        value = window.take_value()
        if isinstance(value, dict) and having in value:
            number, is_lost = number + 1, False
            yield f"{name}, entry {number}", value
        elif not is_lost:
            number, is_lost = number + 1, True
            report.skip(f"{name}, entry {number}", _BROKEN if value is None else f"It has no {having}.")
    if not is_lost and not window.ended_well:
        report.skip(name, f"It was cut off after entry {number}.")


class _Window:
    """A streaming parser gives up at its first error, and at half of an emoji, which exports do hold."""

    def __init__(self, source: IO[str]) -> None:
        self._source, self._text, self._at = source, "", 0
        self._decoder = json.JSONDecoder(strict=False)
        self.ended_well = False

    def seek_object(self) -> bool:
        while (found := self._text.find("{", self._at)) < 0:
            self.ended_well |= "]" in self._text[self._at :]
            self._at = len(self._text)
            if not self._read_more():
                return False
        self._at, self.ended_well = found, False
        return True

    def take_value(self) -> Any:
        """None for a broken one."""
        while True:
            try:
                value, self._at = self._decoder.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_unfinished = (
                    error.msg.startswith("Unterminated") or len(self._text) - error.pos < len("-Infinity") + 1
                )
                if is_unfinished and len(self._text) - self._at < _MAX_CHARACTERS and self._read_more():
                    continue
                # Not from the error on: a missing bracket is noticed only after the next element has been swallowed.
                self._at += 1
                return None
            except (ValueError, RecursionError):
                self._at += 1
                return None
            return value

    def _read_more(self) -> bool:
        more = self._source.read(max(_CHUNK, len(self._text) - self._at))
        self._text, self._at = self._text[self._at :] + more, 0
        return bool(more)
