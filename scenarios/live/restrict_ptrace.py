"""`restrict_ptrace.py deny|hang COMMAND...` runs a command whose calls of ptrace fail, or hang as it detaches. x86-64."""

import ctypes
import errno
import os
import struct
import sys

SYS_PTRACE, SYS_SECCOMP, PTRACE_DETACH, NO_NEW_PRIVILEGES = 101, 317, 17, 38
LOAD, IF_EQUAL, RETURN = 0x20, 0x15, 0x06
ALLOW, FAIL, ASK_LISTENER = 0x7FFF0000, 0x00050000, 0x7FC00000
SET_FILTER, NEW_LISTENER = 1, 8

mode, *command = sys.argv[1:]
denial = FAIL | errno.EPERM
steps = [
    (LOAD, 0, 0, 0),  # the number of the call
    (IF_EQUAL, 1, 0, SYS_PTRACE),
    (RETURN, 0, 0, ALLOW),
    (LOAD, 0, 0, 16),  # its first argument
    (IF_EQUAL, 0, 1, PTRACE_DETACH),
    (RETURN, 0, 0, ASK_LISTENER if mode == "hang" else denial),
    (RETURN, 0, 0, ALLOW if mode == "hang" else denial),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None, use_errno=True)
libc.prctl(NO_NEW_PRIVILEGES, 1, 0, 0, 0)
listener = libc.syscall(SYS_SECCOMP, SET_FILTER, NEW_LISTENER, struct.pack("HP", len(steps), ctypes.addressof(code)))
if listener < 0:
    sys.exit(f"seccomp: {os.strerror(ctypes.get_errno())}")
# The command keeps the listener open, and nobody ever answers on it.
os.set_inheritable(listener, True)
os.execvp(command[0], command)
