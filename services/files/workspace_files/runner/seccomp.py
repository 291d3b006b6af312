"""Forbids sockets. Landlock covers TCP alone, and would leave UDP and every Unix socket on the machine open.

The filter is written out here because libseccomp may not be in the owner's image.
"""

import ctypes
import errno
import platform
import socket
import struct
from typing import NamedTuple


class _Machine(NamedTuple):
    audit_arch: int
    socket: int
    socketpair: int
    # add_key, request_key and keyctl follow each other. A login's keyring can hold credentials.
    add_key: int


_MACHINES = {"x86_64": _Machine(0xC000003E, 41, 53, 248), "aarch64": _Machine(0xC00000B7, 198, 199, 217)}
# io_uring can open a socket with no call of its own.
_IO_URING_SETUP = 425
_X32_CALLS = 0x40000000
_PR_GET_SECCOMP, _PR_SET_SECCOMP, _MODE_FILTER = 21, 22, 2

_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_CALL, _ARCH, _SECOND_ARGUMENT = 0, 4, 24
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


def is_available() -> bool:
    return platform.machine() in _MACHINES and ctypes.CDLL(None).prctl(_PR_GET_SECCOMP, 0, 0, 0, 0) >= 0


def forbid_sockets() -> None:
    instructions = _filter(_MACHINES[platform.machine()])
    program = _Program(len(instructions), b"".join(struct.pack("HBBI", *each) for each in instructions))
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_SECCOMP, _MODE_FILTER, ctypes.byref(program), 0, 0):
        raise OSError(ctypes.get_errno(), "seccomp")


def _filter(machine: _Machine) -> list[tuple[int, int, int, int]]:
    """An instruction is its code, how many to skip if true, how many if false, and its operand."""
    allow, deny, missing = (
        (_RETURN, 0, 0, each) for each in (_ALLOW, _FAIL_WITH | errno.EACCES, _FAIL_WITH | errno.ENOSYS)
    )
    program = [(_LOAD, 0, 0, _ARCH), (_IF_EQUAL, 1, 0, machine.audit_arch), missing]
    program += [(_LOAD, 0, 0, _CALL), (_IF_AT_LEAST, 0, 1, _X32_CALLS), missing]
    for call in (_IO_URING_SETUP, *range(machine.add_key, machine.add_key + 3)):
        program += [(_IF_EQUAL, 0, 1, call), missing]
    program += [(_IF_EQUAL, 0, 1, machine.socket), deny, (_IF_EQUAL, 1, 0, machine.socketpair), allow]
    # Programs talk to their children through pairs. Only a datagram pair can also be pointed at another socket.
    program += [(_LOAD, 0, 0, _SECOND_ARGUMENT), (_AND, 0, 0, 0xF)]
    return [*program, (_IF_EQUAL, 2, 0, socket.SOCK_STREAM), (_IF_EQUAL, 1, 0, socket.SOCK_SEQPACKET), deny, allow]
