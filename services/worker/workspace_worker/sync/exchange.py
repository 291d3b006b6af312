"""One sync. Each step is safe to repeat, so a run that is cut off anywhere is simply done again."""

import random
import shutil
import time
from collections import Counter
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from ai_workspace.api.errors import Conflict, HubError, InvalidRequest, SetupError, Unavailable
from ai_workspace.api.publication import Render
from ai_workspace.api.sync import SyncConflict
from ai_workspace.common.client import Client
from ai_workspace.common.server.database import Connection, connect
from workspace_worker.peers import memory_client, patiently
from workspace_worker.settings import WorkerSettings
from workspace_worker.sync import github, outgoing, store
from workspace_worker.sync.credentials import Credentials
from workspace_worker.sync.git import Git, GitFailed, locked
from workspace_worker.sync.incoming import REWRITTEN, Reading
from workspace_worker.sync.remote import Remote, read_remote
from workspace_worker.sync.repository import Repository
from workspace_worker.sync.store import Binding

Counts = Mapping[str, int]
# Restore only reads. Like verify, it goes through every file, and not only the new ones.
Mode = Literal["sync", "restore", "verify"]

NOT_CONFIGURED = "No Git remote is bound. Run `ai-workspace bind-github OWNER/NAME` or `ai-workspace sync --bind URL`."
_ATTEMPTS = 6
_LOCK_WAIT_SECONDS = 300


def exchange(settings: WorkerSettings, mode: Mode = "sync") -> Iterator[Counts]:
    with connect(settings.conninfo) as connection:
        try:
            yield from _with_the_clone(settings, connection, mode)
        except OSError as error:
            raise SetupError(f"Cannot use the sync folder: {error.strerror}.") from None


def remove_clones(folder: Path, *, keep: Path | None = None) -> None:
    for clone in folder.glob("clone-*"):
        if clone != keep:
            shutil.rmtree(clone, ignore_errors=True)


def _with_the_clone(settings: WorkerSettings, connection: Connection, mode: Mode) -> Iterator[Counts]:
    folder = settings.sync_dir.absolute()
    with locked(folder, _LOCK_WAIT_SECONDS) as lock, memory_client(settings, timeout=1800) as memory:
        binding = store.get(connection)
        if binding is None:
            remove_clones(folder)
            raise InvalidRequest(NOT_CONFIGURED)
        clone = folder / f"clone-{binding.id}"
        remove_clones(folder, keep=clone)
        try:
            remote = read_remote(binding.remote, settings.github_url)
            git = Git(clone, lock, *Credentials(folder).for_git(remote))
            yield from _Exchange(settings, connection, memory, binding, remote, Repository(git, remote.address)).run(
                mode
            )
            store.update(connection, binding, error=None)
        except HubError as error:
            if isinstance(error, GitFailed):
                remove_clones(folder)
            with suppress(Conflict):
                store.update(connection, binding, error=error.message)
            raise
        finally:
            # An unbind does not wait for a long sync, and leaves the clone to it.
            if store.get(connection) is None:
                remove_clones(folder)


