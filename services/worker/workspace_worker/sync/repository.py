"""A bare clone of the remote. With no work tree and no index, a commit costs what changed and not what exists."""

import re
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

from ai_workspace.api.publication import MAX_FILE_BYTES
from workspace_worker.sync.git import Git, GitFailed, RemoteFailed

_COMMITTER = "hub@ai-workspace.invalid"
_FETCHED, _DRAFT = "refs/hub/fetched", "refs/hub/draft"
_BATCH_FILES, _BATCH_BYTES = 500, 4 * 1024 * 1024
_LOST_RACE = re.compile(
    rb"\[rejected\]|cannot lock ref|failed to (update ref|lock)|incorrect old value|reference already exists"
)


class File(NamedTuple):
    """`blob` is None when a change removed it."""

    raw_path: bytes
    mode: str
    blob: str | None

    @property
    def path(self) -> str:
        return self.raw_path.decode(errors="backslashreplace")


class Repository:
    def __init__(self, git: Git, address: str) -> None:
        self._git, self._address, self._branch = git, address, "refs/heads/main"

    def fetch(self) -> str | None:
        """Returns the newest commit of the remote's default branch, if it has one."""
        self._prepare()
        if (tip := self.remote_tip()) and self._commit_at(_FETCHED) != tip:
            self._git.run("fetch", "-q", "--no-tags", "--", self._address, f"+{self._branch}:{_FETCHED}")
        return tip and self._commit_at(_FETCHED)

    def remote_tip(self) -> str | None:
        """Only asks, and fetches nothing."""
        listing = self._git.attempt("ls-remote", "--symref", "--", self._address, "HEAD", "refs/heads/*")
        if listing.returncode:
            raise RemoteFailed(self._git.explain(listing))
        lines = [line.split("\t") for line in listing.stdout.decode(errors="replace").splitlines()]
        heads = {name: value for value, name in lines if not value.startswith("ref: ")}
        default = next((value[5:] for value, name in lines if name == "HEAD" and value.startswith("ref: ")), None)
        self._branch = default or ("refs/heads/main" if heads else self._unborn_branch())
        return heads.get(self._branch)

    def discard(self) -> None:
        shutil.rmtree(self._git.folder, ignore_errors=True)

    def descends(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or not self._git.attempt("merge-base", "--is-ancestor", ancestor, commit).returncode

    def top_level(self, commit: str) -> list[File]:
        return self._listed(commit)

    def files(self, commit: str, paths: Sequence[str]) -> Iterator[File]:
        """Those at or below the paths."""
        for start in range(0, len(paths), _BATCH_FILES):
            yield from self._listed("-r", commit, "--", *paths[start : start + _BATCH_FILES])

    def changes(self, old: str | None, new: str) -> list[File]:
        if old is None:
            return self._listed("-r", new)
        if old == new:
            return []
        fields = self._git.run("diff-tree", "-r", "-z", "--no-renames", old, new).split(b"\0")[:-1]
        changes = ((facts.decode().split(), path) for facts, path in zip(fields[::2], fields[1::2], strict=True))
        return [File(path, mode, None if status == "D" else blob) for (_, mode, _, blob, status), path in changes]

    def was_edited_by_hand(self, old: str, new: str, paths: Iterable[str]) -> bool:
        committers = self._git.run("log", "--format=%ce", f"{old}..{new}", "--", *paths).splitlines()
        return any(committer != _COMMITTER.encode() for committer in committers)

    def written_at(self, commit: str, file: File) -> int:
        path = file.raw_path.decode(errors="surrogateescape")
        return int(self._git.run("log", "-1", "--format=%at", commit, "--", path).strip() or 0)

    def read(self, files: Sequence[File]) -> Iterator[list[tuple[File, bytes | None]]]:
        """In batches. The content is None for a link, a submodule, or a file that is too large."""
        plain = [file for file in files if file.mode.startswith("100")]
        sizes = map(int, self._cat("--batch-check=%(objectsize)", plain).split())
        size_of = {file: size for file, size in zip(plain, sizes, strict=True) if size <= MAX_FILE_BYTES}
        if unread := [file for file in files if file not in size_of]:
            yield [(file, None) for file in unread]
        batch, total = list[File](), 0
        for file, size in size_of.items():
            batch.append(file)
            total += size
            if len(batch) == _BATCH_FILES or total > _BATCH_BYTES:
                yield list(self._contents(batch))
                batch, total = [], 0
        if batch:
            yield list(self._contents(batch))

    def commit(self, parent: str | None, edits: Iterable[tuple[bytes, bytes | None]]) -> str | None:
        """Each edit is a path and its content, or None to remove it. Returns None when there were no edits."""
        with TemporaryFile(dir=self._git.folder) as script:
            script.write(f"reset {_DRAFT}\ncommit {_DRAFT}\n".encode())
            script.write(f"committer AI Workspace Hub <{_COMMITTER}> {int(time.time())} +0000\n".encode())
            script.write(b"data <<END\nUpdate memory\nEND\n" + (f"from {parent}\n".encode() if parent else b""))
            without_edits = script.tell()
            for path, content in edits:
                quoted = re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], path)
                if content is None:
                    script.write(b'D "%s"\n' % quoted)
                else:
                    script.write(b'M 100644 inline "%s"\ndata %d\n%s\n' % (quoted, len(content), content))
            if script.tell() == without_edits:
                return None
            script.write(b"done\n")
            script.flush()
            script.seek(0)
            self._git.run("fast-import", "--quiet", "--force", "--done", stdin=script)
        return self._commit_at(_DRAFT)

    def push(self, commit: str) -> bool:
        """Never by force. False when someone else pushed first."""
        done = self._git.attempt("push", "--porcelain", "--", self._address, f"{commit}:{self._branch}")
        if done.returncode:
            if _LOST_RACE.search(done.stdout + done.stderr):
                return False
            raise RemoteFailed(self._git.explain(done))
        self._git.run("update-ref", _FETCHED, commit)
        return True

    def _prepare(self) -> None:
        folder = self._git.folder
        if not (folder / "ready").exists():
            self.discard()
            self._git.run("init", "-q", "--bare", "--template=")
            (folder / "ready").touch()
        for pattern in ("*.lock", "refs/**/*.lock", "objects/info/**/*.lock", "gc.pid"):
            for stale in folder.glob(pattern):
                stale.unlink()
        # Here, since fetches and drafts that are never pushed add objects too. The lock makes pruning at once safe.
        self._git.attempt("gc", "--auto", "--quiet", "--prune=now")

    def _unborn_branch(self) -> str:
        """An empty repository tells only a clone which branch it means to start with."""
        with TemporaryDirectory(dir=self._git.folder) as scratch:
            probe = Path(scratch, "probe")
            self._git.run("clone", "-q", "--bare", "--template=", "--", self._address, str(probe), git_dir=probe)
            return self._git.run("symbolic-ref", "HEAD", git_dir=probe).decode().strip()

    def _commit_at(self, ref: str) -> str | None:
        return self._git.run("for-each-ref", "--format=%(objectname)", ref).decode().strip() or None

    def _listed(self, *arguments: str) -> list[File]:
        lines = (line.partition(b"\t") for line in self._git.run("ls-tree", "-z", *arguments).split(b"\0")[:-1])
        return [File(path, facts[:6].decode(), facts.rpartition(b" ")[2].decode()) for facts, _, path in lines]

    def _cat(self, option: str, files: Sequence[File]) -> bytes:
        wanted = "".join(f"{file.blob}\n" for file in files).encode()
        output = self._git.run("cat-file", option, stdin=wanted) if files else b""
        if option != "--batch" and b"missing" in output:
            raise GitFailed("The clone is damaged. The next sync makes a new one.")
        return output

    def _contents(self, files: Sequence[File]) -> Iterator[tuple[File, bytes | None]]:
        output, end = self._cat("--batch", files), -1
        for file in files:
            start = output.index(b"\n", end + 1) + 1
            end = start + int(output[end + 1 : start].split()[-1])
            yield file, output[start:end]
