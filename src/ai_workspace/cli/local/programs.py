"""What each process of a local stack runs, and with which settings."""

import socket
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ai_workspace.cli.local import binaries
from ai_workspace.cli.local.home import Home
from ai_workspace.common.paths import expanded

SERVERS = ("postgres", "redis", "meilisearch")
# The module that each service runs, and the audience whose secrets it gets.
_SERVICES = {
    "memory": ("workspace_memory", "memory"),
    "search": ("workspace_search", "search"),
    "indexer": ("workspace_search.indexer", "search"),
    "embedder": ("workspace_embedder", "embedder"),
    "worker": ("workspace_worker", "worker"),
    "flower": ("workspace_worker.flower", "flower"),
    "gateway": ("workspace_gateway", "gateway"),
    "files": ("workspace_files", "files"),
    "provision": ("ai_workspace.common.server.provision", "setup"),
    "restore": ("workspace_worker.backup.restore", "setup"),
}
PROGRAMS = (*SERVERS, *(name for name, (_, audience) in _SERVICES.items() if audience != "setup"), "runner")
# These run only when AIW_PROJECTS is set.
FILES_PROGRAMS = ("files", "runner")
# Relative to the folder that programs run in, since a socket's whole path must be short.
RUNNER_SOCKET = "runner.sock"


@dataclass(frozen=True)
class Program:
    command: list[str]
    environment: dict[str, str] = field(default_factory=dict)
    stop_signal: str = "SIGTERM"
    postgres: dict[str, str] | None = None


def free_ports(*names: str) -> dict[str, int]:
    return {name: _reserved_port() for name in names}


def _reserved_port() -> int:
    """A connection that was just closed keeps the system from handing its port to anyone else for a minute."""
    with socket.create_server(("127.0.0.1", 0)) as server, socket.create_connection(server.getsockname()):
        server.accept()[0].close()
        return int(server.getsockname()[1])


