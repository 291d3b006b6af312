"""A compose project of its own, in a copy of the checkout, driven as an owner drives it."""

import json
import os
import random
import shlex
import socket
from contextlib import contextmanager, suppress

import httpx2

from tests.support.commands import attempt, clean_environment, run
from tests.support.hub import Hub, eventually, fresh

COMPOSE = os.environ.get("COMPOSE", "docker compose")
ONE_SHOTS = {"init", "provision"}


class ComposeStack:
    def __init__(self, folder, images):
        self.folder = folder
        self.documents = folder / "examples" / "documents"
        self.project = fresh("aiwtest")
        self.port = _two_free_ports()
        self.url = f"http://127.0.0.1:{self.port}"
        self.urls = [self.url]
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

    def build(self):
        # The classic builder shares no work between parallel builds, so a late target goes first and fills the cache.
        self.compose("build", "search", timeout=1500)
        self.compose("build")

    def up(self):
        """Returns the owner, once the whole stack serves."""
        self.compose("up", "-d", "--remove-orphans")
        self.wait_for("/healthz")
        return self.owner()

    def override(self, changes):
        (self.folder / "compose.override.yaml").write_text(json.dumps(changes))

    @contextmanager
    def replicated(self, *services):
        """Two of each, started as docs/operations.md says."""
        if not services:
            yield
            return
        settings = self._options["env"]
        settings["AIW_PORT"] = f"{self.port}-{self.port + 1}"
        self.urls = [self.url, f"http://127.0.0.1:{self.port + 1}"]
        try:
            self.compose("up", "-d", *(f"--scale={service}=2" for service in services))
            for url in self.urls:
                self.wait_for(f"{url}/healthz")
            yield
        finally:
            settings["AIW_PORT"], self.urls = str(self.port), [self.url]
            self.compose("rm", "--stop", "--force", *services)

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
        """What the engine knows of each service's container, or of one of them."""
        return {each["Config"]["Labels"]["com.docker.compose.service"]: each for each in self._inspect()}

    def replicas(self, service):
        return self._inspect(f"--filter=label=com.docker.compose.service={service}")

    def _inspect(self, *filters):
        ours = f"--filter=label=com.docker.compose.project={self.project}"
        return json.loads(run("docker", "inspect", *run("docker", "ps", "--all", "--quiet", ours, *filters).split()))

    def remove_volumes(self, prefix):
        names = run("docker", "volume", "ls", "--quiet", f"--filter=name={self.project}_{prefix}").split()
        run("docker", "volume", "rm", *names)

    def remove(self):
        if os.geteuid() and (self.folder / "backups").exists():
            # The folder is the worker's user's, so whoever runs the tests could not remove it.
            self.attempt("run", "--rm", "-T", "init", "chown", "-R", os.geteuid(), "/backups")
        self.compose("--profile=files", "down", "--volumes", "--remove-orphans", "--rmi=local", "--timeout=1")


def _two_free_ports():
    """The first of them. They are below those that the system hands out, so they stay free while the stack is down."""
    while True:
        port = random.SystemRandom().randrange(20_000, 30_000)
        with (
            suppress(OSError),
            socket.create_server(("127.0.0.1", port)),
            socket.create_server(("127.0.0.1", port + 1)),
        ):
            return port
