# SPDX-License-Identifier: GPL-2.0-only
"""Run by the test's own loader as one user's recorder, to try what belongs to user 1000."""

import errno
import json
import os
import socket
import sys
import time
from pathlib import Path

loader = socket.socket(fileno=0)


def receive():
    data, fds = b"", []
    while b"\0" not in data:
        more, new, _, _ = socket.recv_fds(loader, 1 << 16, 1)
        assert more
        data, fds = data + more, fds + new
    return json.loads(data.partition(b"\0")[0]), fds


def ask(request, label_id=0, data=b"", **fields):
    header = {"request": request, "id": label_id, "number": 1 << 40, "size": len(data), **fields}
    loader.sendall(json.dumps(header).encode() + b"\0" + data)
    return receive()


def refusal(action, *arguments, **options):
    try:
        action(*arguments, **options)
    except OSError as error:
        return error.errno
    return 0


receive()
target = Path(sys.argv[1], "target")
while not target.exists():
    time.sleep(0.1)
label_id, pid = map(int, target.read_text().split())

for request in "read", "file", "trim", "fault", "end":
    assert ask(request, label_id, b"settings")[0]["code"] == errno.ESRCH, request
for response in "cut", "freeze", "kill":
    reply, _ = ask("alert", label_id, b'{"op":"alert"}\0{}', response=response)
    assert reply["code"] == errno.ESRCH, response

folder = ask("folder")[1][0]
assert not refusal(os.open, "own", os.O_CREAT, dir_fd=folder)
os.unlink("own", dir_fd=folder)
assert f"\nUid:\t{os.getuid()}\t" in Path(f"/proc/{pid}/status").read_text()
for path in ("../1000/private.jsonl", "/var/log/pinfold/1000/private.jsonl",
             "/run/pinfold/labels/1000.private/settings", "/run/pinfold/recorder.1000",
             f"/proc/{pid}/cwd/private.jsonl", f"/proc/{pid}/mem", f"/proc/{pid}/fd/0"):
    assert refusal(os.open, path, os.O_RDONLY, dir_fd=folder) == errno.EACCES, path
assert refusal(os.kill, pid, 0) == errno.ESRCH
assert os.getpgrp() == os.getpid() == 1
print("done", flush=True)
while loader.recv(1):
    pass
