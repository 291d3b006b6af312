"""Starts a local stack, waits until it serves, and stops it."""

import os
import socket
import time
from collections.abc import Callable, Collection, Mapping
from contextlib import ExitStack
from importlib.util import find_spec
from typing import Self

from ai_workspace.api.errors import SetupError, Unavailable
from ai_workspace.api.zones import zone_named
from ai_workspace.cli.local.home import Home
from ai_workspace.cli.local.programs import FILES_PROGRAMS, PROGRAMS, Layout, free_ports
from ai_workspace.cli.local.supervisor import Supervisor
from ai_workspace.common.client import Client
from ai_workspace.secrets import write_secrets

DEFAULT_PORT = 8765
_START_SECONDS = 180
_MAX_FAILED_STARTS = 3


class Stack:
    """A context manager. `settings` are the owner's variables; with AIW_PORT=0 the gateway's port is picked too."""

    def __init__(
        self, home: Home, settings: Mapping[str, str], programs: Collection[str] = PROGRAMS, *, database: str = ""
    ) -> None:
        ports = free_ports(*PROGRAMS, "supervisor")
        ports["gateway"] = _port(settings) or ports["gateway"]
        self.home = home
        has_embedder = "embedder" in programs and settings.get("AIW_MODEL") != "off"
        self.layout = Layout(home, settings, ports, database, has_embedder)
        off = [*(() if self.layout.projects else FILES_PROGRAMS), *(() if has_embedder else ["embedder"])]
        self.programs = [name for name in programs if name not in off and not self.layout.own_url(name)]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("AIW_")}
        self.supervisor = Supervisor(home, ports["supervisor"], inherited | dict(settings))
        self._bind = settings.get("AIW_BIND") or "127.0.0.1"
        self._host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(self._bind, self._bind)
        self._cleanup = ExitStack()

    @property
    def url(self) -> str:
        host = f"[{self._host}]" if ":" in self._host else self._host
        return f"http://{host}:{self.layout.ports['gateway']}"

    def client(self) -> Client:
        return Client(f"{self.url}/api/v1", self.home.owner_token, unreachable="The gateway is not answering.")

    def __enter__(self) -> Self:
        if not find_spec("supervisor"):
            raise SetupError("This needs the server's libraries. Install ai-workspace-hub with its `server` extra.")
        self._check_time_zone()
        self._check_projects()
        with ExitStack() as cleanup:
            cleanup.enter_context(self.home.claim(self.url))
            self._check_port_is_free()
            secrets = write_secrets(
                self.home.secrets, postgres_data=self.home.path / "postgres" / "data", presets=self.layout.presets()
            )
            cleanup.callback(self.supervisor.stop)
            self.supervisor.start({name: self.layout.program(name, secrets) for name in self.programs})
            provision = self.supervisor.spawn("provision", self.layout.program("provision", secrets))
            cleanup.callback(provision.kill)
            self._wait_for(lambda: ["postgres"] if provision.poll() is None else [])
            if provision.returncode:
                raise self._failure("provision", "postgres")
            self.wait_until_ready()
            self._cleanup = cleanup.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def wait_until_ready(self) -> None:
        self._wait_for(self._not_ready)

    def _wait_for(self, not_ready: Callable[[], list[str]]) -> None:
        deadline = time.monotonic() + _START_SECONDS
        starts: dict[str, set[int]] = {name: set() for name in self.programs}
        while waiting := not_ready():
            if not self.supervisor.is_running:
                raise self._failure("supervisord")
            if time.monotonic() > deadline:
                raise self._failure(*waiting)
            for name, started in self.supervisor.start_times().items():
                starts[name].add(started)
                if len(starts[name]) > _MAX_FAILED_STARTS:
                    raise self._failure(name)
            time.sleep(0.2)

    def _not_ready(self) -> list[str]:
        silent = [name for name in self.programs if name not in ("indexer", "runner") and not self._listens(name)]
        if silent or "gateway" not in self.programs:
            return silent
        try:
            with self.client() as client:
                return [name for name in client.get("/health")["unavailable"] if name in self._expected]
        except Unavailable:
            return ["gateway"]

    @property
    def _expected(self) -> set[str]:
        return {name for name in PROGRAMS if name in self.programs or self.layout.own_url(name)}

    def _listens(self, name: str) -> bool:
        host = self._host if name == "gateway" else "127.0.0.1"
        try:
            socket.create_connection((host, self.layout.ports[name]), timeout=1).close()
        except OSError:
            return False
        return True

    def _check_time_zone(self) -> None:
        try:
            zone_named(self.layout.settings.get("TZ") or os.environ.get("TZ") or "UTC")
        except ValueError:
            raise SetupError("Set TZ to a time zone name such as Asia/Seoul or UTC.") from None

    def _check_projects(self) -> None:
        if not (projects := self.layout.projects):
            return
        if not projects.is_dir():
            raise SetupError("Set AIW_PROJECTS to a folder that exists. Each folder in it is a project.")
        if self.home.path.is_relative_to(projects.resolve()):
            raise SetupError("AIW_PROJECTS holds AIW_HOME, so a grant could open the server's secrets. Move one.")

    def _check_port_is_free(self) -> None:
        port = self.layout.ports["gateway"]
        family = socket.AF_INET6 if ":" in self._bind else socket.AF_INET
        try:
            socket.create_server((self._bind, port), family=family).close()
        except OSError as error:
            raise SetupError(
                f"Cannot listen on {self._bind} port {port}: {error.strerror}. Set AIW_PORT or AIW_BIND."
            ) from None

    def _failure(self, *names: str) -> SetupError:
        lines = [f"The stack did not start because of {', '.join(names)}."]
        for log in (self.home.logs / f"{name}.log" for name in names):
            if log.exists():
                lines += [f"The end of {log}:", *log.read_text(errors="replace").splitlines()[-8:]]
        return SetupError("\n".join(lines))


def _port(settings: Mapping[str, str]) -> int:
    given = settings.get("AIW_PORT") or str(DEFAULT_PORT)
    if not given.isdecimal() or int(given) > 65535:
        raise SetupError("Set AIW_PORT to a port number, such as 8765.")
    return int(given)
