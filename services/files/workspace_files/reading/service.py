from base64 import b64encode

from ai_workspace.api.errors import HubError
from ai_workspace.api.projects import (
    AtPath,
    FileText,
    FileTexts,
    ListFiles,
    Listing,
    Preview,
    ReadFile,
    ReadFiles,
    Unread,
)
from workspace_files.context import Files
from workspace_files.disk.paths import file_path, folder_path
from workspace_files.office import isolation
from workspace_files.projects.project import Project
from workspace_files.projects.service import open_project
from workspace_files.text import masking
from workspace_files.text.documents import is_document
from workspace_files.text.plain import encoding_of, text_in

_MAX_ENTRIES = 500
_PAGE_BYTES = 256 * 1024
_BATCH_BYTES = 1024 * 1024


def project_to_read(files: Files, project_id: str) -> Project:
    with files.pool.connection() as connection:
        return open_project(files, connection, project_id)


def list_files(files: Files, request: ListFiles) -> Listing:
    project = project_to_read(files, request.project_id)
    entries, blocked = project.tree.entries(project.approved(folder_path(request.path)))
    end = request.offset + _MAX_ENTRIES
    return Listing(
        results=entries[request.offset : end], next_offset=end if end < len(entries) else None, blocked=blocked
    )


def read_file(files: Files, request: ReadFile) -> FileText:
    return _page(files, project_to_read(files, request.project_id), request.path, request.offset, _PAGE_BYTES)


def read_files(files: Files, request: ReadFiles) -> FileTexts:
    """A file that cannot be read costs only itself."""
    project, room = project_to_read(files, request.project_id), _BATCH_BYTES
    results: list[FileText | Unread] = []
    for path in request.paths:
        try:
            page = _page(files, project, path, 0, min(room, _PAGE_BYTES))
            room -= len(page.content.encode())
            results.append(page)
        except HubError as error:
            results.append(Unread(path=path, code=error.code, message=error.message))
    return FileTexts(results=results)


def preview_image(files: Files, request: AtPath) -> Preview:
    project = project_to_read(files, request.project_id)
    path = project.approved(file_path(request.path))
    revision = project.tree.read(path)
    facts, picture = isolation.preview(revision.data)
    files.documents.require_nothing_to_mask(revision.data)
    return Preview(path=path, hash=revision.hash, data=b64encode(picture).decode(), **facts)


def _page(files: Files, project: Project, given: str, offset: int, room: int) -> FileText:
    path = project.approved(file_path(given))
    revision = project.tree.read(path)
    page = FileText(path=path, content="", hash=revision.hash, size=len(revision.data), kind="text", offset=offset)
    if is_document(path):
        try:
            extracted = files.documents.text_of(path, revision.data)
        except HubError as error:
            # With it, the file can still be moved or deleted.
            error.details["hash"] = revision.hash
            raise
        text, page.kind, page.notices = extracted.text, "document", extracted.notices
    elif (decoded := text_in(revision.data)) is None:
        text, page.kind, page.notices = "", "binary", ["The file is not text. It can be moved, copied or deleted."]
    elif form := encoding_of(revision.data, decoded):
        text, page.encoding = decoded, form[0]
    else:
        text, page.notices = decoded, ["The file mixes encodings or has damaged characters, so it cannot be changed."]
    if page.kind == "text" and (seen := masking.masked(text)).secrets:
        text, page.notices = seen.text, [*page.notices, masking.NOTICE]
    page.content = text[offset : offset + room].encode()[:room].decode(errors="ignore")
    end = offset + len(page.content)
    page.next_offset, page.total_characters = end if end < len(text) else None, len(text)
    return page
