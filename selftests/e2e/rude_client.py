# SPDX-License-Identifier: GPL-2.0-only
"""Clients of the test's own pinfoldd that don't keep to the protocol."""

import contextlib
import json
import os
import socket
import struct
import sys
import time


def connect():
    daemon = socket.socket(socket.AF_UNIX)
    daemon.connect("/run/pinfold/control")
    daemon.settimeout(30)
    return daemon


def ask(request, fds=()):
    with connect() as daemon:
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            socket.send_fds(daemon, [request[:1]], fds)
            daemon.sendall(request[1:])
            daemon.shutdown(socket.SHUT_WR)
        return json.loads(daemon.recv(1 << 16))


def start(child):
    fields = {"v": 1, "request": "start", "child": child, "about": {}}
    return ask(json.dumps(fields).encode() + b"\0[]\0table")


def malformed():
    assert "malformed" in ask(b"GET / HTTP/1.0\r\n\r\n")["error"]
    assert "at most" in ask(b" " * (25 << 20))["error"]


def stranger():
    for pid in 1, os.getppid(), os.getpid():
        assert "not your own child" in start(pid)["error"]
    gate, release = os.pipe()
    child = os.fork()
    if not child:
        os.close(release)
        os._exit(len(os.read(gate, 1)))
    assert "table" in start(child)["error"]


def lingering_socket(server):
    """One whose last close waits for ten minutes, since its peer reads nothing."""
    sender = socket.create_connection(server.getsockname())
    sender.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 600))
    sender.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        while True:
            sender.send(bytes(1 << 16))
    return sender


def descriptors():
    with socket.create_server(("127.0.0.1", 0)) as server:
        # With all of this user's turns taken, the daemon reads nothing until only it holds them.
        others = [connect() for _ in range(8)]
        daemon = connect()
        for _ in "read", "unread":
            with lingering_socket(server) as sender:
                socket.send_fds(daemon, [b"{"], [sender.fileno()])
        for other in others:
            other.close()
        assert "O_PATH" in json.loads(daemon.recv(1 << 16))["error"]
        assert "result" in ask(b'{"v":1,"request":"status"}\0')


def idle(marker):
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(connect()).send(b"{")
        os.mknod(marker)
        while os.path.exists(marker):
            time.sleep(0.1)


globals()[sys.argv[1]](*sys.argv[2:])
