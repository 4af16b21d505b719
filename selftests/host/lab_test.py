#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1200
"""Every other result rests on the lab: it must relay a command faithfully and notice failure."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

LAB = Path(__file__).resolve().parent.parent / "lab"
sys.path.insert(0, str(LAB))

from suite import KUNIT, find  # noqa: E402
from tap import judge  # noqa: E402

VERDICTS = [
    ("a complete plan passes", "1..2\nok 1\nok 2 b\n", 0, (2, 0)),
    ("plans add up", "1..1\nok 1\n1..1\nok 1\n", 0, (2, 0)),
    ("a failure counts once", "1..2\nok 1\nnot ok 2\n", 1, (1, 1)),
    ("a skipped test fails", "1..1\nok 1 # SKIP no disk\n", 0, (0, 1)),
    ("a skipped file fails", "1..0 # SKIP\n", 0, (0, 1)),
    ("a missing plan fails", "ok 1\n", 0, (1, 1)),
    ("an unfinished plan fails", "1..2\nok 1\n", 0, (1, 1)),
    ("a crash after the last test fails", "1..1\nok 1\n", 139, (1, 1)),
    ("bailing out fails", "1..1\nok 1\nBail out!\n", 0, (1, 1)),
]


def vm(*arguments, stdin=b""):
    return subprocess.run([LAB / "vm", "--bare", "--cpus", "1", *arguments], input=stdin,
                          capture_output=True)


def places(tier, *paths, only=None):
    return {test.where for test in find(list(paths), tier, only)}


def files(tier):
    return {test.path for test in find([], tier, None)}


def checks():
    for name, output, status, expected in VERDICTS:
        outcome = judge(output, status)
        yield name, (outcome.passed, len(outcome.failures)), expected

    stock = {"6.1", "6.12", "latest"}
    yield "the default tier has the host and one kernel", places("default"), {"host", "6.12"}
    yield "the stock tier builds no kernel", places("stock"), {"host", *stock}
    yield "the last tier has every kernel", places("all"), {"host", "debug", "arm64", *stock}
    yield "only KUnit waits for a later tier", files("all") - files("default"), {KUNIT}
    yield "a named kernel overrides the tier", places("default", only="6.1"), {"6.1"}
    yield ("a named test runs, whatever the tier",
           places("default", KUNIT, Path("selftests/stress/allocation_test.c")), {"debug"})

    data = os.urandom(300000)
    with tempfile.TemporaryDirectory(suffix=" a,b") as share:
        os.chmod(share, 0o755)
        Path(share, "file").write_text("shared\n")
        Path(share, "file").chmod(0o644)
        script = 'cat; { id -un; cat "$1/file"; ls /sys/class/net; } >&2; sleep 999 & exit 7'
        done = vm("--share", share, "--", "sh", "-c", script, "sh", share, stdin=data)
    yield "standard input reaches standard output unchanged", done.stdout == data, True
    yield ("dev reads a share, and has no network card", done.stderr.splitlines()[-3:],
           [b"dev", b"shared", b"lo"])
    yield "the status is the command's", done.returncode, 7

    done = vm("--root", "--", "sh", "-c", "echo '<4>WARNING: on purpose' >/dev/kmsg")
    yield ("a kernel warning fails the run", (done.returncode, b"on purpose" in done.stderr),
           (255, True))


if __name__ == "__main__":
    for number, (name, actual, expected) in enumerate(checks(), 1):
        print(f"ok {number} {name}" if actual == expected else
              f"not ok {number} {name}\n# expected {expected}, got {actual}")
    print(f"1..{number}")
