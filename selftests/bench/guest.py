# SPDX-License-Identifier: GPL-2.0-only
"""Starting, confining and counting programs in the benchmark's guest."""

import contextlib
import json
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

TOOLS = Path("/opt/pinfold/build/selftests/bench")
WORKSPACE = Path("/home/work")
STORE = Path("/home/dev/.local/state/pinfold/versions")
DEV = 1000
ENVIRONMENT = {"HOME": "/home/dev", "USER": "dev", "LANG": "C.UTF-8", "PATH": "/usr/bin:/usr/sbin"}
PINFOLD = ["pinfold", "run", "--"]

Argv = Sequence[str | Path]


class Cost(NamedTuple):
    instructions: int
    waited: int  # nanoseconds in which no process could run
    kib: int = 0

    @property
    def elapsed(self) -> int:
        """An instruction takes a nanosecond."""
        return self.instructions + self.waited

    def less(self, other: "Cost") -> "Cost":
        return Cost(self.instructions - other.instructions, max(self.waited - other.waited, 0))


def run(argv: Argv, user: int = DEV, cwd: Path = WORKSPACE) -> str:
    return subprocess.run(argv, user=user, group=user, cwd=cwd, env=ENVIRONMENT, check=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True).stdout


def folder(path: Path) -> Path:
    path.mkdir(exist_ok=True)
    os.chown(path, DEV, DEV)
    return path


def count(argv: Argv, cwd: Path = WORKSPACE) -> Cost:
    """What the whole machine does while a command runs, once earlier work has drained."""
    os.sync()
    time.sleep(0.5)
    return Cost(*map(int, run([TOOLS / "count", str(DEV), *argv], 0, cwd).split()[-3:]))


def least(argv: Argv, cwd: Path = WORKSPACE, runs: int = 3) -> Cost:
    """The first run fills the caches, and any may meet a timer."""
    return Cost(*map(min, zip(*(count(argv, cwd) for _ in range(runs)))))


def beyond_launch(launcher: Argv, argv: Argv, cwd: Path, runs: int = 1) -> Cost:
    launch = least([*launcher, "true"], cwd)
    return least([*launcher, *argv], cwd, runs).less(launch)


def disk_kib(path: Path) -> int:
    return int(run(["du", "-sk", path]).split()[0])


def each_call(launcher: Argv, job: str, repeats: int, *path: str | Path) -> float:
    return float(run([*launcher, TOOLS / "calls", job, str(repeats), *path]))


@contextlib.contextmanager
def started(argv: Argv, user: int = DEV) -> Iterator[None]:
    """Keeps a program running that prints a line when it is ready, and stops with its input."""
    with subprocess.Popen(argv, user=user, group=user, cwd=WORKSPACE, env=ENVIRONMENT,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        if not process.stdout or not process.stdout.readline():
            raise RuntimeError(f"{argv[0]} didn't start")
        yield


def idle_label() -> contextlib.AbstractContextManager[None]:
    return started([*PINFOLD, "sh", "-c", "echo; exec cat"])


def labels() -> Any:
    return json.loads(run(["pinfold", "status", "--json"], 0))


@contextlib.contextmanager
def no_module() -> Iterator[None]:
    run(["sh", "-c", "until [ $(cat /sys/module/pinfold/refcnt) = 0 ]; do sleep 0.1; done; "
         "systemctl stop pinfoldd && rmmod pinfold"], 0)
    yield
    run(["sh", "-c", "modprobe pinfold && systemctl start pinfoldd"], 0)
