"""What every operation works with."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Condition, Lock

from ai_workspace.common.client import Client
from ai_workspace.common.server.database import Connection, Pool
from workspace_files.commands import Command, Runner
from workspace_files.settings import FilesSettings
from workspace_files.text.documents import Documents


@dataclass(frozen=True)
class Files:
    settings: FilesSettings
    pool: Pool
    documents: Documents
    memory: Client
    runner: Runner
    # Held while a grant or a job changes state, and while a file is written: once a pause has been answered, nothing
    # more is written. It is a lock in the process, so this service runs as one replica.
    turn: Condition = field(default_factory=Condition)
    # By job.
    commands: dict[str, Command] = field(default_factory=dict)
    delivering: Lock = field(default_factory=Lock)

    @contextmanager
    def changing(self) -> Iterator[Connection]:
        """A transaction in its turn. Whoever waits for a job then looks again."""
        with self.turn:
            with self.pool.connection() as connection, connection.transaction():
                yield connection
            self.turn.notify_all()
