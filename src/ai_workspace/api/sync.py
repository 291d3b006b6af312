"""Git sync and backups: what the owner sees, and what the worker and memory say to each other."""

from datetime import datetime
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, StrictBool, model_validator

from ai_workspace.api.base import Matching, Reply, Request, Storable
from ai_workspace.api.errors import InvalidRequest
from ai_workspace.api.operation import Operation, RequestT

PublicationState = Literal["not_configured", "never_verified", "waiting", "verified"]
ConflictKind = Literal[
    "two_digests",
    "edited_page",
    "rewritten_history",
    "foreign_repository",
    "unknown_format",
    "sensitive_content",
    "damaged_event",
]

GITHUB_NAME = r"[A-Za-z0-9][A-Za-z0-9_-]{0,38}/(?!\.+$)[A-Za-z0-9._-]{1,100}"
_Credential = Annotated[str, Matching("[!-~]{1,1000}", "Use only ASCII letters, digits and punctuation, no spaces.")]


class BindRemote(Request):
    """Give `remote` or `github`."""

    remote: Annotated[str, Field(max_length=1000), Storable] | None = Field(
        None, description="An https or SSH address, or the full path of a bare repository. No credentials in it."
    )
    github: Annotated[str, Matching(GITHUB_NAME, "Use OWNER/NAME, such as octocat/memory.")] | None = Field(
        None, description="OWNER/NAME: over HTTPS with a token, or else over SSH with the deploy key."
    )
    confirm_private: StrictBool = Field(False, description="Needed unless a token lets GitHub be asked.")
    token: _Credential | None = Field(None, repr=False, description="For HTTPS. It is never shown again.")
    username: _Credential | None = Field(None, description="Goes with the token, for hosts that check it.")

    @model_validator(mode="after")
    def _names_one_repository(self) -> Self:
        if bool(self.remote) == bool(self.github):
            raise InvalidRequest("Give either remote or github.", field="remote")
        return self


class SyncConflict(BaseModel):
    """Stops publishing until it is settled. Both sides are kept."""

    kind: ConflictKind
    path: str | None = Field(None, description="The file in the repository.")
    message: str = Field(description="What happened and what to do.")
    resolvable: bool = Field(False, description="Whether POST /sync/resolve settles it.")


class SetAside(BaseModel):
    """A file in the repository that was not taken in. It stays there, and is tried again at each sync."""

    path: str
    reason: str


class SyncStatus(Reply):
    state: PublicationState
    remote: str | None = None
    github: str | None = Field(None, description="OWNER/NAME, when GitHub is asked whether it is private.")
    deploy_key: str | None = Field(None, description="For SSH: the public key, which needs write access.")
    commit: str | None = Field(None, description="The commit that the remote was last seen to hold everything in.")
    verified_at: datetime | None = None
    waiting_events: int | None = Field(None, description="Changes since then. Null when that is not known.")
    error: str | None = Field(None, description="Why the last sync failed, if it did.")
    conflicts: list[SyncConflict] = Field([])
    set_aside: list[SetAside] = Field([])


class Backup(BaseModel):
    name: str
    bytes: int
    created_at: datetime


class BackupList(Reply):
    results: list[Backup] = Field(description="Newest first.")
    folder: str = Field(description="As the owner knows it.")


def _on_sync(name: str, route: str, request: type[RequestT], description: str) -> Operation[RequestT, SyncStatus]:
    return Operation(
        name=name,
        service="worker",
        scopes=("admin",),
        route=route,
        request=request,
        reply=SyncStatus,
        description=description,
    )


SYNC_STATUS = _on_sync(
    "sync_status", "GET /sync", Request, "The publication state, with conflicts and files set aside."
)
BIND_REMOTE = _on_sync(
    "bind_remote",
    "PUT /sync",
    BindRemote,
    "Binds a Git remote. It is first contacted by the next `sync` or `restore` run.",
)
UNBIND_REMOTE = _on_sync(
    "unbind_remote",
    "DELETE /sync",
    Request,
    "Stops syncing and deletes the token. Memory and the remote stay as they are.",
)
RESOLVE_CONFLICTS = _on_sync(
    "resolve_conflicts",
    "POST /sync/resolve",
    Request,
    "Lets the next `sync` run settle the resolvable conflicts that are listed now, as their messages describe.",
)
LIST_BACKUPS = Operation(
    name="list_backups",
    service="worker",
    scopes=("admin",),
    route="GET /backups",
    request=Request,
    reply=BackupList,
    description="The database dumps that are kept. A `backup` run makes one.",
)
