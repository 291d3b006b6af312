"""What was withheld from earlier commands, kept in the repository where no command can change it.

Without it, one command could stage a withheld object under a harmless name for the next to read.
"""

import json
from pathlib import Path
from typing import NamedTuple, Self

from ai_workspace import __version__

_FILE = "info/ai-workspace.json"


class Record(NamedTuple):
    # Each object's id, with its name.
    withheld: dict[str, str]
    # Packs never change, so these need no second look from the same release.
    judged_packs: list[str]

    @classmethod
    def load(cls, objects: Path) -> Self:
        try:
            kept = json.loads((objects / _FILE).read_bytes())
        except FileNotFoundError:
            return cls({}, [])
        return cls(kept["withheld"], kept["judged_packs"] if kept["release"] == __version__ else [])

    def save(self, objects: Path) -> None:
        draft = (objects / _FILE).with_suffix(".new")
        draft.parent.mkdir(exist_ok=True)
        draft.write_text(json.dumps({"release": __version__, **self._asdict()}))
        draft.replace(objects / _FILE)
