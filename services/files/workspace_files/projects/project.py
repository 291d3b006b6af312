"""A project with its grants, and what they allow."""

from dataclasses import dataclass

from ai_workspace.api.errors import NotAllowed
from ai_workspace.api.jobs import JobKind
from ai_workspace.api.projects import ApprovalMode, ProjectView
from workspace_files.disk.paths import is_within
from workspace_files.disk.tree import Tree

# From the one that asks most.
MODES: tuple[ApprovalMode, ...] = ("review", "delete", "automatic")


@dataclass(frozen=True)
class Project:
    grants: ProjectView
    tree: Tree

    def approved(self, path: str, field: str = "path") -> str:
        if not covers(self.grants, path):
            raise NotAllowed("The owner has not approved this folder. Ask with folder_access_request.", field=field)
        return path

    def require_writable(self) -> None:
        if not self.grants.approved_folders:
            raise NotAllowed("The owner has approved no folder of this project. Ask with folder_access_request.")
        if not self.grants.writable:
            raise NotAllowed("This project is read-only. Only the owner can allow changes, on the dashboard.")

    def runs_unasked(self, kind: JobKind) -> bool:
        mode = self.grants.approval_mode
        if kind == "folder_access" or mode == "review":
            return False
        return mode == "automatic" or kind not in ("delete", "command")


def covers(grants: ProjectView, path: str) -> bool:
    return any(is_within(path, folder) for folder in grants.approved_folders)


def withdraws(before: ProjectView, after: ProjectView) -> bool:
    return (
        before.writable > after.writable
        or before.connected > after.connected
        or not all(covers(after, folder) for folder in before.approved_folders)
    )


def without_grants(grants: ProjectView) -> ProjectView:
    return grants.model_copy(update={"writable": False, "approval_mode": "review", "approved_folders": []})
