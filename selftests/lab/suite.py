# SPDX-License-Identifier: GPL-2.0-only
"""Finds test files, and decides where each runs and for how long."""

import re
from dataclasses import dataclass
from pathlib import Path

import kernels
from cache import CHECKOUT, LabError

HOST = "host"
HOST_FOLDERS = ["unit", "host", "fuzz"]
KUNIT = Path("kmod/tests")
EVERYTHING = [KUNIT, *(Path("selftests", name) for name in [*HOST_FOLDERS, "kernel", "e2e"])]
PATTERNS = ["*_test.c", "*_test.sh", "*_test.py", "*_fuzz.c"]
HEADER_LINES = 20
TIMEOUT = 300
LONG_TIMEOUT = 1800
DEBUG_SLOWDOWN = 4


@dataclass(frozen=True)
class Test:
    path: Path  # relative to the checkout
    where: str  # a kernel's name, or HOST
    timeout: int


def header(path: Path, key: str) -> list[str]:
    lines = (CHECKOUT / path).read_text().splitlines()[:HEADER_LINES]
    found = re.search(rf"^(?:#| \*|//) {key}:(.*)", "\n".join(lines), re.MULTILINE)
    return found[1].split() if found else []


def of_file(path: Path, only: str | None, named: bool) -> list[Test]:
    folder = path.parent.name
    timeout = LONG_TIMEOUT if folder in ("stress", "agents") else TIMEOUT
    timeout = int(next(iter(header(path, "timeout")), timeout))
    if folder in HOST_FOLDERS:
        return [Test(path, HOST, timeout)] if named or not only else []

    names = header(path, "kernels") or (kernels.NAMES if folder == "kernel" else [kernels.DEFAULT])
    if unknown := set(names) - set(kernels.NAMES):
        raise LabError(f"{path}: no kernel is called {', '.join(sorted(unknown))}")
    if only:
        names = [only] if named or only in names else []
    return [Test(path, name, timeout * (DEBUG_SLOWDOWN if name == kernels.DEBUG else 1))
            for name in names]


def find(paths: list[Path], only: str | None) -> list[Test]:
    """With only, folders give their tests for that kernel, and a named file runs on it."""
    tests = []
    for path in paths or EVERYTHING:
        if path == KUNIT:
            tests += [Test(path, kernels.DEBUG, TIMEOUT)] if only in (None, kernels.DEBUG) else []
        elif (CHECKOUT / path).is_file():
            tests += of_file(path, only, named=True)
        elif paths and not (CHECKOUT / path).is_dir():
            raise LabError(f"{path}: no such test")
        else:
            for file in sorted(file for glob in PATTERNS for file in (CHECKOUT / path).glob(glob)):
                tests += of_file(file.relative_to(CHECKOUT), only, named=False)
    if not tests:
        raise LabError("no test was found")
    return tests
