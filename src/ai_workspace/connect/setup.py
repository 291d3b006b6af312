"""Connects one client, or undoes that. Every file is checked, and the connection proved, before any file is changed."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

import httpx2
from pydantic import BaseModel, Field

from ai_workspace.api.base import Reply, parse
from ai_workspace.api.checkouts import LOCATE, Located
from ai_workspace.api.documents import is_absent
from ai_workspace.api.errors import HubError, NotAllowed, NotFound, SetupError, Unauthorized
from ai_workspace.api.tokens import AGENT_SCOPES, CreateToken, Identity, NewToken
from ai_workspace.common import instructions
from ai_workspace.common.client import Client, read_as
from ai_workspace.connect import credentials, steps, wire
from ai_workspace.connect.clients import AgentClient, agent_clients
from ai_workspace.connect.credentials import Credentials
from ai_workspace.connect.edits import Edit
from ai_workspace.connect.project import Project, find_project
from ai_workspace.connect.proof import prove

_READ_ONLY = ("memory:read", "documents:read")
_SECONDS = 15


@dataclass(frozen=True)
class Wishes:
    """None, or an empty list, keeps what an earlier `connect` chose."""

    name: str | None = None
    vendor: str | None = None
    scopes: Sequence[str] = ()
    capabilities: Sequence[str] = ()
    hooks: bool | None = None
    instructions: bool | None = None
    topic: str | None = None


class Change(BaseModel):
    path: str
    what: str


class Outcome(Reply):
    client: str
    token: Literal["new", "kept", "oauth", "revoked", "left", "none"]
    dry_run: bool = False
    changes: list[Change] = Field([])
    steps: list[str] = Field([])
    warnings: list[str] = Field([])


class Offered(Outcome):
    url: str


class Connected(Offered, CreateToken):
    hooks: bool
    plugin: bool
    # How many the agent has. A dry run does not ask.
    tools: int | None = Field(None, exclude_if=is_absent)


def connect(client: AgentClient, url: str, admin: Callable[[], Client], wishes: Wishes, *, dry_run: bool) -> Connected:
    """`admin` is used only when a token has to be made, so a repeat needs no login."""
    path = credentials.agent_file(client.key)
    old = credentials.load(path)
    has_hooks = client.has_hooks() if wishes.hooks is None else wishes.hooks
    has_plugin = client.has_plugin()
    current = _identity(old) if old and old.url == url else None
    block = _block_edit(client, wishes, partial(_topic_of, old if current else None, admin, dry_run=dry_run))
    wanted = [*client.server_edit(present=not has_plugin), *client.hooks_edit(present=has_hooks and not has_plugin)]
    edits = [edit for edit in (*wanted, *block) if edit.is_needed()]
    request = _token_request(client, wishes, current)
    is_kept = current is not None and all(getattr(current, name) == value for name, value in request)
    report = Connected(
        client=client.key,
        url=url,
        token="kept" if is_kept else "new",
        dry_run=dry_run,
        hooks=has_hooks or has_plugin,
        plugin=has_plugin,
        changes=_listed(edits),
        **dict(request),
    )
    if dry_run:
        return report

    saved = old if old and is_kept else _new_token(url, admin, request, old)
    created = [str(edit.path) for edit in edits if not edit.path.exists()]
    blocks = [str(edit.path) for edit in block]
    saved = saved._replace(
        created_files=tuple(sorted({*saved.created_files, *created})),
        instruction_files=tuple(sorted({*saved.instruction_files, *blocks})),
    )
    try:
        credentials.save(path, saved)
        report.tools = prove(client.command("mcp"), request.scopes)
    except HubError:
        credentials.save(path, old) if old else path.unlink(missing_ok=True)
        if not is_kept:
            _revoke(admin, saved)
        raise
    if old and not is_kept:
        report.warnings = _revoke(admin, old)
    for edit in edits:
        edit.apply(delete_if_empty=str(edit.path) in saved.created_files)
    report.steps = steps.remaining_steps(client, url, saved.token, has_hooks=report.hooks)
    return report


def disconnect(client: AgentClient, admin: Callable[[], Client], *, dry_run: bool) -> Outcome:
    path = credentials.agent_file(client.key)
    saved = credentials.load(path)
    others = [
        each for key in agent_clients() if key != client.key if (each := credentials.load(credentials.agent_file(key)))
    ]
    # Codex and Cursor read the same AGENTS.md, so its block goes with the last of them.
    shared = {name for other in others for name in other.instruction_files}
    blocks = [
        Edit(Path(name), "instructions", instructions.without_block)
        for name in (saved.instruction_files if saved else ())
        if name not in shared
    ]
    wanted = [*client.server_edit(present=False), *client.hooks_edit(present=False), *blocks]
    edits = [edit for edit in wanted if edit.is_needed()]
    report = Outcome(client=client.key, token="revoked" if saved else "none", dry_run=dry_run, changes=_listed(edits))
    if dry_run:
        return report
    for edit in edits:
        edit.apply(delete_if_empty=edit in blocks or bool(saved and str(edit.path) in saved.created_files))
    if saved:
        if warnings := _revoke(admin, saved):
            report.token, report.warnings = "left", warnings
        path.unlink()
    return report


def offer_oauth(client: AgentClient, public_url: str) -> Offered:
    """ChatGPT gets its own token, so all there is to prove is that its first request will be answered."""
    warnings = [f"{public_url} does not lead to this gateway from here. Check AIW_PUBLIC_URL and the reverse proxy."]
    with suppress(httpx2.HTTPError, ValueError, KeyError, TypeError):
        address = f"{public_url}/.well-known/oauth-protected-resource/mcp"
        reply = httpx2.get(address, timeout=_SECONDS, trust_env=address.startswith("https:"))
        if reply.json()["resource"] == f"{public_url}/mcp":
            warnings = []
    remaining = steps.oauth_steps(public_url)
    return Offered(client=client.key, url=public_url, token="oauth", steps=remaining, warnings=warnings)


def _block_edit(client: AgentClient, wishes: Wishes, topic_of: Callable[[Project], str]) -> list[Edit]:
    if not (wishes.instructions and client.instructions):
        return []
    project = find_project(Path.cwd())
    if not wishes.topic and not project.is_certain:
        raise SetupError("This folder is not in a Git repository. Run this in the project, or name its --topic.")
    path = project.root / client.instructions
    change = partial(instructions.with_block, topic=wishes.topic or topic_of(project))
    return [Edit(path.resolve(), "instructions", change, mode=0o644)]


def _topic_of(agent: Credentials | None, admin: Callable[[], Client], project: Project, *, dry_run: bool) -> str:
    """The server's word, since a namesake may have the repository's name."""
    request = project.described() | {"dry_run": dry_run}
    if agent:
        return str(read_as(Located, wire.Api(agent, _SECONDS).post("/checkouts/topic", request)).name)
    with admin() as owner:
        return str(owner.call(LOCATE, **request).name)


def _identity(saved: Credentials) -> Identity | None:
    try:
        return read_as(Identity, wire.Api(saved, _SECONDS).get("/whoami"))
    except Unauthorized:
        return None


def _token_request(client: AgentClient, wishes: Wishes, current: Identity | None) -> CreateToken:
    default_scopes = _READ_ONLY if client.key == "chatgpt" else AGENT_SCOPES
    request = {
        "name": wishes.name or (current.name if current else client.agent_name),
        "vendor": wishes.vendor or (current and current.vendor) or client.vendor,
        "scopes": sorted(set(wishes.scopes or (current.scopes if current else default_scopes))),
        "capabilities": sorted(set(wishes.capabilities or (current.capabilities if current else ()))),
    }
    return parse(CreateToken, request)


def _new_token(url: str, admin: Callable[[], Client], request: CreateToken, old: Credentials | None) -> Credentials:
    try:
        with admin() as owner:
            made = read_as(NewToken, owner.post("/tokens", request.model_dump()))
    except NotAllowed:
        raise NotAllowed("Making an agent's token needs the owner token. Run `ai-workspace login` with it.") from None
    return (old or Credentials("", ""))._replace(url=url, token=made.token, token_id=made.id)


def _revoke(admin: Callable[[], Client], saved: Credentials) -> list[str]:
    """Returns a warning if the token may still work."""
    try:
        with admin() as owner:
            owner.request("DELETE", f"/tokens/{saved.token_id}")
    except HubError as error:
        why = "It belongs to another server." if isinstance(error, NotFound) else error.message
        return [f"Token {saved.token_id} at {saved.url} was not revoked. {why} Revoke it on the Access page."]
    return []


def _listed(edits: Sequence[Edit]) -> list[Change]:
    return [Change(path=str(edit.path), what=edit.what) for edit in edits]
