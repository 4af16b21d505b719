# SPDX-License-Identifier: GPL-2.0-only
"""What the lab makes once and keeps, outside the checkout, for every clone to share."""

import contextlib
import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

LAB = Path(__file__).resolve().parent
CHECKOUT = LAB.parent.parent
BUILD = CHECKOUT / os.environ.get("PINFOLD_BUILD_DIR", "build")
CACHE = Path(os.environ.get("PINFOLD_LAB_CACHE") or
             Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "pinfold-lab"
             ).resolve()

JOBS = f"-j{len(os.sched_getaffinity(0))}"
# Before a command: it ends with the lab, however the lab ends.
TIED = ["setpriv", "--pdeathsig", "KILL"]

Argv = Sequence[str | Path]


class LabError(Exception):
    """The lab, or the guest's kernel, failed: as opposed to the command that it ran."""


def call(argv: Argv, cwd: Path = CHECKOUT) -> str:
    """Returns a program's output; all that it printed is shown only if it fails."""
    done = subprocess.run(argv, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True,
                          text=True, errors="replace", umask=0o022)
    if done.returncode:
        raise LabError(f"a step failed with status {done.returncode}:\n"
                       f"{done.stdout[-2000:]}{done.stderr[-20000:]}")
    return done.stdout


@contextlib.contextmanager
def locked(path: Path, waiting: str = "") -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if waiting:
                print(f"lab: waiting for {waiting}", file=sys.stderr)
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def entry(name: str, inputs: Sequence[str | Path], what: str, make: Callable[[Path], None]) -> Path:
    """Returns the folder that make() fills. New inputs, texts or files, give a new folder."""
    digest = hashlib.sha256()
    for item in inputs:
        digest.update(item.read_bytes() if isinstance(item, Path) else item.encode())
    folder = CACHE / f"{name}-{digest.hexdigest()[:12]}"
    complete = folder / "complete"
    if complete.exists():
        return folder

    with locked(CACHE / f"{folder.name}.lock", what):
        if not complete.exists():
            print(f"lab: preparing {what}", file=sys.stderr)
            start = time.monotonic()
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            complete.touch()
            print(f"lab: prepared {what} in {time.monotonic() - start:.0f} s", file=sys.stderr)
    return folder
