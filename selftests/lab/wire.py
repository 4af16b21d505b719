# SPDX-License-Identifier: GPL-2.0-only
"""The messages that the lab and its agent in the guest exchange over a virtio port."""

import enum
from multiprocessing.connection import Connection

CHUNK = 32768


class Kind(enum.IntEnum):
    # To the guest
    WAKE = enum.auto()  # JSON: the time, and a seed
    RUN = enum.auto()  # JSON: argv, user, and the terminal's size if there is one
    STDIN = enum.auto()  # empty at the end of input
    RESIZE = enum.auto()  # JSON: the terminal's size
    # From the guest
    WANT_STDIN = enum.auto()  # one chunk at a time, so that neither side ever blocks the other
    STDOUT = enum.auto()
    STDERR = enum.auto()
    ALIVE = enum.auto()
    EXIT = enum.auto()  # JSON: the status, and the kernel's taint flags


class Wire(Connection):
    """Frames are bytes and never pickles: the host does not trust the guest."""

    def put(self, kind: Kind, data: bytes = b"") -> None:
        self.send_bytes(bytes([kind]) + data)

    def get(self) -> tuple[Kind, bytes]:
        frame = self.recv_bytes()
        return Kind(frame[0]), frame[1:]
