import os
from uuid import NAMESPACE_URL, uuid5

from ai_workspace.api.causes import Cause
from ai_workspace.api.errors import InvalidRequest, NotAllowed, NotFound, Unavailable
from ai_workspace.api.projects import Grants, Paused, ProjectReply, Projects, ProjectView
from ai_workspace.common.server.database import Connection
from workspace_files.beneath import composed
from workspace_files.context import Files
from workspace_files.disk.paths import folder_path, is_usable, is_within
from workspace_files.disk.tree import Tree
from workspace_files.projects import stopping
from workspace_files.projects.project import MODES, Project, withdraws, without_grants
from workspace_files.store import projects

_UNKNOWN = "There is no such project. Use an id from projects_list."


def list_projects(files: Files, *, for_owner: bool = False) -> Projects:
    present = _folders(files)
    with files.changing() as connection:
        projects.register(connection, present)
        known = projects.every(connection)
        # With no project at all, the disk is more likely unmounted than emptied.
        for gone in (each for each in known if present and each.id not in present and each != without_grants(each)):
            # Another folder may be given its name.
            _regrant(files, connection, gone, without_grants(gone))
        paused = projects.is_paused(connection)
    listed = [each for each in known if each.id in present and (for_owner or each.connected)]
    return Projects(results=listed, paused=paused, commands=files.runner.condition())


def owners_project(files: Files, connection: Connection, project_id: str) -> Project:
    grants = projects.get(connection, project_id)
    if not grants or grants.id != _id_of(files, grants.name):
        raise NotFound(_UNKNOWN, field="projectId")
    return Project(grants, Tree(files.settings.projects, grants.name, files.settings.max_file_mib << 20))


def connected_project(files: Files, connection: Connection, project_id: str) -> Project:
    project = owners_project(files, connection, project_id)
    if not project.grants.connected:
        raise NotFound(_UNKNOWN, field="projectId")
    return project


def open_project(files: Files, connection: Connection, project_id: str) -> Project:
    """For an agent that wants at its files."""
    if projects.is_paused(connection):
        raise NotAllowed("The owner has paused all file access. Ask them to resume it.")
    return connected_project(files, connection, project_id)


def grant(files: Files, project_id: str, wanted: Grants) -> ProjectReply:
    with files.changing() as connection:
        project = owners_project(files, connection, project_id)
        before = project.grants
        after = before.model_copy(update={name: value for name, value in wanted if value is not None})
        folders = [folder_path(each, "approvedFolders") for each in after.approved_folders]
        for folder in set(folders) - set(before.approved_folders):
            with project.tree.folder(folder):
                pass
        after.approved_folders = _outermost(folders)
        if not after.connected:
            if wanted.connected is None and after != without_grants(after):
                raise InvalidRequest("This project is disconnected. Connect it first.", field="connected")
            after = without_grants(after)
        _regrant(files, connection, before, after)
    stopping.wait_for_commands(files)
    return ProjectReply(**dict(after))


def approve_folder(connection: Connection, project: Project, folder: str) -> None:
    with project.tree.folder(folder):
        folders = _outermost([*project.grants.approved_folders, folder])
    projects.save(connection, project.grants.model_copy(update={"approved_folders": folders}))


def pause(files: Files, paused: bool) -> Paused:
    with files.changing() as connection:
        projects.set_paused(connection, paused)
        if paused:
            stopping.stop_all(files, connection, Cause.PAUSED)
    stopping.wait_for_commands(files)
    return Paused(paused=paused)


def start_read_only(files: Files) -> None:
    """Leave to change files is given for one run of the service. Approved folders stay."""
    with files.changing() as connection:
        projects.make_all_read_only(connection)
        stopping.stop_all(files, connection, Cause.RESTARTED)


def _regrant(files: Files, connection: Connection, before: ProjectView, after: ProjectView) -> None:
    projects.save(connection, after)
    if withdraws(before, after):
        stopping.stop_all(files, connection, Cause.GRANT_WITHDRAWN, project_id=after.id)
    elif MODES.index(after.approval_mode) < MODES.index(before.approval_mode):
        stopping.stop_all(files, connection, "The owner now approves these.", project_id=after.id, only_automatic=True)


def _outermost(folders: list[str]) -> list[str]:
    return sorted({each for each in folders if not any(each != other and is_within(each, other) for other in folders)})


def _folders(files: Files) -> dict[str, str]:
    """The names of the projects on the disk now, by id."""
    try:
        with os.scandir(files.settings.projects) as entries:
            names = [composed(entry.name) for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError as error:
        raise Unavailable(f"The folder in AIW_PROJECTS cannot be read: {error.strerror}.") from None
    return {_id_of(files, name): name for name in names if is_usable(name) and not name.startswith((".", "@", "#"))}


def _id_of(files: Files, name: str) -> str:
    return str(uuid5(NAMESPACE_URL, f"{files.settings.projects_host_path or files.settings.projects}/{name}"))
