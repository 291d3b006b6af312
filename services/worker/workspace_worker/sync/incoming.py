"""The first half of a sync: offers memory what is new in the repository."""

from collections.abc import Iterator, Sequence

from ai_workspace.api.publication import EVENTS, FORMAT_FILE, INBOX, Incoming, IncomingFile, Intake, role_of
from ai_workspace.api.sync import SetAside, SyncConflict
from ai_workspace.common.client import Client
from workspace_worker.peers import patiently
from workspace_worker.sync.repository import File, Repository
from workspace_worker.sync.store import Binding

REWRITTEN = SyncConflict(
    kind="rewritten_history",
    resolvable=True,
    message="The remote no longer has the commit that this server last saw: its history was rewritten or reset. If "
    "that was meant, run `ai-workspace sync --resolve`. It takes in what the remote has now and publishes what is "
    "missing there, on top of the new history.",
)
_FOREIGN = SyncConflict(
    kind="foreign_repository",
    path=FORMAT_FILE,
    message=f"The repository has files where this server would write, and no {FORMAT_FILE}. If that file was deleted, "
    "revert the deletion. If the files are another program's, bind an empty repository.",
)
_NOT_A_FILE = "This is a link, a submodule, or a file too large to be an event or an entry."


class Reading:
    """One commit of the remote, as far as it is new to this server. `intake` fills as `offer` goes on."""

    def __init__(self, repository: Repository, memory: Client, binding: Binding, tip: str) -> None:
        self.intake = Intake()
        self.entries: list[File] = []
        self.is_usable = False
        self.was_edited_by_hand = False
        self._repository, self._memory, self._binding, self._tip = repository, memory, binding, tip

    def offer(self) -> Iterator[None]:
        """Pauses after each batch, for progress to be reported."""
        repository, tip = self._repository, self._tip
        top = {file.path: file for file in repository.top_level(tip)}
        if FORMAT_FILE in top:
            yield from self._send([top[FORMAT_FILE]])
            self.is_usable = self.intake.time_zone is not None
        else:
            self.is_usable = not any(role_of(file.path) in ("event", "page") for file in repository.changes(None, tip))
        if not self.is_usable:
            self.intake.conflicts = self.intake.conflicts or [_FOREIGN]
            return
        yield from self._send(self._events_and_pages())
        # After the events, whose items an entry may close. Oldest first, for the same reason.
        inbox = repository.files(tip, [INBOX]) if INBOX in top else ()
        self.entries = [file for file in inbox if role_of(file.path) == "entry"]
        times = {file: repository.written_at(tip, file) for file in self.entries}
        yield from self._send(sorted(times, key=times.__getitem__), times)

    def _events_and_pages(self) -> list[File]:
        repository, binding, tip = self._repository, self._binding, self._tip
        ours = ("event", "page")
        changed = [file for file in repository.changes(binding.read_commit, tip) if role_of(file.path) in ours]
        if binding.read_commit and changed:
            # Elsewhere in the inbox, people's commits are expected.
            places = {file.path if file.path.startswith(INBOX) else file.path.partition("/")[0] for file in changed}
            self.was_edited_by_hand = repository.was_edited_by_hand(binding.read_commit, tip, places)
        troubled = [each.path for each in binding.conflicts if each.path] + [each.path for each in binding.set_aside]
        again = repository.files(tip, [path for path in troubled if role_of(path) in ours])
        files = dict.fromkeys(file for file in (*changed, *again) if file.blob)
        return sorted(files, key=lambda file: not file.path.startswith(EVENTS))

    def _send(self, files: Sequence[File], times: dict[File, int] | None = None) -> Iterator[None]:
        resolving = {conflict.path for conflict in self._binding.resolving}
        for batch in self._repository.read(files):
            self.intake.set_aside += [SetAside(path=file.path, reason=_NOT_A_FILE) for file, it in batch if it is None]
            self._post(
                [
                    IncomingFile(
                        path=file.path,
                        content=content,
                        written_at=times[file] if times else 0,
                        resolve=file.path in resolving,
                    )
                    for file, content in batch
                    if content is not None
                ]
            )
            yield

    def _post(self, files: list[IncomingFile]) -> None:
        body = Incoming(files=files).model_dump(mode="json")
        more, intake = Intake(**patiently(lambda: self._memory.post("/publication/receive", body))), self.intake
        intake.received += more.received
        intake.time_zone = intake.time_zone or more.time_zone
        intake.taken += more.taken
        intake.set_aside += more.set_aside
        intake.conflicts += more.conflicts
