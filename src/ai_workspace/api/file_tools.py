"""The tools of the files service. They are offered only when AIW_PROJECTS is set."""

from typing import Any

from ai_workspace.api import jobs, projects
from ai_workspace.api.base import Request
from ai_workspace.api.office import EditDocument
from ai_workspace.api.operation import Operation, ReplyT, RequestT, Tool
from ai_workspace.api.tokens import Scope

_JOB = " Gives a job: only `done` is success, and `pending` waits for the owner: show them its approvalUrl."


def _tool(
    name: str,
    title: str,
    description: str,
    request: type[RequestT],
    reply: type[ReplyT],
    scope: Scope = "files:write",
    **hints: Any,
) -> Operation[RequestT, ReplyT]:
    return Operation(
        name=name,
        service="files",
        scopes=(scope,),
        route=f"POST /files/{name}",
        request=request,
        reply=reply,
        timeout=jobs.CALL_SECONDS,
        tool=Tool(title, **hints),
        description=description,
    )


def _read(
    name: str, title: str, description: str, request: type[RequestT], reply: type[ReplyT], **hints: Any
) -> Operation[RequestT, ReplyT]:
    return _tool(name, title, description, request, reply, "files:read", read_only=True, **hints)


def _job(
    name: str, title: str, description: str, request: type[RequestT], **hints: Any
) -> Operation[RequestT, jobs.JobReply]:
    return _tool(name, title, description + _JOB, request, jobs.JobReply, idempotent=True, **hints)


PROJECTS_LIST = _read(
    "projects_list",
    "List projects",
    "Call this first to work on files: the projects on the server, with what the owner allows in each. Reading "
    'needs an approved folder ("" is all of the project), and changing needs `writable` too.',
    Request,
    projects.Projects,
)
FILES_LIST = _read(
    "files_list",
    "List a folder",
    "Lists an approved folder, 500 entries a call.",
    projects.ListFiles,
    projects.Listing,
)
FILE_READ = _read(
    "file_read",
    "Read a project file",
    "Reads a file as it is now, with the `hash` that a change needs. Office files, PDF, HWP and scans give their "
    "text. Go on from `nextOffset` until it is null.",
    projects.ReadFile,
    projects.FileText,
)
FILES_READ_BATCH = _read(
    "files_read_batch", "Read several files", "file_read for up to 8 files.", projects.ReadFiles, projects.FileTexts
)
FILES_SEARCH = _read(
    "files_search",
    "Search project files",
    "Finds text in file names and in the lines of text files.",
    projects.SearchFiles,
    projects.Findings,
)
IMAGE_PREVIEW = _read(
    "image_preview",
    "Look at an image",
    "Shows an image file, scaled down, unless it shows a secret.",
    projects.AtPath,
    projects.Preview,
    gives_image=True,
)
FOLDER_ACCESS_REQUEST = _job(
    "folder_access_request",
    "Ask for a folder",
    'Asks the owner to approve a folder, or with "" the whole project. Tell the user that it waits for them.',
    jobs.PathProposal,
    scope="files:read",
)
FILE_PROPOSE = _job(
    "file_propose",
    "Create or rewrite a text file",
    "Writes a whole text file, in an existing folder. To change part of one, prefer file_patch.",
    jobs.WriteFile,
    destructive=True,
)
FILE_PATCH = _job(
    "file_patch",
    "Patch a text file",
    "Replaces pieces of a text file. Each oldText must occur exactly once in the file as you read it.",
    jobs.PatchFile,
    destructive=True,
)
FILE_DELETE = _job("file_delete", "Delete a file", "Deletes one file.", jobs.DeleteFile, destructive=True)
FOLDER_CREATE = _job("folder_create", "Make a folder", "Makes one folder, in an existing one.", jobs.PathProposal)
FILE_MOVE = _job("file_move", "Move a file", "Moves or renames one file.", jobs.TransferFile, destructive=True)
FILE_COPY = _job("file_copy", "Copy a file", "Copies one file.", jobs.TransferFile)
DOCUMENT_EDIT = _job(
    "document_edit",
    "Edit a Word, Excel or PDF file",
    "create_docx takes `content`; replace_text (Word) `edits`; set_cells (Excel) `sheet` and `cells`; "
    "select_pages (PDF) `pages`. The rest of the file is kept, or the edit is refused. Formulas that use a "
    "changed cell have no result until Excel opens the file.",
    EditDocument,
    destructive=True,
)
FILE_RESTORE = _job(
    "file_restore",
    "Undo a change",
    "Undoes a finished job, unless the file has changed since.",
    jobs.RestoreFile,
    destructive=True,
)
COMMAND_PROPOSE = _job(
    "command_propose",
    "Run a command",
    "Runs `sh -c` in the project's folder, with no network and no input, for about two minutes at most. "
    "What it changes cannot be undone, so change files with the file tools.",
    jobs.RunCommand,
    scope="commands:run",
    destructive=True,
)
JOB_GET = _read(
    "job_get",
    "Check a job",
    "Gives a job, after up to 15 seconds if it is queued or running. For a pending one, tell the user.",
    jobs.AboutJob,
    jobs.JobReply,
)
FILE_DIFF = _read(
    "file_diff", "Show a job's diff", "The diff of a proposed or finished change.", jobs.ReadDiff, jobs.Diff
)
TASKS_LIST = _read("tasks_list", "List tasks", "Tasks, with their history and jobs.", jobs.ListTasks, jobs.Tasks)
TASK_CREATE = _tool(
    "task_create",
    "Start a task",
    "Starts a task for work of several steps. Pass its id as taskId with each job. Memory is told of it.",
    jobs.CreateTask,
    jobs.TaskReply,
)
TASK_UPDATE = _tool(
    "task_update",
    "Update a task",
    "Sets a task's status and summary, for the owner and for a later recall.",
    jobs.UpdateTask,
    jobs.TaskReply,
    idempotent=True,
)
