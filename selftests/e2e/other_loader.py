# SPDX-License-Identifier: GPL-2.0-only
"""Stands in for a loader of another version: it reads to the end, and replies with bare JSON."""

import socket
import sys

listener = socket.socket(socket.AF_UNIX)
listener.bind(sys.argv[1])
listener.listen()
while True:
    with listener.accept()[0] as client:
        client.makefile("rb").read()
        client.sendall(b'{"result":[]}')