@dataclass
class _Exchange:
    settings: WorkerSettings
    connection: Connection
    memory: Client
    binding: Binding
    remote: Remote
    repository: Repository
    counts: Counter[str] = field(default_factory=lambda: Counter(received=0))

    def run(self, mode: Mode) -> Iterator[Counts]:
        for attempt in range(_ATTEMPTS):
            tip = self._fetch()
            if mode != "sync" and not attempt:
                self._save(read_commit=None, cursor=None)
            reading = yield from self._take_in(tip)
            self._stop_for(self.binding.conflicts)
            if mode == "restore" and not (reading and reading.intake.time_zone):
                raise InvalidRequest("The remote holds no memory to restore. Check its address.")
            if mode == "restore" or self._publish(tip, reading):
                yield {**self.counts, "set_aside": len(self.binding.set_aside)}
                return
            # At random, so that two servers that collided do not collide again.
            time.sleep(random.uniform(0, 0.2 * 2**attempt))
        raise Unavailable("Others kept pushing first, or the remote's branch is locked. The next sync tries again.")

    def _fetch(self) -> str | None:
        tip, last = self.repository.fetch(), self.binding.read_commit
        if last is None or (tip and self.repository.descends(tip, last)):
            return tip
        if not any(conflict.kind == REWRITTEN.kind for conflict in self.binding.resolving):
            # The others still stand if the old history is put back.
            self._save(conflicts=[REWRITTEN, *(each for each in self.binding.conflicts if each.kind != REWRITTEN.kind)])
            self._stop_for([REWRITTEN])
        # History is rewritten to be rid of something, so this copy of the old one goes too.
        self.repository.discard()
        self._save(read_commit=None, cursor=None)
        return self.repository.fetch()

    def _take_in(self, tip: str | None) -> Generator[Counts, None, Reading | None]:
        settled: dict[str, object] = {"resolving": []} if self.binding.resolving else {}
        if tip is None:
            self._save(conflicts=[], set_aside=[], **settled)
            return None
        reading = Reading(self.repository, self.memory, self.binding, tip)
        for _ in reading.offer():
            yield {"received": self.counts["received"] + reading.intake.received}
        self.counts["received"] += reading.intake.received
        # After a person's commit to our files, any of them may be missing or out of date.
        is_trusted = reading.is_usable and not reading.was_edited_by_hand
        self._save(
            read_commit=tip if reading.is_usable else None,
            cursor=self.binding.cursor if is_trusted else None,
            conflicts=reading.intake.conflicts,
            set_aside=reading.intake.set_aside,
            **settled,
        )
        return reading

    def _publish(self, tip: str | None, reading: Reading | None) -> bool:
        """False when another server pushed first."""
        # What came in may promote what was waiting here, such as a rename or an earlier checkpoint.
        patiently(lambda: self.memory.post("/tick"))
        request = Render(cursor=self.binding.cursor, time_zone=reading.intake.time_zone if reading else None)
        taken = [file for file in reading.entries if file.path in reading.intake.taken] if reading else []
        draft = outgoing.draft(self.repository, self.memory, tip, request, taken)
        self._save(conflicts=draft.objections)
        self._stop_for(draft.objections)
        self._confirm_private()
        if draft.commit and not self.repository.push(draft.commit):
            return False
        written = {file.path for file in draft.changes}
        self.counts["files_published"] = len(written)
        self._save(
            read_commit=draft.commit or tip,
            cursor=draft.cursor,
            verified_commit=draft.commit or tip,
            verified_at=datetime.now(UTC),
            set_aside=[each for each in self.binding.set_aside if each.path not in written],
        )
        return True

    def _confirm_private(self) -> None:
        """Even with nothing to push, so that the owner hears of a repository that was made public."""
        if not self.remote.github:
            return
        if (retry_at := self.binding.github_retry_at) and datetime.now(UTC) < retry_at:
            raise github.RateLimited(retry_at)
        token = Credentials(self.settings.sync_dir).token_for(self.remote)
        try:
            github.confirm_private(
                self.settings.github_api_url,
                self.remote.github,
                token.secret if token else None,
                confirmed=self.binding.confirmed,
            )
        except github.RateLimited as limit:
            self._save(github_retry_at=limit.until)
            raise

    def _stop_for(self, conflicts: Sequence[SyncConflict]) -> None:
        if conflicts:
            first = conflicts[0]
            more = f" `ai-workspace sync --status` lists all {len(conflicts)}." if conflicts[1:] else ""
            raise Conflict(f"Publishing is stopped. {f'{first.path}: ' if first.path else ''}{first.message}{more}")

    def _save(self, **changes: object) -> None:
        store.update(self.connection, self.binding, **changes)
