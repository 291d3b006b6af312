"""The system calls that a command may not make, and those that the broker makes for it.

Sockets are forbidden here because Landlock covers TCP alone, and would leave UDP and every Unix socket open.
The filter is written out because libseccomp may not be in the owner's image.
"""

import ctypes
import errno
import os
import platform
import socket
import struct

_COLUMN = {"x86_64": 0, "aarch64": 1}.get(platform.machine())
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)
# Each call's number on those two machines.
_BROKERED: dict[str, tuple[int, int | None]] = {
    "open": (2, None), "creat": (85, None), "openat": (257, 56), "truncate": (76, 45),
    "mkdir": (83, None), "mkdirat": (258, 34), "mknod": (133, None), "mknodat": (259, 33),
    "unlink": (87, None), "rmdir": (84, None), "unlinkat": (263, 35),
    "rename": (82, None), "renameat": (264, 38), "renameat2": (316, 276),
    "link": (86, None), "linkat": (265, 37), "symlink": (88, None), "symlinkat": (266, 36),
    "chmod": (90, None), "fchmod": (91, 52), "fchmodat": (268, 53),
}  # fmt: skip
_SOCKET, _SOCKETPAIR, _SECCOMP = (41, 198), (53, 199), (317, 277)
# add_key, request_key and keyctl. A login's keyring can hold credentials.
_KEYRING = ((248, 217), (249, 218), (250, 219))
# Setting and removing extended attributes by path, which can change who may read a file anywhere.
_ATTRIBUTES = ((188, 5), (189, 6), (197, 14), (198, 15))
# Ways around the broker: io_uring, the mount calls, openat2 and fchmodat2. Programs fall back on the older calls.
_DETOURS = (*range(425, 434), 437, 452)
_FIRST_UNKNOWN = 463

_PR_GET_SECCOMP, _SET_MODE_FILTER = 21, 1
_NEW_LISTENER, _WAIT_KILLABLE = 1 << 3, 1 << 5
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x45, 0x06
_CALL, _ARCH, _SECOND_ARGUMENT, _THIRD_ARGUMENT = 0, 4, 24, 32

# Its code, how many to skip if true, how many if false, and its operand.
_Instruction = tuple[int, int, int, int]
_ALLOW, _NOTIFY = (_RETURN, 0, 0, 0x7FFF0000), (_RETURN, 0, 0, 0x7FC00000)

BROKERED_NAMES = {number: name for name, numbers in _BROKERED.items() if (number := numbers[_COLUMN or 0])}


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def is_available() -> bool:
    return _COLUMN is not None and ctypes.CDLL(None).prctl(_PR_GET_SECCOMP, 0, 0, 0, 0) >= 0


def install() -> int:
    """Binds this process and all that it starts. Returns the descriptor on which the brokered calls arrive."""
    assert _COLUMN is not None
    instructions = _filter(_COLUMN)
    program = _Program(len(instructions), b"".join(struct.pack("HBBI", *each) for each in instructions))
    arguments = map(ctypes.c_long, (_SECCOMP[_COLUMN], _SET_MODE_FILTER, _NEW_LISTENER | _WAIT_KILLABLE))
    listener: int = ctypes.CDLL(None, use_errno=True).syscall(*arguments, ctypes.byref(program))
    if listener < 0:
        raise OSError(ctypes.get_errno(), "seccomp")
    return listener


def _filter(column: int) -> list[_Instruction]:
    program = [(_LOAD, 0, 0, _ARCH), (_IF_EQUAL, 1, 0, _AUDIT_ARCH[column]), _fail(errno.ENOSYS)]
    program += [(_LOAD, 0, 0, _CALL), (_IF_AT_LEAST, 0, 1, _FIRST_UNKNOWN), _fail(errno.ENOSYS)]
    for call in (*_DETOURS, *(numbers[column] for numbers in _KEYRING)):
        program += _on(call, _fail(errno.ENOSYS))
    for numbers in _ATTRIBUTES:
        program += _on(numbers[column], _fail(errno.ENOTSUP))
    for call, name in BROKERED_NAMES.items():
        flags = {"open": _SECOND_ARGUMENT, "openat": _THIRD_ARGUMENT}.get(name)
        program += _on(call, *_opening(flags)) if flags else _on(call, _NOTIFY)
    program += _on(_SOCKET[column], _fail(errno.EACCES))
    # Programs talk to their children through pairs. Only a datagram pair can also be pointed at another socket.
    is_connected = [(_IF_EQUAL, 2, 0, socket.SOCK_STREAM), (_IF_EQUAL, 1, 0, socket.SOCK_SEQPACKET)]
    second = (_LOAD, 0, 0, _SECOND_ARGUMENT)
    program += _on(_SOCKETPAIR[column], second, (_AND, 0, 0, 0xF), *is_connected, _fail(errno.EACCES), _ALLOW)
    # A listener of its own would answer in the broker's place.
    program += _on(_SECCOMP[column], second, (_IF_ANY_BIT, 0, 1, _NEW_LISTENER), _fail(errno.EACCES), _ALLOW)
    return [*program, _ALLOW]


def _opening(flags: int) -> list[_Instruction]:
    """A folder or a bare path gives nothing of a file, so those are left to the kernel."""
    nameless = [(_IF_ANY_BIT, 0, 1, os.O_TMPFILE & ~os.O_DIRECTORY), _fail(errno.ENOTSUP)]
    return [(_LOAD, 0, 0, flags), *nameless, (_IF_ANY_BIT, 0, 1, os.O_PATH | os.O_DIRECTORY), _ALLOW, _NOTIFY]


def _on(call: int, *then: _Instruction) -> list[_Instruction]:
    return [(_IF_EQUAL, 0, len(then), call), *then]


def _fail(error: int) -> _Instruction:
    return _RETURN, 0, 0, 0x00050000 | error
