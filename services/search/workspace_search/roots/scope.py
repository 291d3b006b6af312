"""Resolves a `folder` input."""

import unicodedata
from dataclasses import dataclass

from ai_workspace.api.errors import InvalidRequest
from workspace_search.roots.store import KnownRoot

# The condition on `files` that goes with `Scope.parameters`.
IN_SCOPE = "files.root_id = ANY(%(roots)s) AND starts_with(files.path, %(prefix)s)"


@dataclass(frozen=True)
class Scope:
    root_ids: tuple[int, ...]
    # A displayed path below the root; empty for all of it.
    path: str = ""

    @property
    def parameters(self) -> dict[str, object]:
        return {"roots": list(self.root_ids), "prefix": f"{self.path}/" if self.path else ""}


def locate(path: str, roots: list[KnownRoot]) -> tuple[KnownRoot, str] | None:
    """The root that a path lies in and the rest of the path. It may start with a label or with the root's own path."""
    steps = _steps(path)
    by_label = [(root, [root.label]) for root in roots]
    by_path = sorted(((root, _steps(root.host_path)) for root in roots), key=lambda each: -len(each[1]))
    for root, start in by_path + by_label if path.startswith("/") else by_label + by_path:
        if steps[: len(start)] == start and ".." not in steps[len(start) :]:
            return root, "/".join(steps[len(start) :])
    return None


def scope_of(folder: str, roots: list[KnownRoot]) -> Scope:
    if not _steps(folder):
        return Scope(tuple(root.id for root in roots))
    if found := locate(folder, roots):
        return Scope((found[0].id,), found[1])
    labels = ", ".join(root.label for root in roots)
    raise InvalidRequest(f"Start with the label of a root ({labels}), as in documents/clients.", field="folder")


def _steps(path: str) -> list[str]:
    return [step for step in unicodedata.normalize("NFC", path).split("/") if step not in ("", ".")]
