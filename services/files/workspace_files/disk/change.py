"""One atomic step on a project's files. Contents are named by their hash, and kept in the journal."""

from typing import Literal

from pydantic import BaseModel


class Change(BaseModel, frozen=True):
    action: Literal["put", "remove", "move", "make_folder", "remove_folder"]
    path: str
    # None where there is no file.
    before: str | None = None
    after: str | None = None
    destination: str | None = None
    # For a file that is made. One that is replaced keeps the mode that it has.
    mode: int | None = None
    # The name on the disk of a file that is removed or moved, so that undoing gives a Mac's name back.
    spelling: str | None = None

    @property
    def paths(self) -> list[str]:
        return [self.path, self.destination] if self.destination else [self.path]

    @property
    def contents(self) -> list[str]:
        """What the journal must hold to show this change and to undo it."""
        return [] if self.action == "move" else [each for each in (self.before, self.after) if each]

    def inverse(self) -> "Change":
        match self.action:
            case "move":
                return self.model_copy(update={"path": self.destination, "destination": self.path})
            case "make_folder":
                return Change(action="remove_folder", path=self.path)
            case "remove_folder":
                return Change(action="make_folder", path=self.path)
        action = "put" if self.before else "remove"
        return self.model_copy(update={"action": action, "before": self.after, "after": self.before})
