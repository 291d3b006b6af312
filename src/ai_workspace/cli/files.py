"""`ai-workspace projects` and `ai-workspace jobs`: the owner's grants and approvals."""

import unicodedata
from typing import Annotated

import typer

from ai_workspace.api.errors import NotFound
from ai_workspace.api.jobs import Jobs, JobView
from ai_workspace.api.projects import ApprovalMode, Projects, ProjectView
from ai_workspace.cli.connection import gateway
from ai_workspace.cli.output import JsonOption, say, show, show_as, table
from ai_workspace.common.client import Client, Json
from ai_workspace.common.visible import spelt_out, without_colours

projects_app, jobs_app = typer.Typer(), typer.Typer()

_Project = Annotated[str, typer.Argument(help="Its folder's name.")]
_Job = Annotated[str, typer.Argument(metavar="JOB", help="Its id, or the start of a recent one's.")]
_COMMAND_WARNINGS = {
    True: "A command can read and change all in the approved folders but blocked names, such as .env and Git hooks. "
    "What it changes cannot be undone.",
    False: "Commands run unconfined on this server: one can read and change whatever the runner can, .env included.",
}


class _JobWithDiff(JobView):
    diff: str = ""
    notices: tuple[str, ...] = ()


@projects_app.callback(invoke_without_command=True)
def projects(context: typer.Context, _: JsonOption = False) -> None:
    """List the projects, or set what agents may do in them."""
    if not context.invoked_subcommand:
        with gateway() as client:
            show_as(Projects, client.get("/projects"), _show_projects)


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
    grants = {"approvedFolders": [] if no_folders else folder, "writable": writable, "approvalMode": mode}
    _regrant(project, grants | {"connected": True})


@projects_app.command()
def disconnect(project: _Project, _: JsonOption = False) -> None:
    """Hide a project from agents and withdraw its grants."""
    _regrant(project, {"connected": False})


@projects_app.command()
def pause(_: JsonOption = False) -> None:
    """Stop all file access, cancel waiting jobs and stop commands."""
    with gateway() as client:
        show(client.request("PUT", "/pause", body={"paused": True}), lambda _: say("Paused."))


@projects_app.command()
def resume(_: JsonOption = False) -> None:
    """End a pause."""
    with gateway() as client:
        show(client.request("PUT", "/pause", body={"paused": False}), lambda _: say("Resumed."))


@jobs_app.callback(invoke_without_command=True)
def jobs(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="The newest 200, in any state.")] = False,
    _: JsonOption = False,
) -> None:
    """List the jobs that wait for approval, or decide on one."""
    if not context.invoked_subcommand:
        with gateway() as client:
            show_as(Jobs, client.get("/jobs", state=None if everything else "pending", limit=200), _show_jobs)


@jobs_app.command("show")
def show_job(job_id: _Job, _: JsonOption = False) -> None:
    """Show a job with its diff, or its command and output."""
    with gateway() as client:
        job = client.get(f"/jobs/{_whole_id(client, job_id)}")
        offset = None if job["kind"] in ("command", "folder_access") else 0
        while offset is not None:
            part = client.get(f"/jobs/{job['id']}/diff", offset=offset)
            job["diff"], offset = job.get("diff", "") + part["diff"], part["nextOffset"]
            job["notices"] = part["notices"]
    show_as(_JobWithDiff, job, _show_job)


@jobs_app.command()
def clear(_: JsonOption = False) -> None:
    """Clear finished jobs. They can no longer be undone."""
    with gateway() as client:
        show(client.request("DELETE", "/jobs"), lambda reply: say(f"Cleared {reply['cleared']} jobs."))


def _add_decision(decision: str, description: str) -> None:
    @jobs_app.command(decision, help=description)
    def decide(job_id: _Job, _: JsonOption = False) -> None:
        with gateway() as client:
            job = client.post(f"/jobs/{_whole_id(client, job_id)}/{decision}")
        show_as(_JobWithDiff, job, _show_job)
        if job["state"] == "failed":
            raise typer.Exit(1)


_add_decision("approve", "Let a pending job run. Look at it with `jobs show` first.")
_add_decision("decline", "Refuse a pending job.")
_add_decision("cancel", "Stop a waiting job or a running command.")
_add_decision("undo", "Undo a change, unless the file has changed since.")


def _regrant(name: str, grants: Json) -> None:
    with gateway() as client:
        listed = client.get("/projects")
        wanted = unicodedata.normalize("NFC", name).rstrip("/")
        found = next((each for each in listed["results"] if wanted in (each["name"], each["id"])), None)
        if not found:
            raise NotFound("There is no such project. `ai-workspace projects` lists them.")
        project = client.request("PATCH", f"/projects/{found['id']}", body=grants)
    show(project, lambda _: _show_projects(Projects(**listed | {"results": [project]})))


def _whole_id(client: Client, start: str) -> str:
    found = [job["id"] for job in client.get("/jobs", limit=200)["results"] if job["id"].startswith(start)]
    if len(found) != 1 and not start.replace("-", "").isalnum():
        raise NotFound("There is no such job. `ai-workspace jobs --all` lists them.")
    return str(found[0]) if len(found) == 1 else start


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


def _show_job(job: _JobWithDiff) -> None:
    say(f"{job.kind} in {job.project}, by {job.by}: {job.state} ({job.id})", "bold")
    say(_subject(job))
    for line in job.diff.split("\n")[:-1]:
        say(spelt_out(line.rstrip("\r")), {"+": "green", "-": "red"}.get(line[:1], ""))
    for notice in job.notices:
        say(notice, "yellow")
    for text in filter(None, (without_colours(job.output), job.message)):
        say(text)
    if job.command and not job.finished_at:
        say(_COMMAND_WARNINGS[bool(job.confined)], "yellow")
