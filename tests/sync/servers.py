"""Light servers for tests that need several: the real memory service and sync job, in this process."""

import signal
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from threading import Thread
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from ai_workspace.api.base import parse
from ai_workspace.api.sync import BindRemote
from ai_workspace.cli.local.programs import free_ports
from ai_workspace.common.client import Client
from ai_workspace.common.server import provision
from ai_workspace.common.server.database import connect
from ai_workspace.common.server.migrations import migrate
from ai_workspace.common.server.serving import http_server
from tests.support.commands import CHECKOUT
from tests.support.hub import eventually
from workspace_gateway.api.calls import OPERATIONS
from workspace_memory.app import create_memory_api, open_memory
from workspace_memory.context import Memory
from workspace_memory.settings import MemorySettings
from workspace_worker.runs.jobs import JOBS
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import service, store

_IDENTITY = ["-c", "user.name=Person", "-c", "user.email=person@example.invalid", "-c", "commit.gpgsign=false"]


def git(folder, *arguments, stdin=b""):
    done = subprocess.run(["git", *_IDENTITY, "-C", folder, *map(str, arguments)], input=stdin, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


class Remote:
    """A bare repository, and a person who has a clone of it."""

    def __init__(self, path, branch="main"):
        self.path = path
        path.mkdir(parents=True)
        git(path, "init", "-q", "--bare", "--template=", f"--initial-branch={branch}")

    @property
    def head(self):
        return git(self.path, "for-each-ref", "--format=%(objectname)", "refs/heads").strip()

    @property
    def tree(self):
        return git(self.path, "rev-parse", "HEAD^{tree}").strip()

    def paths(self):
        return git(self.path, "ls-tree", "-rz", "--name-only", "HEAD").split("\0")[:-1]

    def read(self, path):
        return git(self.path, "show", f"HEAD:{path}")

    def files(self):
        paths = self.paths()
        rest, files = (
            git(self.path, "cat-file", "--batch", stdin="".join(f"HEAD:{p}\n" for p in paths).encode()).encode(),
            {},
        )
        for path in paths:
            header, _, rest = rest.partition(b"\n")
            size = int(header.split()[-1])
            files[path], rest = rest[:size].decode(), rest[size + 1 :]
        return files

    def holds(self, text):
        return any(text in content for content in self.files().values())

    def commit(self, files):
        """None removes a file."""
        clone = self.path.with_suffix(".clone")
        if clone.exists():
            git(clone, "fetch", "-q")
            git(clone, "reset", "-q", "--hard", self.head)
        else:
            git(self.path.parent, "clone", "-q", self.path, clone)
        for name, content in files.items():
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                (clone / name).unlink()
            else:
                (clone / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        git(clone, "add", "-A")
        git(clone, "commit", "-qm", "By hand")
        git(clone, "push", "-q", "origin", "HEAD")


@dataclass(frozen=True)
class SkewedMemory(Memory):
    skew: timedelta = field(default_factory=timedelta)

    @contextmanager
    def _transaction(self, begin):
        with super()._transaction(begin) as context:
            yield replace(context, now=context.now + self.skew)


ROUTES = {operation.route: operation for operation in OPERATIONS}


class Server:
    def __init__(self, memory, settings, client):
        self.memory, self.settings, self.client = memory, settings, client

    def call(self, path, by="codex", **request):
        """Calls memory as the gateway does for this REST route."""
        operation = ROUTES.get(f"POST {path}") or ROUTES[f"GET {path}"]
        return self.client.post(operation.path, {"actor": {"name": by}, "request": request})

    def remember(self, topic, **lists):
        return self.call("/notes", topic=topic, **lists)

    def revise(self, action, topic=None, **more):
        return self.call("/revisions", "owner", action=action, topic=topic, **more)

    def texts(self, topic, name):
        results = self.call("/recall", query=topic, budget=32_000)["results"]
        return [item["text"] for result in results if result["topic"] == topic for item in result.get(name, ())]

    def sql(self, statement, *values):
        with self.memory.writing() as context:
            cursor = context.connection.execute(statement, values, prepare=False)
            return cursor.fetchall() if cursor.description else None

    def bind(self, remote=None, **request):
        if remote:
            request |= {"remote": str(getattr(remote, "path", remote)), "confirm_private": True}
        with connect(self.settings.conninfo) as connection:
            service.bind(self.settings, connection, parse(BindRemote, request))

    def run(self, kind):
        return {name: count for counts in JOBS[kind](self.settings) for name, count in counts.items()}

    def sync(self):
        return self.run("sync")

    def resolve(self):
        with connect(self.settings.conninfo) as connection:
            service.resolve(connection)
        return self.sync()

    def status(self):
        with connect(self.settings.conninfo) as connection:
            return service.status(self.settings, store.get(connection))

    def wiped(self, folder, **settings):
        """As on its first day."""
        kept = ["alembic_version", "derived_version", "card_basis", "judged"]
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'memory' AND tablename <> ALL(%s)", kept)
        self.sql("; ".join(f"DELETE FROM {name}" for name in ("receipts", *(row["tablename"] for row in tables))))
        with connect(self.settings.conninfo) as connection:
            connection.execute("DELETE FROM binding; DELETE FROM incidents", prepare=False)
        folders = {"sync_dir": folder / "sync", "backups": folder / "backups"}
        return Server(self.memory, self.settings.model_copy(update=folders | settings), self.client)


@contextmanager
def running_server(stack, name, zone, skew):
    """With a database of its own on the stack's Postgres."""
    base, secrets = urlsplit(stack.layout.url("postgres")), stack.home.secrets
    url = base._replace(path=f"{base.path}{name}").geturl()
    setup = {path.name: path.read_text() for path in (secrets / "setup").iterdir()}
    setup |= stack.layout.presets()
    passwords = {each: setup[f"{each}_database_password"] for each in ("memory", "worker")}
    provision.provision(url, setup["postgres_password"], passwords, setup["backup_password"])
    port = free_ports("memory")["memory"]
    shared = {"database_url": url, "time_zone": ZoneInfo(zone)}
    opened = open_memory(MemorySettings(secrets_dir=secrets / "memory", listen_port=port, **shared))
    memory = SkewedMemory(opened.pool, opened.settings, skew=skew)
    # Nothing listens there. A test that needs GitHub names its mock.
    nowhere = f"http://localhost:{free_ports('github')['github']}"
    settings = WorkerSettings(
        secrets_dir=secrets / "worker",
        memory_url=f"http://127.0.0.1:{port}",
        github_url=nowhere,
        github_api_url=nowhere,
        **shared,
    )
    migrate(settings.conninfo, Path(CHECKOUT, "services/worker/workspace_worker/migrations"))
    http = http_server(create_memory_api(memory), memory.settings)
    thread = Thread(target=http.run, daemon=True)
    thread.start()
    try:
        eventually(lambda: http.started)
        with Client(settings.memory_url, settings.internal_secret, unreachable="Memory is down.") as client:
            yield Server(memory, settings, client)
    finally:
        http.handle_exit(signal.SIGTERM, None)
        thread.join(20)
        memory.pool.close()
        provision.remove(url + ("&" if "?" in url else "?") + f"password={setup['postgres_password']}")
