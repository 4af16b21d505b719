# SPDX-License-Identifier: GPL-2.0-only
"""A made-up run in the store of kept versions. Documentation/undo.md has the format."""

import os
import struct
import subprocess
import time
from datetime import datetime
from pathlib import Path

WORKSPACE, BEFORE = 1, 2
FIRST = 1


def digest(data):
    value = len(data)
    for (word,) in struct.iter_unpack("<Q", data + bytes(8 - len(data) % 8)):
        value = (value ^ word) * 0x9e3779b97f4a7c15 % 2**64
        value ^= value >> 32
    return value or 1


def note(kind, path, *, born=0, size=0, content=0, mode=0):
    names = os.fsencode(path) + bytes(2)
    padded = names + bytes(-len(names) % 8)
    rest = struct.pack("<IQBBHI7Q4I", 96 + len(padded), time.time_ns(), kind, FIRST,
                       len(names) - 2, 0, content, born, 0, 0, size, 0, content, mode, 1, 0, 0)
    return struct.pack("<I", digest(rest + padded) % 2**32) + rest + padded


def keep(log, files, delay=0):
    """Stores the run of a log. Each of the files is a name, its earlier text and its text now."""
    start = log.records[0]
    launched = int(datetime.fromisoformat(start["time"]).timestamp() + delay) * 10**9
    folder = Path.home() / f".local/state/pinfold/versions/{launched:019}-{start['label']}"
    folder.mkdir(parents=True)
    notes = []
    for number, (name, before, now) in enumerate(files, 1):
        path = Path(start["workspace"], name)
        if now is not None:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(now)
        if before is None:
            notes.append(note(BEFORE, path))
        else:
            content = folder / str(number // 64) / str(number)
            content.parent.mkdir(exist_ok=True)
            size = content.write_bytes(before.encode())
            notes.append(note(BEFORE, path, size=size, content=number, mode=0o100644))
    born = subprocess.check_output(["stat", "-c", "%.9W", start["workspace"]], text=True)
    edge = note(WORKSPACE, start["workspace"], born=int(born.replace(".", "")))
    (folder / "journal").write_bytes(
        b"".join([b"pinfoldv", struct.pack("<QQ", 1, 0), edge, *notes, edge]))
