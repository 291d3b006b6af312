"""Opens and changes files for a command, apart from the blocked ones.

Landlock cannot leave one name out of a folder. So the command may change nothing itself, and each of its calls that
opens or changes a file waits for this thread, which Landlock holds to the approved folders. The broker resolves the
path, judges where it really leads, and acts on that very file. It never lets a call go on in the command, which could
change the path after the check.
"""

import ctypes
import errno
import os
import re
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from threading import Thread

from workspace_files.blocked import is_private_key
from workspace_files.runner.calls import HERE, REMOVE_FOLDER, Call, arriving, failure
from workspace_files.runner.git.repositories import Repositories
from workspace_files.runner.holding import Held, held, holding, naming
from workspace_files.runner.policy import Area, Policy

_AT_SYMLINK_FOLLOW, _MFD_CLOEXEC = 0x400, 1
_CHANGING = os.O_WRONLY | os.O_RDWR | os.O_TRUNC
_KEY_START_BYTES = 256
# `git commit --verbose` and a rebase leave patches behind, which may be of blocked files.
_PATCH, _PATCH_START_BYTES = re.compile(rb"^diff --(?:git|cc) ", re.MULTILINE), 1 << 20
_CHANGED_BY_GIT = (Area.GIT_DATA, Area.GIT_OBJECTS)
# Tools load these if they are there, and stop if they cannot.
_READS_AS_EMPTY = re.compile(r"/(?:\.env(?:\.[^/]*)?|\.npmrc)\Z")
_GIT_LOGIN = re.compile(
    rb"(?<=://)[^/\s]+@|^[ \t]*(?:extraheader|helper|\w*(?:pass|token|secret|key)\w*)\s*=.*", re.I | re.M
)
_PROCESS_FILE = re.compile(r"/proc/(\d+)/(?!(?:mounts|stat|status|cmdline)\Z)")
_libc = ctypes.CDLL(None, use_errno=True)


