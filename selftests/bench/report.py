#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""report.py PINFOLD: the benchmark's one part that runs natively, since it needs no module."""

import json
import os
import sys
import tempfile
from typing import IO

RECORDS = 1000000
WORKSPACE = "/home/dev/project"


def write_log(log: IO[str]) -> None:
    def add(seq: int, op: str, target: str, **more: object) -> None:
        record = {"v": 1, "time": "2026-01-05T10:00:00.000000Z", "label": "job", "seq": seq,
                  "pid": 100, "ppid": 99, "uid": 1000, "exe": "/usr/bin/tar", "op": op,
                  "target": target, "verdict": "allow", **more}
        print(json.dumps(record, separators=(",", ":")), file=log)

    add(0, "start", "", workspace=WORKSPACE, home="/home/dev", mode="enforce", policies=["base"])
    for seq in range(1, RECORDS + 1):
        add(seq, "create", f"{WORKSPACE}/src/part{seq // 10000}/module{seq // 50}/file{seq}.c")
    log.flush()


def cost(*argv: str) -> tuple[float, int]:
    """Seconds of processor time, and MiB."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(os.posix_spawnp(argv[0], argv, os.environ, file_actions=quiet), 0)
    if status:
        sys.exit(f"{argv[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> None:
    with tempfile.NamedTemporaryFile("w", suffix=".jsonl") as log:
        write_log(log)
        ours, memory = cost(sys.argv[1], "report", log.name)
        theirs, _ = cost("jq", "empty", log.name)
    print(f"| `report` on a million records, natively | {ours:.1f} s, {memory} MiB | "
          f"`jq empty`: {theirs:.1f} s | no slower, and under 100 MiB | "
          f"{'yes' if ours <= theirs and memory < 100 else '**no**'} |")


if __name__ == "__main__":
    main()
