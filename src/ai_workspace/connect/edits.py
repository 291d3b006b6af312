"""A change to one of the user's files, made to the file as it is at that moment."""

import codecs
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ai_workspace.api.errors import SetupError
from ai_workspace.common.paths import write_whole

_NOTHING_LEFT = ("", "{}", '{"version":1}')


@dataclass(frozen=True)
class Edit:
    path: Path
    what: str
    change: Callable[[str], str]
    mode: int = 0o600

    def is_needed(self) -> bool:
        before, after = self._contents()
        return before != after

    def apply(self, *, delete_if_empty: bool = False) -> None:
        before, after = self._contents()
        if before == after:
            return
        if delete_if_empty and not self.path.is_symlink() and "".join(after.decode().split()) in _NOTHING_LEFT:
            self.path.unlink()
        else:
            write_whole(self.path, after, mode=self.mode)

    def _contents(self) -> tuple[bytes, bytes]:
        """The change sees plain text; a byte-order mark and Windows line ends are put back after it."""
        try:
            before = self.path.read_bytes() if self.path.exists() else b""
            text = before.decode("utf-8-sig")
            is_crlf = text.count("\r\n") == text.count("\n") > 0
            changed = self.change(text.replace("\r\n", "\n") if is_crlf else text)
        except (OSError, UnicodeDecodeError, SetupError) as error:
            why = error.strerror if isinstance(error, OSError) else getattr(error, "message", "it is not in UTF-8")
            raise SetupError(f"Cannot edit {self.path}: {why}. Correct that and run this again.") from None
        mark = codecs.BOM_UTF8 if before.startswith(codecs.BOM_UTF8) else b""
        return before, mark + (changed.replace("\n", "\r\n") if is_crlf else changed).encode()