class Broker:
    def __init__(self, policy: Policy, repositories: Repositories, writable: Sequence[int]) -> None:
        self._policy, self._repositories = policy, repositories
        self._writable = tuple(f"{held(folder).real_path}/" for folder in writable)

    def serve(self, listener: int) -> None:
        """One call at a time, so that the command cannot move a file between its check and its use."""
        try:
            for call in arriving(listener):
                _answering(call, partial(self._carry_out, call))
        finally:
            os.close(listener)

    def _carry_out(self, call: Call) -> None:
        match call.name, call.arguments:
            case "openat", [folder, path, flags, mode, *_]:
                return self._open(call, call.path(folder, path), flags & 0x7FFFFFFF, mode & 0o7777)
            case "truncate", [path, length, *_]:
                self._truncate(call.path(HERE, path), length)
            case "mkdirat" | "mknodat", [folder, path, mode, *_]:
                self._make(call, call.path(folder, path), mode & 0xFFFF)
            case "unlinkat", [folder, path, flags, *_]:
                with self._old_name(call.path(folder, path)) as name:
                    (os.rmdir if flags & REMOVE_FOLDER else os.unlink)(name.handle)
            case "renameat2", [old_folder, old, new_folder, new, flags, *_]:
                self._rename(call.path(old_folder, old), call.path(new_folder, new), flags)
            case "linkat", [old_folder, old, new_folder, new, flags, *_]:
                self._link(call.path(old_folder, old), call.path(new_folder, new), bool(flags & _AT_SYMLINK_FOLLOW))
            case "symlinkat", [target, folder, path, *_]:
                self._symlink(call.text(target), call.path(folder, path))
            case "fchmodat", [folder, path, mode, *_]:
                self._change_mode(call.path(folder, path), mode)
            case "fchmod", [descriptor, mode, *_]:
                self._change_mode(call.descriptor(descriptor), mode)
        return call.answer()

    def _open(self, call: Call, path: str, flags: int, mode: int) -> None:
        if not flags & (_CHANGING | os.O_CREAT) and (stand_in := self._repositories.stand_in(path)) is not None:
            return call.answer_with(_in_memory(stand_in), flags)
        if flags & os.O_CREAT:
            is_literal = flags & (os.O_EXCL | os.O_NOFOLLOW)
            if flags & os.O_EXCL or not os.access(path, os.F_OK, follow_symlinks=not is_literal):
                with self._new_name(path if is_literal else os.path.realpath(path)) as name:
                    os.umask(call.umask())
                    return call.answer_with(os.open(name.handle, flags | os.O_NOFOLLOW, mode), flags)
        with holding(path, follow=not flags & os.O_NOFOLLOW) as file:
            kind = stat.S_IFMT(Path(file.handle).stat().st_mode)
            if kind == stat.S_IFLNK:
                raise failure(errno.ELOOP)
            if (stand_in := self._stand_in(call, file, kind, flags)) is not None:
                return call.answer_with(_in_memory(stand_in), flags)
            flags = flags & ~(os.O_NOFOLLOW | os.O_CREAT) | os.O_NOCTTY
            if kind != stat.S_IFIFO:
                return call.answer_with(os.open(file.handle, flags), flags)
            # This waits for the other end, which the broker must be free to open.
            opening = partial(_open_pipe, call, os.open(file.handle, os.O_PATH), flags)
            return Thread(target=_answering, args=(call, opening), daemon=True).start()

    def _stand_in(self, call: Call, file: Held, kind: int, flags: int) -> bytes | None:
        """What to read in place of the file, or None to open the file itself. Raises if neither."""
        path = file.real_path
        area = self._to_change(path) if flags & _CHANGING else self._policy.area(path)
        # The kernel would let the broker at its own process.
        if (process := _PROCESS_FILE.match(path)) and Path("/proc/self/task", process[1]).exists():
            raise failure(errno.EACCES)
        if kind != stat.S_IFREG and area is not Area.BLOCKED:
            return None
        # Git would take an empty file for the new content.
        if area is Area.BLOCKED and _READS_AS_EMPTY.search(path) and call.program() != "git":
            self._policy.note(path)
            return b""
        if area is Area.BLOCKED or (area is Area.PROJECT and is_private_key(_start_of(file, _KEY_START_BYTES))):
            raise self._policy.refusal(path)
        if area is Area.GIT_OBJECTS:
            self._repositories.require_shown(path, call.program())
        is_read_from_git = area in (Area.GIT_DATA, Area.GIT_CONTROL) and "/.git/" in path and not flags & os.O_TRUNC
        if is_read_from_git and _PATCH.search(_start_of(file, _PATCH_START_BYTES)):
            raise self._policy.refusal(path)
        if area is Area.GIT_CONTROL and path.endswith(("/config", "/config.worktree")):
            return _GIT_LOGIN.sub(b"", Path(file.handle).read_bytes())
        return None

    def _make(self, call: Call, path: str, mode: int) -> None:
        with self._new_name(path) as name:
            os.umask(call.umask())
            (os.mkdir if call.name == "mkdirat" else os.mknod)(name.handle, mode)

    def _truncate(self, path: str, length: int) -> None:
        with holding(path) as file:
            self._to_change(file.real_path)
            os.truncate(file.handle, length)

    def _rename(self, old_path: str, new_path: str, flags: int) -> None:
        with self._old_name(old_path) as old, naming(new_path) as new:
            self._require_one_area(old, new)
            # Git moves only files, and a folder would take stored ones out from under their rules.
            if self._policy.area(old.real_path) in _CHANGED_BY_GIT and any(Path(e.handle).is_dir() for e in (old, new)):
                raise self._policy.refusal(old.real_path)
            if _libc.renameat2(HERE, os.fsencode(old.handle), HERE, os.fsencode(new.handle), ctypes.c_uint(flags)):
                raise failure(ctypes.get_errno())

    def _link(self, old_path: str, new_path: str, follow: bool) -> None:
        with holding(old_path, follow=follow) as old, self._new_name(new_path) as new:
            self._require_one_area(old, new)
            if _libc.linkat(HERE, os.fsencode(old.handle), HERE, os.fsencode(new.handle), _AT_SYMLINK_FOLLOW):
                raise failure(ctypes.get_errno())

    def _symlink(self, target: str, path: str) -> None:
        with self._new_name(path) as name:
            # The owner's Git would write through it.
            if self._policy.area(name.real_path) in _CHANGED_BY_GIT:
                raise self._policy.refusal(name.real_path)
            os.symlink(target, name.handle)  # noqa: PTH211 (a Path would tidy the target)

    def _change_mode(self, path: str, mode: int) -> None:
        with holding(path) as file:
            self._to_change(file.real_path)
            # Landlock does not cover modes.
            if not f"{file.real_path}/".startswith(self._writable):
                raise failure(errno.EPERM)
            Path(file.handle).chmod(mode & 0o7777)

    def _to_change(self, path: str) -> Area:
        if (area := self._policy.to_change(path)) in _CHANGED_BY_GIT:
            self._repositories.require_changeable(path)
        return area

    def _require_one_area(self, old: Held, new: Held) -> None:
        """As between two disks, where programs copy instead."""
        if self._to_change(old.real_path) is not self._to_change(new.real_path):
            raise failure(errno.EXDEV)

    @contextmanager
    def _new_name(self, path: str) -> Iterator[Held]:
        with naming(path) as name:
            if os.path.lexists(name.handle):
                raise failure(errno.EEXIST)
            self._to_change(name.real_path)
            yield name

    @contextmanager
    def _old_name(self, path: str) -> Iterator[Held]:
        with naming(path) as name:
            os.lstat(name.handle)
            self._to_change(name.real_path)
            yield name


def _answering(call: Call, work: Callable[[], None]) -> None:
    try:
        work()
    except OSError as error:
        call.answer(error.errno or errno.EIO)
    except (ValueError, OverflowError, IndexError):  # Bad arguments, or a caller that was killed meanwhile.
        call.answer(errno.EINVAL)


def _open_pipe(call: Call, pipe: int, flags: int) -> None:
    try:
        call.answer_with(os.open(held(pipe).handle, flags), flags)
    finally:
        os.close(pipe)


def _start_of(file: Held, length: int) -> bytes:
    if not os.access(file.handle, os.R_OK):
        return b""
    with Path(file.handle).open("rb", buffering=0) as opened:
        return opened.read(length) or b""


def _in_memory(content: bytes) -> int:
    # A Python that was built against an old C library, as conda's is, has no `os.memfd_create`.
    if (descriptor := int(_libc.memfd_create(b"stand-in", _MFD_CLOEXEC))) < 0:
        raise failure(ctypes.get_errno())
    os.pwrite(descriptor, content, 0)
    return descriptor
