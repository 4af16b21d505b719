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
    loader = socket.socket(socket.AF_UNIX)
    loader.connect("/run/pinfold/control")
    loader.settimeout(30)
    return loader


def reply(loader):
    return json.loads(loader.recv(1 << 16).partition(b"\0")[0])


def ask(request, fds=()):
    with connect() as loader:
        with contextlib.suppress(BrokenPipeError, ConnectionResetError):
            socket.send_fds(loader, [request[:1]], fds)
            loader.sendall(request[1:])
            loader.shutdown(socket.SHUT_WR)
        return reply(loader)


def start(child):
    data = b"{}\0{}\0[]\0table"
    fields = {"v": 1, "request": "start", "label": "rude", "child": child, "size": len(data)}
    return ask(json.dumps(fields).encode() + b"\0" + data)


def malformed():
    assert "malformed" in ask(b"GET / HTTP/1.0\r\n\r\n\0")["error"]
    assert "closed" in ask(b"GET / HTTP/1.0\r\n\r\n")["error"]
    assert "at most" in ask(b" " * (25 << 20))["error"]
    assert "at most" in ask(b'{"size":%d}\0' % (25 << 20))["error"]


def refused_early():
    """A client that reads to the end gets its refusal, though most of its request went unread."""
    with connect() as loader:
        with contextlib.suppress(BrokenPipeError):
            loader.sendall(b'{"v":1,"request":"update","table":1}\0' + bytes(150 << 10))
        time.sleep(0.5)
        assert b"malformed request" in loader.makefile("rb").read()


def syncs(name, label_id, count):
    """Asks to wait for a label's log, and leaves at once."""
    for _ in range(int(count)):
        with connect() as loader:
            fields = {"v": 1, "request": "sync", "label": name, "id": int(label_id)}
            loader.sendall(json.dumps(fields).encode() + b"\0")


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
        # With all of this user's turns taken, the loader reads nothing until only it holds them.
        others = [connect() for _ in range(8)]
        loader = connect()
        update = b'{"v":1,"request":"update","objects":[[1,0]],"fds":1,"size":2}\0/\0'
        for _ in "read", "unread":
            with lingering_socket(server) as sender:
                socket.send_fds(loader, [update], [sender.fileno()])
        for other in others:
            other.close()
        assert "O_PATH" in reply(loader)["error"]
        assert "result" in ask(b'{"v":1,"request":"status"}\0')


def idle(marker):
    with contextlib.ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(connect()).send(b"{")
        os.mknod(marker)
        while os.path.exists(marker):
            time.sleep(0.1)


globals()[sys.argv[1]](*sys.argv[2:])
