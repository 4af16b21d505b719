# SPDX-License-Identifier: GPL-2.0-only
"""old_systemd.py SOCKET PROPERTY...: relays to systemd, which then knows none of the properties."""

import select
import socket
import sys
import threading


def relay(client):
    with client, socket.socket(socket.AF_UNIX) as manager:
        manager.connect("/run/systemd/private")
        while True:
            source = select.select([client, manager], [], [])[0][0]
            data, fds, _, _ = socket.recv_fds(source, 1 << 16, 8)
            if not data:
                return
            for name in sys.argv[2:] if source is client else []:
                data = data.replace(name.encode(), b"z" * len(name))
            socket.send_fds(manager if source is client else client, [data], fds)


listener = socket.socket(socket.AF_UNIX)
listener.bind(sys.argv[1])
listener.listen()
while True:
    threading.Thread(target=relay, args=[listener.accept()[0]], daemon=True).start()