@dataclass(frozen=True)
class Layout:
    """Where everything of one stack is. `settings` are the owner's, and may name servers that already run."""

    home: Home
    settings: Mapping[str, str]
    ports: Mapping[str, int]
    # In place of the one in AIW_POSTGRES_URL, or of `workspace`.
    database: str = ""
    has_embedder: bool = False

    def own_url(self, server: str) -> str:
        return self.settings.get(f"AIW_{server.upper()}_URL", "") if server in SERVERS else ""

    def presets(self) -> dict[str, str]:
        """The secrets that are given and so not generated."""
        given = {"owner_token": token} if (token := self.settings.get("AIW_OWNER_TOKEN")) else {}
        for server in ("postgres", "redis"):
            if url := self.own_url(server):
                given[f"{server}_password"] = unquote(urlsplit(url).password or "")
        if self.own_url("meilisearch"):
            given["meilisearch_key"] = self.settings.get("AIW_MEILISEARCH_KEY", "")
        return given

    def url(self, name: str) -> str:
        """With no password in it."""
        if own := self.own_url(name):
            parts = urlsplit(own)
            user = f"{parts.username}@" if parts.username else ""
            path = f"/{self.database or parts.path.strip('/') or 'workspace'}" if name == "postgres" else parts.path
            return parts._replace(netloc=user + parts.netloc.rpartition("@")[2], path=path).geturl()
        address = f"127.0.0.1:{self.ports[name]}"
        forms = {"postgres": f"postgresql://{address}/{self.database or 'workspace'}", "redis": f"redis://{address}/0"}
        return forms.get(name, f"http://{address}")

    @property
    def documents(self) -> Path:
        if given := self.settings.get("AIW_DOCUMENTS"):
            return expanded(given).absolute()
        examples = Path("examples/documents").absolute()
        return examples if examples.is_dir() else self.home.path / "documents"

    @property
    def projects(self) -> Path | None:
        given = self.settings.get("AIW_PROJECTS")
        return expanded(given).absolute() if given else None

    @property
    def backups(self) -> Path:
        return expanded(self.settings.get("AIW_BACKUPS") or self.home.path / "backups").absolute()

    def program(self, name: str, secrets: Mapping[str, str]) -> Program:
        if name == "postgres":
            return self._postgres(secrets["postgres_password"])
        if name == "redis":
            config = str(self.home.secrets / "redis" / "redis.conf")
            options = ["--bind", "127.0.0.1", "--port", str(self.ports[name]), "--locale-collate", "C"]
            return Program([str(binaries.install(name) / "redis-server"), config, *options])
        if name == "meilisearch":
            return self._meilisearch(secrets["meilisearch_key"])
        if name == "runner":
            hidden = [f"--hide={folder}" for folder in (self.home.path, self.documents, self.backups)]
            return Program([sys.executable, "-m", "workspace_files.runner", RUNNER_SOCKET, str(self.projects), *hidden])
        return self._service(name)

    def _postgres(self, password: str) -> Program:
        programs = binaries.install("postgres")
        options = ["-h", "127.0.0.1", "-p", str(self.ports["postgres"]), "-c", "unix_socket_directories="]
        # The statement and the detail of an error would put users' text in the log.
        quiet = ["-c", "log_min_error_statement=panic", "-c", "log_error_verbosity=terse"]
        cluster = {"folder": str(self.home.path / "postgres"), "initdb": str(programs / "initdb"), "password": password}
        return Program([str(programs / "postgres"), *options, *quiet], {"LC_ALL": "C"}, "SIGINT", cluster)

    def _meilisearch(self, key: str) -> Program:
        program = str(binaries.install("meilisearch") / "meilisearch")
        # A Meilisearch database opens only with the version that made it. A new one is filled from Postgres.
        version = subprocess.check_output([program, "--version"], text=True).split()[-1]
        folder = self.home.path / f"meilisearch-{version}"
        return Program(
            [program],
            {
                "MEILI_DB_PATH": str(folder / "data"),
                "MEILI_DUMP_DIR": str(folder / "dumps"),
                "MEILI_HTTP_ADDR": f"127.0.0.1:{self.ports['meilisearch']}",
                "MEILI_MASTER_KEY": key,
                "MEILI_ENV": "production",
                "MEILI_NO_ANALYTICS": "true",
                "MEILI_LOG_LEVEL": "WARN",
                "MEILI_MAX_INDEXING_MEMORY": "512Mb",
            },
        )

    def _service(self, name: str) -> Program:
        module, audience = _SERVICES[name]
        peers = ("memory", "search", "worker", "flower", "files", "meilisearch")
        environment = {f"AIW_{peer.upper()}_URL": self.url(peer) for peer in peers} | {
            "AIW_SECRETS_DIR": str(self.home.secrets / audience),
            "AIW_LISTEN_HOST": (name == "gateway" and self.settings.get("AIW_BIND")) or "127.0.0.1",
            "AIW_LISTEN_PORT": str(self.ports.get(name, 0)),
            "AIW_DATABASE_URL": self.url("postgres"),
            "AIW_BROKER_URL": self.url("redis"),
            "AIW_DOCUMENTS": str(self.documents),
            "AIW_ROOTS_FILE": str(self.home.roots_file),
            "AIW_PROJECTS": str(self.projects or ""),
            "AIW_RUNNER_SOCKET": RUNNER_SOCKET,
        }
        if name in ("worker", "restore"):
            environment |= self._sync_and_backups()
        if self.has_embedder:
            environment["AIW_EMBEDDER_URL"] = self.url("embedder")
        if name == "embedder":
            environment |= self._model()
        return Program([sys.executable, "-m", module], environment)

    def _model(self) -> dict[str, str]:
        if own := self.settings.get("AIW_MODEL"):
            return {"AIW_MODEL": str(expanded(own).absolute())}
        return {"AIW_FETCHED_MODEL": str(binaries.install_model())}

    def _sync_and_backups(self) -> dict[str, str]:
        environment = {"AIW_SYNC_DIR": str(self.home.path / "sync"), "AIW_BACKUPS": str(self.backups)}
        # pg_dump must be as new as the server. An owner's own Postgres comes with its own.
        if not self.own_url("postgres"):
            environment["AIW_POSTGRES_PROGRAMS"] = str(binaries.install("postgres"))
        return environment
