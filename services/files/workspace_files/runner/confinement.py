"""What a command can reach: the toolchain to read, the approved folders to change, and nothing else."""

import ctypes
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import py_landlock as landlock
from py_landlock import AccessFs
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope
from py_landlock.prctl import set_no_new_privs

from workspace_files.runner import seccomp

# Before it (Linux 6.2), a file outside the rules can still be emptied.
_COMPLETE_ABI = 3
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc")
_KERNEL = ("/proc", "/sys/devices/system", "/sys/fs/cgroup")
_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom")
_SHARED = ("/tmp", "/var/tmp", "/dev", "/run", "/proc", "/sys")
_HARMLESS_VARIABLES = ("PATH", "LANG", "LC_ALL", "TZ")

_READ_FILE = AccessFs.READ_FILE | AccessFs.EXECUTE
_NEVER = AccessFs.MAKE_CHAR | AccessFs.MAKE_BLOCK | AccessFs.IOCTL_DEV
_CAPABILITY_VERSION = 0x20080522


@dataclass(frozen=True)
class Confinement:
    # 0 without Landlock.
    abi: int
    readable: list[Path]
    environment: dict[str, str]
    # By the owner. Otherwise a command that cannot be confined is not run.
    is_switched_off: bool

    @classmethod
    def prepare(cls, hidden: Sequence[Path], *, own_image: bool) -> Self:
        wanted = ["/"] if own_image else [*_SYSTEM, *filter(None, os.environ.get("AIW_TOOLCHAIN", "").split(":"))]
        closed = [path.resolve() for path in (*hidden, *map(Path, _SHARED))]
        if not own_image:
            # Under root, the machine's own secrets would be the command's to read.
            closed += _private_in(Path("/etc"))
        readable = [part for path in wanted for part in _without(Path(path).resolve(), closed)]
        names = os.environ if own_image else _HARMLESS_VARIABLES
        environment = {name: os.environ[name] for name in names if name in os.environ and not name.startswith("AIW_")}
        is_switched_off = os.environ.get("AIW_CONFINE_COMMANDS", "").lower() in ("false", "0", "no", "off")
        abi = 0
        if not is_switched_off:
            with suppress(landlock.LandlockError, OSError):
                abi = landlock.get_abi_version()
        if abi:
            # Or a program would be found, and then refused, in a folder that comes before the one that works.
            folders = environment.get("PATH", os.defpath).split(":")
            usable = (each for each in folders if any(map(Path(each).resolve().is_relative_to, readable)))
            environment["PATH"] = ":".join(usable)
        return cls(abi, [*readable, *map(Path, _KERNEL)], {"LANG": "C.UTF-8"} | environment, is_switched_off)

    @property
    def is_complete(self) -> bool:
        return self.abi >= _COMPLETE_ABI and seccomp.is_available()

    def apply(self, writable: Sequence[int], readable: Sequence[int] = ()) -> None:
        """Binds this thread and all that it starts to these folders and the toolchain. A second call only narrows."""
        set_no_new_privs()
        _drop_capabilities()
        abi = landlock.ABIVersion(self.abi)
        handled = get_supported_fs(abi)
        ruleset = landlock.create_ruleset(
            landlock.RulesetAttr(handled, get_supported_net(abi), get_supported_scope(abi))
        )

        def allow(target: int, access: AccessFs) -> None:
            landlock.add_rule(ruleset, landlock.PathBeneathAttr(access & handled, target))

        for target, is_folder in _opened(self.readable):
            allow(target, _READ_FILE | AccessFs.READ_DIR if is_folder else _READ_FILE)
        for target, _ in _opened([Path(device) for device in _DEVICES]):
            allow(target, AccessFs.READ_FILE | AccessFs.WRITE_FILE)
        for target in readable:
            allow(target, _READ_FILE | AccessFs.READ_DIR)
        for target in writable:
            allow(target, handled & ~_NEVER)
        landlock.restrict_self(ruleset, None)
        os.close(ruleset)


def _without(path: Path, closed: Sequence[Path]) -> Iterator[Path]:
    """Landlock only allows. So a folder with something closed in it is replaced by the rest of its entries."""
    if path in closed:
        return
    if not any(each.is_relative_to(path) for each in closed):
        yield path
        return
    with suppress(OSError):
        for entry in path.iterdir():
            if not entry.is_symlink():
                yield from _without(entry, closed)


def _private_in(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for entry in os.scandir(folder):
            if not entry.stat(follow_symlinks=False).st_mode & stat.S_IROTH:
                yield Path(entry)
            elif entry.is_dir(follow_symlinks=False):
                yield from _private_in(Path(entry))


def _opened(paths: Sequence[Path]) -> Iterator[tuple[int, bool]]:
    for path in paths:
        try:
            target = os.open(path, os.O_PATH)
        except OSError:
            continue
        yield target, stat.S_ISDIR(os.fstat(target).st_mode)
        os.close(target)


def _drop_capabilities() -> None:
    """For `make dev` under root. With no_new_privs, no program gets them back."""
    header, none = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)()
    if ctypes.CDLL(None, use_errno=True).capset(header, none):
        raise OSError(ctypes.get_errno(), "capset")
