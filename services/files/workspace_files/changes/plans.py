"""Turns each kind of proposal into its change."""

import re
from dataclasses import dataclass, field

from ai_workspace.api.errors import Conflict, InvalidRequest, NotAllowed
from ai_workspace.api.jobs import DeleteFile, PatchFile, PathProposal, TransferFile, WriteFile
from ai_workspace.api.office import EditDocument
from ai_workspace.common.formats import DEPENDENCY_FOLDERS
from workspace_files.blocked import is_secret_settings
from workspace_files.changes.documents import edited_document
from workspace_files.disk.change import Change
from workspace_files.disk.paths import file_path
from workspace_files.disk.tree import Revision, hash_of
from workspace_files.projects.project import Project
from workspace_files.text.documents import Documents, is_document
from workspace_files.text.masking import refuse_masks
from workspace_files.text.plain import TextFile

# A bare repository has no `.git` in its path. Its objects, copied or without their HEAD, would be open to commands.
_OF_A_REPOSITORY = re.compile(
    r"(?:^|/)(?:HEAD|(?i:objects/(?:[0-9a-f]{2}/[0-9a-f]{38,62}|pack/pack-[^/]+|info/ai-[^/]+)))\Z"
)


@dataclass(frozen=True)
class Plan:
    change: Change
    contents: list[bytes] = field(default_factory=list)


def write(project: Project, request: WriteFile) -> Plan:
    path = _text_path(project, request.path)
    if request.expected_hash is None:
        refuse_masks(request.content, field="content")
        return _create(path, request.content.encode())
    current = _current(project, path, request.expected_hash)
    return _replace(path, current, TextFile.of(current.data).rewritten(request.content))


def patch(project: Project, request: PatchFile) -> Plan:
    path = _text_path(project, request.path)
    current = _current(project, path, request.expected_hash)
    return _replace(path, current, TextFile.of(current.data).patched(request.edits))


def delete(project: Project, request: DeleteFile) -> Plan:
    path = _approved(project, request.path)
    current = _current(project, path, request.expected_hash)
    change = Change(action="remove", path=path, before=current.hash, mode=current.status.st_mode, spelling=current.name)
    return Plan(change, [current.data])


def create_folder(project: Project, request: PathProposal) -> Plan:
    return Plan(Change(action="make_folder", path=_approved(project, request.path)))


def move(project: Project, request: TransferFile) -> Plan:
    path, destination = _both_ends(project, request)
    moved = _current(project, path, request.expected_hash)
    return Plan(
        Change(
            action="move", path=path, destination=destination, before=moved.hash, after=moved.hash, spelling=moved.name
        )
    )


def copy(project: Project, request: TransferFile) -> Plan:
    path, destination = _both_ends(project, request)
    source = _current(project, path, request.expected_hash)
    return _create(destination, source.data, source.status.st_mode)


def edit_document(documents: Documents, project: Project, request: EditDocument) -> Plan:
    path = _approved(project, request.path)
    destination = request.destination and _approved(project, request.destination, "destination")
    if request.operation == "create_docx":
        return _create(path, edited_document(documents, request, b""))
    current = _current(project, path, request.expected_hash)
    edited = edited_document(documents, request, current.data)
    return _create(destination, edited, current.status.st_mode) if destination else _replace(path, current, edited)


def _approved(project: Project, given: str, field: str = "path") -> str:
    path = project.approved(file_path(given, field), field)
    if _OF_A_REPOSITORY.search(path):
        raise NotAllowed("This is part of a Git repository, which only Git may change.", field=field)
    return path


def _both_ends(project: Project, request: TransferFile) -> tuple[str, str]:
    path, destination = _approved(project, request.path), _approved(project, request.destination, "destination")
    if _is_kept_from_commands(path) and not _is_kept_from_commands(destination):
        raise NotAllowed(
            "Its name keeps this file's secrets from commands. Give the destination a name of the same kind.",
            field="destination",
        )
    return path, destination


def _is_kept_from_commands(path: str) -> bool:
    steps = path.split("/")
    return any(map(is_secret_settings, steps)) and DEPENDENCY_FOLDERS.isdisjoint(steps)


def _text_path(project: Project, given: str) -> str:
    path = _approved(project, given)
    if is_document(path):
        raise InvalidRequest(
            "Text would ruin a file of this type. For Word, Excel and PDF, use document_edit.", field="path"
        )
    return path


def _current(project: Project, path: str, expected_hash: str | None) -> Revision:
    current = project.tree.read(path)
    if expected_hash not in (None, current.hash):
        raise Conflict("The file does not have this hash now. Read it again.", field="expectedHash")
    return current


def _create(path: str, content: bytes, mode: int | None = None) -> Plan:
    return Plan(Change(action="put", path=path, after=hash_of(content), mode=mode), [content])


def _replace(path: str, current: Revision, content: bytes) -> Plan:
    return Plan(Change(action="put", path=path, before=current.hash, after=hash_of(content)), [current.data, content])
