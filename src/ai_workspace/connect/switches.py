"""The two ways to silence the hooks."""

import os
from pathlib import Path

OFF_FILE = ".ai-workspace-off"


def is_off_everywhere() -> bool:
    return os.environ.get("AIW_HOOKS", "").strip().lower() in ("off", "0", "false", "no")


def is_off_in(folder: Path) -> bool:
    return any((each / OFF_FILE).exists() for each in (folder, *folder.parents))
