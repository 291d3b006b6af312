"""Jobs: the changes and commands that agents propose, and tasks that group them."""

from datetime import datetime
from operator import not_
from typing import Annotated, Literal

from pydantic import Field

from ai_workspace.api.base import CauseCode, NotBlank, Reply, Storable
from ai_workspace.api.documents import PathText
from ai_workspace.api.projects import TRUST, Camel, CamelRequest, Content, Hash, InProject, Offset, Uuid

JobState = Literal["pending", "queued", "running", "done", "failed", "declined", "cancelled"]
JobKind = Literal[
    "folder_access", "write", "patch", "delete", "folder_create", "move", "copy", "restore", "document_edit", "command"
]
TaskStatus = Literal["todo", "running", "blocked", "done"]

# How long a call waits for a queued or running job.
WAIT_SECONDS = 15
# A document is extracted or edited on the spot, and then the call waits for its job.
CALL_SECONDS = 58


class Proposal(InProject):
    request_id: Annotated[str, Field(min_length=1, max_length=100), Storable] = Field(
        description="A new UUID. Send the same one only to retry."
    )
    task_id: Uuid | None = None


class PathProposal(Proposal):
    path: PathText


class WriteFile(PathProposal):
    content: Content
    expected_hash: Hash | None = Field(None, description="From file_read. Leave it out to create a file.")


class Edit(CamelRequest):
    old_text: Annotated[str, Field(min_length=1), Storable]
    new_text: Content


class PatchFile(PathProposal):
    expected_hash: Hash
    edits: list[Edit] = Field(min_length=1, max_length=64)


class DeleteFile(PathProposal):
    expected_hash: Hash


class TransferFile(PathProposal):
    destination: PathText = Field(description="The new path, which must be free.")
    expected_hash: Hash | None = None


class RestoreFile(Proposal):
    job_id: Uuid = Field(description="The finished change to undo.")


class RunCommand(Proposal):
    command: Annotated[str, Field(max_length=16_000), Storable, NotBlank]


class AboutJob(CamelRequest):
    job_id: Uuid


class DiffRange(CamelRequest):
    offset: Offset = Field(0, description="The last nextOffset.")


class ReadDiff(DiffRange, AboutJob):
    project_id: Uuid | None = None


class JobView(Camel):
    id: str
    request_id: str
    project_id: str
    project: str
    task_id: str | None
    kind: JobKind
    state: JobState
    by: str
    path: str | None
    destination: str | None
    command: str | None
    confined: bool | None = Field(description="For a command: whether it is held to the approved folders.")
    restores: str | None = Field(description="The job that this one undoes.")
    result_hash: str | None
    output: str
    exit_code: int | None
    message: str = Field(description="What the job waits for, or why it did not succeed.")
    cause: CauseCode = ""
    undoable: bool
    created_at: datetime
    finished_at: datetime | None


class JobReply(JobView, Reply):
    approval_url: str | None = Field(None, description="While it is pending: the page on which the owner decides.")


class ListJobs(CamelRequest):
    project_id: Uuid | None = None
    state: JobState | Literal["active", "finished"] | None = Field(None, description="active: queued or running.")
    offset: Offset = 0
    limit: int = Field(50, ge=1, le=200)


class Jobs(Reply):
    results: list[JobView] = Field(description="Newest first, and without their output.")
    total: int


class ClearJobs(CamelRequest):
    project_id: Uuid | None = None


class Cleared(Reply):
    cleared: int


class Diff(Camel, Reply):
    diff: str = Field(description="A unified diff. For a document, of its text.")
    next_offset: int | None
    notices: list[str]
    causes: list[str] = Field([], exclude_if=not_, description="A code for each notice, or an empty string.")
    trust: str = TRUST


class CreateTask(InProject):
    title: Annotated[str, Field(max_length=200), Storable, NotBlank]
    objective: Annotated[str, Field(max_length=4000), Storable] = ""


class UpdateTask(CamelRequest):
    task_id: Uuid
    status: TaskStatus
    summary: Annotated[str, Field(max_length=4000), Storable] = Field("", description="What was done, or what blocks.")


class ListTasks(CamelRequest):
    project_id: Uuid | None = None
    status: TaskStatus | None = None
    offset: Offset = 0
    limit: int = Field(20, ge=1, le=200)


class TaskUpdate(Camel):
    at: datetime
    by: str
    status: TaskStatus
    summary: str
    memory: Literal["saved", "waiting", "refused"] = Field(description="Whether the project's memory topic has it.")


class TaskJob(Camel):
    id: str
    kind: JobKind
    state: JobState
    path: str | None


class TaskView(Camel):
    id: str
    project_id: str
    project: str
    title: str
    objective: str
    status: TaskStatus
    summary: str
    updated_at: datetime
    history: list[TaskUpdate] = Field(description="The newest 20, oldest first.")
    jobs: list[TaskJob] = Field(description="The newest 20, oldest first.")


class TaskReply(TaskView, Reply):
    pass


class Tasks(Reply):
    results: list[TaskView] = Field(description="Unfinished first, then the most recently updated.")
    total: int
