"""What is never indexed. The built-in rules go by what a file is, never by a word in its name."""

import re
import unicodedata
from collections.abc import Container

from pathspec import GitIgnoreSpec

from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import SetupError
from ai_workspace.common.formats import DEPENDENCY_FOLDERS, holds_secrets, is_generated

# Raise this when a rule changes, so that the next scan judges every file again.
RULES_VERSION = 2

_SYSTEM_FOLDERS = frozenset(
    {"@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "$recycle.bin", "__macosx", "lost+found"}
    | {"system volume information"}
)
_GENERATED_FOLDER_MARKS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_SYSTEM_FILE = re.compile(r"~\$.*|thumbs\.db|desktop\.ini", re.DOTALL)


def is_clutter(name: str) -> bool:
    """What systems leave in any folder, even in one that is only an empty mount point."""
    return name.startswith(".") or bool(_SYSTEM_FILE.fullmatch(name.lower()))


class Exclusions:
    """Each method takes a displayed path below a root, and gives the reason to leave it out, if there is one."""

    def __init__(self, patterns: str) -> None:
        lines = [line.strip() for line in re.split("[,\n]", unicodedata.normalize("NFC", patterns).lower())]
        try:
            self._owners = GitIgnoreSpec.from_lines(filter(None, lines))
        except (ValueError, re.error):
            raise SetupError("Correct AIW_EXCLUDE: give gitignore-style patterns, separated by commas.") from None

    def of_folder(self, path: str) -> str | None:
        name = path.rpartition("/")[2].lower()
        if name.startswith("."):
            return Cause.HIDDEN_NAME
        if name in DEPENDENCY_FOLDERS:
            return Cause.DEPENDENCIES
        if name in _SYSTEM_FOLDERS:
            return Cause.SYSTEM_FOLDER
        return Cause.OWNERS_PATTERN if self._owners.match_file(f"{path.lower()}/") else None

    @staticmethod
    def of_folder_holding(names: Container[str]) -> str | None:
        generated = any(mark in names for mark in _GENERATED_FOLDER_MARKS)
        return Cause.ENVIRONMENT if generated else None

    def of_file(self, path: str) -> str | None:
        name = path.rpartition("/")[2].lower()
        if name.startswith("."):
            return Cause.HIDDEN_NAME
        if _SYSTEM_FILE.fullmatch(name):
            return Cause.SYSTEM_FILE
        if holds_secrets(name):
            return Cause.KEY_FILE
        if is_generated(path):
            return Cause.GENERATED
        return Cause.OWNERS_PATTERN if self._owners.match_file(path.lower()) else None

    def of_path(self, path: str) -> str | None:
        """For a file and every folder above it."""
        folders = (path[:position] for position, char in enumerate(path) if char == "/")
        return next(filter(None, map(self.of_folder, folders)), None) or self.of_file(path)
