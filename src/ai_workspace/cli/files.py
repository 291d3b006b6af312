"""`ai-workspace projects` and `ai-workspace jobs`: the owner's grants and approvals."""

import unicodedata
from collections.abc import Sequence
from typing import Annotated

import typer

from ai_workspace.api import approvals
from ai_workspace.api.errors import NotFound
from ai_workspace.api.jobs import AboutJob, JobReply, Jobs, JobView
from ai_workspace.api.operation import Operation
from ai_workspace.api.projects import ApprovalMode, Projects, ProjectView
from ai_workspace.cli.calls import all_pages, perform
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, say, show, show_json, table
from ai_workspace.common.client import Client
from ai_workspace.common.visible import spelt_out, without_colours

projects_app, jobs_app = typer.Typer(), typer.Typer()

_Project = Annotated[str, typer.Argument(help="Its folder's name.")]
_Job = Annotated[str, typer.Argument(metavar="JOB", help="Its id, or the start of a recent one's.")]
_COMMAND_WARNINGS = {
    True: "A command can read and change all in the approved folders but blocked names, such as .env and Git hooks. "
    "What it changes cannot be undone.",
    False: "Commands run unconfined on this server: one can read and change whatever the runner can, .env included.",
}


@projects_app.callback(invoke_without_command=True)
def projects(context: typer.Context, _: JsonOption = False) -> None:
    """List the projects, or set what agents may do in them."""
    if not context.invoked_subcommand:
        perform(approvals.LIST_PROJECTS, _show_projects)


@projects_app.command()
def grant(
    project: _Project,
    folder: Annotated[list[str] | None, typer.Option(help="Repeatable. Replaces the list; . is all.")] = None,
    no_folders: Annotated[bool, typer.Option("--no-folders", help="Withdraw every folder.")] = False,
    writable: Annotated[bool | None, typer.Option("--writable/--read-only", help="Until the next restart.")] = None,
    mode: Annotated[ApprovalMode | None, typer.Option(help="What needs no approval. See docs/files.md.")] = None,
    _: JsonOption = False,
) -> None:
    """Set a project's grants, and connect it if it was not. What is left out stays."""
    folders = [] if no_folders else folder
    _regrant(project, connected=True, approvedFolders=folders, writable=writable, approvalMode=mode)


@projects_app.command()
def disconnect(project: _Project, _: JsonOption = False) -> None:
    """Hide a project from agents and withdraw its grants."""
    _regrant(project, connected=False)


@projects_app.command()
def pause(_: JsonOption = False) -> None:
    """Stop all file access, cancel waiting jobs and stop commands."""
    perform(approvals.PAUSE_FILES, lambda _: say("Paused."), paused=True)


@projects_app.command()
def resume(_: JsonOption = False) -> None:
    """End a pause."""
    perform(approvals.PAUSE_FILES, lambda _: say("Resumed."), paused=False)


@jobs_app.callback(invoke_without_command=True)
def jobs(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="The newest 200, in any state.")] = False,
    _: JsonOption = False,
) -> None:
    """List the jobs that wait for approval, or decide on one."""
    if not context.invoked_subcommand:
        perform(approvals.LIST_JOBS, _show_jobs, state=None if everything else "pending", limit=200)


@jobs_app.command("show")
def show_job(job_id: _Job, _: JsonOption = False) -> None:
    """Show a job with its diff, or its command and output."""
    with gateway() as client:
        job = client.call(approvals.GET_JOB, job_id=_whole_id(client, job_id))
        if job.kind in ("command", "folder_access"):
            return show(job, _show_job)
        pages = all_pages(client, approvals.GET_JOB_DIFF, job_id=job.id)
    diff, notices = "".join(page.diff for page in pages), pages[-1].notices
    reply = job.model_dump(mode="json") | {"diff": diff, "notices": notices}
    return show_json(reply, lambda: _show_job(job, diff, notices))


@jobs_app.command()
def clear(_: JsonOption = False) -> None:
    """Clear finished jobs. They can no longer be undone."""
    perform(approvals.CLEAR_JOBS, lambda reply: say(f"Cleared {reply.cleared} jobs."))


def _add_decision(name: str, decision: Operation[AboutJob, JobReply], description: str) -> None:
    @jobs_app.command(name, help=description)
    def decide(job_id: _Job, _: JsonOption = False) -> None:
        with gateway() as client:
            job = client.call(decision, job_id=_whole_id(client, job_id))
        show(job, _show_job)
        if job.state == "failed":
            raise typer.Exit(1)


_add_decision("approve", approvals.APPROVE_JOB, "Let a pending job run. Look at it with `jobs show` first.")
_add_decision("decline", approvals.DECLINE_JOB, "Refuse a pending job.")
_add_decision("cancel", approvals.CANCEL_JOB, "Stop a waiting job or a running command.")
_add_decision("undo", approvals.UNDO_JOB, "Undo a change, unless the file has changed since.")


def _regrant(name: str, **grants: object) -> None:
    with gateway() as client:
        listed = client.call(approvals.LIST_PROJECTS)
        wanted = unicodedata.normalize("NFC", name).rstrip("/")
        found = next((each for each in listed.results if wanted in (each.name, each.id)), None)
        if not found:
            raise NotFound("There is no such project. `ai-workspace projects` lists them.")
        project = client.call(approvals.GRANT_PROJECT, project_id=found.id, **grants)
    listed.results = [project]
    show(project, lambda _: _show_projects(listed))


def _whole_id(client: Client, start: str) -> str:
    found = [job.id for job in client.call(approvals.LIST_JOBS, limit=200).results if job.id.startswith(start)]
    if len(found) != 1 and not start.replace("-", "").isalnum():
        raise NotFound("There is no such job. `ai-workspace jobs --all` lists them.")
    return found[0] if len(found) == 1 else start


def _show_projects(reply: Projects) -> None:
    def row(project: ProjectView) -> tuple[str, ...]:
        access = "disconnected" if not project.connected else "writable" if project.writable else "read-only"
        folders = ", ".join(folder or "." for folder in project.approved_folders) or "none"
        return project.name, access, project.approval_mode, folders

    table(("Project", "Access", "Mode", "Approved folders"), map(row, reply.results))
    if any(project.approval_mode == "automatic" for project in reply.results):
        say(_COMMAND_WARNINGS[reply.commands != "unconfined"], "yellow")
    if reply.paused:
        say("All file access is paused. `ai-workspace projects resume` ends that.", "yellow")


def _subject(job: JobView) -> str:
    return spelt_out(job.command or " → ".join(filter(None, (job.path, job.destination))) or ".")


def _show_jobs(reply: Jobs) -> None:
    rows = ((job.id[:8], job.state, job.by, job.project, job.kind, _subject(job)) for job in reply.results)
    table(("Job", "State", "By", "Project", "Kind", ""), rows)
    for confined in {bool(job.confined) for job in reply.results if job.command and job.state == "pending"}:
        say(_COMMAND_WARNINGS[confined], "yellow")


def _show_job(job: JobView, diff: str = "", notices: Sequence[str] = ()) -> None:
    say(f"{job.kind} in {job.project}, by {job.by}: {job.state} ({job.id})", "bold")
    say(_subject(job))
    for line in diff.split("\n")[:-1]:
        say(spelt_out(line.rstrip("\r")), {"+": "green", "-": "red"}.get(line[:1], ""))
    for notice in notices:
        say(notice, "yellow")
    for text in filter(None, (without_colours(job.output), job.message)):
        say(text)
    if job.command and not job.finished_at:
        say(_COMMAND_WARNINGS[bool(job.confined)], "yellow")
