"""Taking back what the owner settled on the dashboard. It is internal."""

from pydantic import Field

from ai_workspace.api.base import Id, Reply, Request
from ai_workspace.api.notes import REVISE
from ai_workspace.api.operation import Operation


class UndoRequest(Request):
    event: Id = Field(description="The caller's own tick, answer to a doubt, merge, or close of a handoff.")


class Undone(Reply):
    changed: bool


UNDO = Operation(
    name="undo", service="memory", scopes=("admin",), request=UndoRequest, reply=Undone, timeout=REVISE.timeout
)
