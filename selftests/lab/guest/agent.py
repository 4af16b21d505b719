# SPDX-License-Identifier: GPL-2.0-only
"""Runs in the guest: starts the lab's commands, one at a time, and relays their streams."""

import contextlib
import fcntl
import json
import os
import pwd
import select
import shlex
import subprocess
import termios
import time
from pathlib import Path

from wire import CHUNK, Kind, Wire

RNDRESEEDCRNG = 0x5207
ALIVE_SECONDS = 2
# More than a pipe holds, yet a process left behind can't keep the command from ending.
LAST_READS = 64
PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def wake(now: float, seed: str) -> None:
    """Every guest resumes from the same saved memory, with its clock and random state."""
    time.clock_settime(time.CLOCK_REALTIME, now)
    with open("/dev/urandom", "wb", buffering=0) as pool:
        pool.write(seed.encode())
        fcntl.ioctl(pool, RNDRESEEDCRNG)


def login(argv: list[str], user: str) -> list[str]:
    """Root gets no session, so that a test's own `runuser -l` opens a real one."""
    argv = ["env", "LANG=C.UTF-8", *argv]
    if user == "root":
        return argv
    return ["runuser", "-l", user, "--session-command", "exec " + shlex.join(argv)]


class Command:
    def __init__(self, wire: Wire, argv: list[str], user: str, size: list[int] | None) -> None:
        self.wire = wire
        self.pending = b""
        self.stdin: int | None
        argv = login(argv, user)
        if size:
            master, slave = os.openpty()
            termios.tcsetwinsize(master, (size[0], size[1]))
            self.stdin, self.outputs = os.dup(master), {master: Kind.STDOUT}
            theirs = [slave] * 3
            argv = ["setsid", "--ctty", *argv]
        else:
            (stdin, self.stdin), stdout, stderr = os.pipe(), os.pipe(), os.pipe()
            self.outputs = {stdout[0]: Kind.STDOUT, stderr[0]: Kind.STDERR}
            theirs = [stdin, stdout[1], stderr[1]]
            argv = ["setsid", *argv]
        for fd in theirs:
            # Opening /dev/stderr checks the owner of the pipe.
            os.fchown(fd, pwd.getpwnam(user).pw_uid, -1)
        for fd in self.stdin, *self.outputs:
            os.set_blocking(fd, False)
        env = {"PATH": PATH, "HOME": "/root", "USER": "root", "LOGNAME": "root",
               "SHELL": "/bin/bash", "TERM": "xterm-256color" if size else "dumb"}
        self.process = subprocess.Popen(argv, stdin=theirs[0], stdout=theirs[1], stderr=theirs[2],
                                        cwd="/root", env=env)
        for fd in set(theirs):
            os.close(fd)

    def close_stdin(self) -> None:
        if self.stdin is not None:
            os.close(self.stdin)
        self.stdin, self.pending = None, b""

    def receive(self) -> None:
        kind, data = self.wire.get()
        if self.stdin is None:
            return
        if kind == Kind.RESIZE:
            termios.tcsetwinsize(self.stdin, json.loads(data))
        elif data:
            self.pending = data
        else:
            self.close_stdin()

    def feed(self, fd: int) -> None:
        try:
            self.pending = self.pending[os.write(fd, self.pending):]
        except OSError:
            self.close_stdin()
            return
        if not self.pending:
            self.wire.put(Kind.WANT_STDIN)

    def forward(self, fd: int) -> bool:
        """Returns whether there may be more to read."""
        try:
            data = os.read(fd, CHUNK)
        except BlockingIOError:
            return False
        except OSError:  # how a terminal ends
            data = b""
        if data:
            self.wire.put(self.outputs[fd], data)
        else:
            del self.outputs[fd]
            os.close(fd)
        return bool(data)

    def relay(self) -> int:
        exited = os.pidfd_open(self.process.pid)
        self.wire.put(Kind.WANT_STDIN)
        readable: list[int] = []
        while exited not in readable:
            readable, writable, _ = select.select(
                [exited, self.wire.fileno(), *self.outputs],
                [self.stdin] if self.pending and self.stdin is not None else [], [], ALIVE_SECONDS)
            if not readable and not writable:
                self.wire.put(Kind.ALIVE)
            for fd in writable:
                self.feed(fd)
            if self.wire.fileno() in readable:
                self.receive()
            for fd in self.outputs.keys() & readable:
                self.forward(fd)

        for fd in list(self.outputs):
            for _read in range(LAST_READS):
                if not self.forward(fd):
                    break
        for fd in exited, *self.outputs:
            os.close(fd)
        self.close_stdin()
        status = self.process.wait()
        return status if status >= 0 else 128 - status


def main() -> None:
    wire = Wire(os.open(next(Path("/dev").glob("vport*p1")), os.O_RDWR))
    with contextlib.suppress(EOFError):
        while True:
            kind, data = wire.get()
            if kind == Kind.WAKE:
                wake(**json.loads(data))
            elif kind == Kind.RUN:
                status = Command(wire, **json.loads(data)).relay()
                taint = int(Path("/proc/sys/kernel/tainted").read_text())
                wire.put(Kind.EXIT, json.dumps([status, taint]).encode())


if __name__ == "__main__":
    main()
