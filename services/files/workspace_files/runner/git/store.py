"""Reads a repository's objects and index, with the toolchain's own Git."""

import hashlib
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

_SHA256 = re.compile(r"^\s*objectformat\s*=\s*sha256", re.I | re.M)
_WORK_TREE = re.compile(r'^\s*worktree\s*=\s*"?(.+?)"?\s*$', re.I | re.M)
_PACK_INDEX_START, _PACK_INDEX_HEAD_BYTES = b"\xfftOc\0\0\0\2", 1032
_FOLDER_MODE = b"40000"


class Entry(NamedTuple):
    name: str
    id: str
    is_folder: bool = False


class Store:
    def __init__(self, objects: Path, own: Path, environment: Mapping[str, str]) -> None:
        """Git runs in the new repository `own`, since the real one's settings could make it run a command's script."""
        self.objects, self.copies = objects, own / "objects"
        self._own, repository = own, objects.parent
        settings = os.fsdecode((repository / "config").read_bytes())
        self._hash = "sha256" if _SHA256.search(settings) else "sha1"
        self._id_bytes = hashlib.new(self._hash).digest_size
        elsewhere = _WORK_TREE.search(settings)
        self.work_tree = (repository / (elsewhere[1] if elsewhere else "..")).resolve() if self._has_files else None
        folders = filter(os.path.isabs, environment.get("PATH", os.defpath).split(":"))
        if not (program := shutil.which("git", path=":".join(folders))):
            raise FileNotFoundError("git")
        self._program = program
        self._environment = {name: value for name, value in environment.items() if not name.startswith("GIT_")}
        self._environment |= {"HOME": str(own), "GIT_CONFIG_NOSYSTEM": "1", "GIT_DIR": str(own)}
        self._environment["GIT_ALTERNATE_OBJECT_DIRECTORIES"] = "."
        (self.copies / "pack").mkdir(parents=True)
        (own / "refs").mkdir()
        (own / "HEAD").write_text("ref: refs/heads/none\n")
        extension = "repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n"
        (own / "config").write_text("[core]\n" + (extension if self._hash == "sha256" else ""))

    @property
    def _has_files(self) -> bool:
        return ".git" in self.objects.parts

    def loose(self) -> set[str]:
        found = (path.parent.name + path.name for path in self.objects.glob("??/*"))
        return set(filter(re.compile(f"[0-9a-f]{{{2 * self._id_bytes}}}").fullmatch, found))

    def packs(self) -> dict[str, set[str]]:
        """The ids in each, by its name without an extension."""
        indexes = (each for each in self.objects.glob("pack/*.idx") if each.with_suffix(".pack").exists())
        return {index.stem: self._packed(index.read_bytes()) for index in indexes}

    def sizes(self, ids: Collection[str]) -> Iterator[tuple[str, str, int]]:
        """The id, kind and size of each that is there."""
        with self._running(["cat-file", "--batch-check", "--buffer"], ids) as output:
            for _ in ids:
                identifier, kind, *size = output.readline().decode().split()
                if size:
                    yield identifier, kind, int(size[0])

    def contents(self, ids: Collection[str]) -> Iterator[tuple[str, bytes]]:
        with self._running(["cat-file", "--batch", "--buffer"], ids) as output:
            for _ in ids:
                identifier, _kind, *size = output.readline().decode().split()
                if size:
                    content = output.read(int(size[0]))
                    if output.read(1) != b"\n":
                        raise ValueError("Git was stopped.")
                    yield identifier, content

    def entries(self, trees: Collection[str]) -> list[Entry]:
        entry = re.compile(rb"(\d+) ([^\0]*)\0(.{%d})" % self._id_bytes, re.DOTALL)
        found = set[tuple[bytes, bytes, bytes]]()
        for _, content in self.contents(trees):
            found.update(entry.findall(content))
        return [Entry(os.fsdecode(name), raw.hex(), mode.endswith(_FOLDER_MODE)) for mode, name, raw in found]

    def staged(self, folder: Path) -> list[Entry]:
        """By path, from the index in this folder. Nothing if it cannot be read."""
        for part in folder.glob("sharedindex.*"):
            with suppress(FileExistsError):
                (self._own / part.name).symlink_to(part)
        with suppress(subprocess.CalledProcessError):
            with self._running(["ls-files", "--stage", "-z"], (), GIT_INDEX_FILE=str(folder / "index")) as output:
                lines = os.fsdecode(output.read()).split("\0")[:-1]
            return [Entry(line.partition("\t")[2], line.split()[1]) for line in lines]
        return []

    def copy(self, ids: Iterable[str]) -> None:
        """Into one pack in `copies`, where no object is stored as a change to one that is left out."""
        with self._running(["pack-objects", "-q", "--window=0", str(self.copies / "pack/pack")], ids) as output:
            output.read()

    def vouch_for(self, ids: Iterable[str]) -> None:
        """Git commits only what it has. A link to nowhere in `copies` passes that test, and cannot be opened."""
        for identifier in ids:
            (self.copies / identifier[:2]).mkdir(exist_ok=True)
            (self.copies / identifier[:2] / identifier[2:]).symlink_to("withheld")

    def id_of(self, content: bytes) -> str:
        return hashlib.new(self._hash, b"blob %d\0" % len(content) + content).hexdigest()

    def _packed(self, index: bytes) -> set[str]:
        if not index.startswith(_PACK_INDEX_START):
            raise ValueError("The pack's index is of an unknown version.")
        start, width = _PACK_INDEX_HEAD_BYTES, self._id_bytes
        count = int.from_bytes(index[start - 4 : start])
        return set(index[start : start + count * width].hex(" ", width).split())

    @contextmanager
    def _running(self, arguments: list[str], lines: Iterable[str], **variables: str) -> Iterator[IO[bytes]]:
        with TemporaryFile("w+", dir=self._own) as given:
            given.writelines(f"{line}\n" for line in lines)
            given.seek(0)
            with subprocess.Popen(
                [self._program, *arguments],
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=self.objects,
                env=self._environment | variables,
            ) as git:
                assert git.stdout
                yield git.stdout
        if git.returncode:
            raise subprocess.CalledProcessError(git.returncode, arguments)
