"""Runs programs under supervisord, which restarts them and rotates their logs."""

import json
import secrets
import subprocess
import sys
from collections.abc import Mapping
from configparser import RawConfigParser
from dataclasses import asdict
from typing import Any
from xmlrpc.client import ServerProxy

from ai_workspace.cli.local.home import Home
from ai_workspace.cli.local.programs import SERVERS, Program

_CHILD = [sys.executable, "-m", "ai_workspace.cli.local.child"]


class Supervisor:
    def __init__(self, home: Home, port: int, environment: Mapping[str, str]) -> None:
        self._home = home
        self._address = f"127.0.0.1:{port}"
        self._password = secrets.token_hex(16)
        self._environment = {**environment, "AIW_PYTHON": sys.executable}
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, programs: Mapping[str, Program]) -> None:
        for name, program in programs.items():
            self._write_spec(name, program)
        self._write_config(programs)
        supervisord = Program([sys.executable, "-m", "supervisor.supervisord", "-c", "supervisord.conf"])
        self._process = self.spawn("supervisord", supervisord)

    def spawn(self, name: str, program: Program) -> subprocess.Popen[bytes]:
        """Starts a program once, outside supervisord. Its own session keeps Ctrl-C from reaching it out of order."""
        self._write_spec(name, program)
        with (self._home.logs / f"{name}.log").open("wb") as log:
            return subprocess.Popen(
                [*_CHILD, f"{name}.json"],
                cwd=self._home.run,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def is_running(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def call(self, method: str, *arguments: object) -> Any:
        """Calls supervisord's XML-RPC interface, such as `call("stopProcess", "search")`."""
        with ServerProxy(f"http://owner:{self._password}@{self._address}/RPC2") as proxy:
            return getattr(proxy.supervisor, method)(*arguments)

    def start_times(self) -> dict[str, int]:
        """When each program was last started. Empty while supervisord itself is starting."""
        try:
            return {process["name"]: process["start"] for process in self.call("getAllProcessInfo") if process["start"]}
        except OSError:
            return {}

    def stop(self) -> None:
        if self._process:
            self._process.terminate()
            self._process.wait()

    def _write_spec(self, name: str, program: Program) -> None:
        (self._home.run / f"{name}.json").write_text(json.dumps(asdict(program)))

    def _write_config(self, programs: Mapping[str, Program]) -> None:
        config = RawConfigParser()
        config["supervisord"] = {"nodaemon": "true", "logfile": "/dev/null", "logfile_maxbytes": "0"}
        config["inet_http_server"] = {"port": self._address, "username": "owner", "password": self._password}
        config["rpcinterface:supervisor"] = {
            "supervisor.rpcinterface_factory": "supervisor.rpcinterface:make_main_rpcinterface"
        }
        for name, program in programs.items():
            config[f"program:{name}"] = {
                "command": f'"%(ENV_AIW_PYTHON)s" -m ai_workspace.cli.local.child {name}.json',
                # Services stop before the servers that they use.
                "priority": "1" if name in SERVERS else "2",
                "autorestart": "true",
                "startsecs": "1",
                "startretries": "1000",
                "stopsignal": program.stop_signal.removeprefix("SIG"),
                "killasgroup": "true",
                "redirect_stderr": "true",
                "stdout_logfile": f"../logs/{name}.log",
                "stdout_logfile_maxbytes": "5MB",
                "stdout_logfile_backups": "2",
            }
        with (self._home.run / "supervisord.conf").open("w") as file:
            config.write(file)
