"""A stack under test, reached as its users reach it."""

import os
import random
import string
import subprocess
import sys
import time
from contextlib import asynccontextmanager, contextmanager, suppress

import httpx2
import psutil
import pytest

from ai_workspace.api.tokens import AGENT_SCOPES


def fresh(prefix="t"):
    """A name of letters only that nothing else in the run has."""
    return prefix + "".join(random.SystemRandom().choices(string.ascii_lowercase, k=10))


def eventually(condition, seconds=60):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"not true within {seconds} s"
        time.sleep(0.05)
    return value


class Hub:
    """One caller of one stack. `stack` is the launcher's, for stopping services and finding folders."""

    def __init__(self, stack, token=None, name="owner"):
        self.stack, self.name = stack, name
        self.token = stack.home.owner_token if token is None else token
        self.headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        self.http = httpx2.Client(base_url=stack.url, headers=self.headers, timeout=90, trust_env=False)

    def request(self, method, path, body=None, **query):
        """A REST call under /api/v1 that may fail."""
        return self.http.request(method, "/api/v1" + path, json=body, params=query)

    def api(self, method, path, body=None, **query):
        reply = self.request(method, path, body, **query)
        assert reply.is_success, f"{method} {path}: {reply.status_code} {reply.text}"
        return reply.json()

    def rpc(self, method, **params):
        body = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        reply = self.http.post("/mcp", json=body, headers={"MCP-Protocol-Version": "2025-06-18"})
        assert reply.is_success, reply.text
        return reply.json()["result"]

    def attempt(self, tool, /, **arguments):
        """A tool call that may fail."""
        return self.rpc("tools/call", name=tool, arguments=arguments)["structuredContent"]

    def tool(self, tool, /, **arguments):
        reply = self.attempt(tool, **arguments)
        assert reply["ok"], f"{tool}: {reply}"
        return reply

    @asynccontextmanager
    async def mcp(self, mode="auto"):
        """The official client."""
        from mcp import Client
        from mcp.client.streamable_http import streamable_http_client

        async with (
            httpx2.AsyncClient(headers=self.headers, timeout=90, trust_env=False) as http,
            Client(streamable_http_client(f"{self.stack.url}/mcp", http_client=http), mode=mode) as client,
        ):
            yield client

    def cli(self, *arguments, stdin="", **settings):
        environment = {name: value for name, value in os.environ.items() if not name.startswith("AIW_")}
        environment |= {"AIW_HOME": str(self.stack.home.path), "AIW_TOKEN": self.token, "COLUMNS": "200", **settings}
        command = [sys.executable, "-m", "ai_workspace", *map(str, arguments)]
        given = stdin.encode() if isinstance(stdin, str) else stdin
        result = subprocess.run(command, input=given, env=environment, capture_output=True, timeout=120)
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        return result

    def agent(self, name=None, scopes=AGENT_SCOPES, **more):
        name = name or fresh("a")
        token = self.api("POST", "/tokens", {"name": name, "scopes": list(scopes), **more})["token"]
        return Hub(self.stack, token, name)

    def finish(self, kind, seconds=120):
        run_id = self.api("POST", "/runs", {"kind": kind})["id"]
        run = eventually(lambda: (run := self.api("GET", f"/runs/{run_id}"))["finished_at"] and run, seconds)
        assert run["state"] == "done", run
        return run

    def new_folder(self):
        """An empty folder inside the root `documents`."""
        folder = self.stack.layout.documents / fresh("f")
        folder.mkdir()
        return folder

    @contextmanager
    def frozen(self, program):
        """Its connections stay open, and nothing answers on them."""
        self._skip_unless_started(program)
        first = psutil.Process(self.stack.supervisor.call("getProcessInfo", program)["pid"])
        first.suspend()
        family = [first, *first.children(recursive=True)]
        try:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()
            yield
        finally:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.resume()
            self.stack.wait_until_ready()

    @contextmanager
    def without(self, *programs):
        """Stops programs of the stack, and afterwards waits until all of it serves again."""
        self._skip_unless_started(*programs)
        for name in programs:
            self.stack.supervisor.call("stopProcess", name)
        try:
            yield
        finally:
            for name in programs:
                self.stack.supervisor.call("startProcess", name, False)
            self.stack.wait_until_ready()

    def _skip_unless_started(self, *programs):
        if not set(programs) <= set(self.stack.programs):
            pytest.skip("this test stops a server that the tests did not start")
