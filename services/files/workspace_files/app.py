import time
from collections.abc import Callable
from pathlib import Path
from threading import Thread

from fastapi import FastAPI

from ai_workspace.api.causes import Cause, code_of
from ai_workspace.api.errors import SetupError
from ai_workspace.api.health import Notice, ServiceStatus
from ai_workspace.common.server.app import MAX_BODY_BYTES, create_internal_app
from ai_workspace.common.server.database import open_pool
from ai_workspace.common.server.failures import as_hub_error
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.peers import peer
from workspace_files.commands import Runner
from workspace_files.context import Files
from workspace_files.jobs import executor
from workspace_files.projects.service import start_read_only
from workspace_files.routes import file_routes
from workspace_files.settings import FilesSettings
from workspace_files.store import jobs, projects
from workspace_files.tasks.service import deliver
from workspace_files.text.documents import Documents


def create_files_app(settings: FilesSettings) -> FastAPI:
    if settings.projects.is_char_device():
        raise SetupError("Set AIW_PROJECTS to the folder that holds your projects, or start without the files profile.")
    migrate(settings.conninfo, Path(__file__).with_name("migrations"))
    search = peer(settings, "search", settings.search_url, timeout=45)
    memory = peer(settings, "memory", settings.memory_url, timeout=3)
    files = Files(settings, open_pool(settings.conninfo), Documents(search), memory, Runner(settings.runner_socket))
    executor.settle_interrupted(files)
    start_read_only(files)
    Thread(target=executor.execute_forever, args=(files,), daemon=True).start()
    _repeat(files, deliver, seconds=5)
    _repeat(files, executor.apply_retention, seconds=60)
    # The gateway's JSON escapes what the caller sent as UTF-8.
    app = create_internal_app(
        "files", settings.internal_secret, lambda: _status(files), max_body_size=4 * MAX_BODY_BYTES
    )
    app.include_router(file_routes(files))
    return app


def _repeat(files: Files, chore: Callable[[Files], None], seconds: float) -> None:
    def loop() -> None:
        while True:
            try:
                chore(files)
            except Exception as error:
                as_hub_error(error)
            time.sleep(seconds)

    Thread(target=loop, daemon=True).start()


def _status(files: Files) -> ServiceStatus:
    with files.pool.connection() as connection:
        pending = sum(job.state == "pending" for job in jobs.unfinished(connection))
        paused = projects.is_paused(connection)
    commands = files.runner.condition()
    warnings = {"unconfined": [Cause.UNCONFINED], "unsupported": [Cause.CANNOT_CONFINE]}.get(commands, [])
    if not files.settings.projects.is_dir():
        warnings.append("The folder in AIW_PROJECTS is not there.")
    return ServiceStatus(
        components={"runner": "unavailable" if commands == "unavailable" else "ok"},
        facts={"pending": pending, "access": "paused" if paused else "open", "commands": commands},
        warnings=[Notice(code=code_of(warning), message=warning) for warning in warnings],
    )
