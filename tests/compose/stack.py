"""A compose project of its own, in a copy of the checkout, driven as an owner drives it."""

import json
import os
import shlex

import httpx2

from ai_workspace.local.programs import free_ports
from tests.support.commands import attempt, clean_environment, run
from tests.support.hub import Hub, eventually, fresh

COMPOSE = os.environ.get("COMPOSE", "docker compose")
ONE_SHOTS = {"init", "provision"}


class ComposeStack:
    def __init__(self, folder, images):
        self.folder = folder
        self.documents = folder / "examples" / "documents"
        self.project = fresh("aiwtest")
        self.port = free_ports("gateway")["gateway"]
        self.url = f"http://127.0.0.1:{self.port}"
        self._stranger = httpx2.Client(base_url=self.url, timeout=10, trust_env=False)
        settings = {"COMPOSE": COMPOSE, "COMPOSE_PROJECT_NAME": self.project, "AIW_PORT": self.port, **images}
        self._options = {"cwd": folder, "env": clean_environment(COMPOSE_HTTP_TIMEOUT=300, **settings)}

    def compose(self, *arguments, **options):
        return run(*shlex.split(COMPOSE), *arguments, **self._options, **options)

    def attempt(self, *arguments):
        return attempt(*shlex.split(COMPOSE), *arguments, **self._options)

    def shell(self, script):
        """Runs commands as the docs give them, with whichever Compose is being tested."""
        return run("sh", "-ec", script.replace("docker compose", COMPOSE), **self._options)

    def inside(self, service, *command, **options):
        return self.compose("exec", "-T", service, *command, **options)

    def up(self):
        """Returns the owner, once the whole stack serves."""
        self.compose("up", "-d")
        self.wait_for("/healthz")
        return self.owner()

    def owner(self):
        return Hub(self, self.inside("gateway", "ai-workspace", "token"))

    def answers(self, path):
        try:
            return self._stranger.get(path).is_success
        except httpx2.TransportError:
            return False

    def wait_for(self, path):
        try:
            eventually(lambda: self.answers(path), 240)
        except AssertionError:
            raise AssertionError(f"{path} did not answer.\n{self.compose('logs', '--tail=15')}") from None

    def containers(self):
        """What the engine knows of each container, by service."""
        ids = run("docker", "ps", "--all", "--quiet", f"--filter=label=com.docker.compose.project={self.project}")
        found = json.loads(run("docker", "inspect", *ids.split()))
        return {each["Config"]["Labels"]["com.docker.compose.service"]: each for each in found}

    def remove_volumes(self, prefix):
        names = run("docker", "volume", "ls", "--quiet", f"--filter=name={self.project}_{prefix}").split()
        run("docker", "volume", "rm", *names)

    def remove(self):
        self.compose("down", "--volumes", "--rmi", "local", "--timeout", "1")
