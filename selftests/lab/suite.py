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
# The kernels of `make test`, `make test-stock` and `make test-all`.
TIERS = {"default": [kernels.DEFAULT], "stock": list(kernels.SUITES), "all": kernels.NAMES}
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


def of_file(path: Path, tier: str, only: str | None, named: bool) -> list[Test]:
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
    else:
        names = [name for name in names if name in TIERS[tier]] or (names if named else [])
    return [Test(path, name, timeout * (DEBUG_SLOWDOWN if name == kernels.DEBUG else 1))
            for name in names]


def turn(test: Test) -> tuple[int, int]:
    """Orders a run so that no core is idle. A file's timeout tells how long it is.

    The host's files fill the time in which the guests are prepared, and the longest of them waits
    for a guest. Each kernel's begin with the longest, so that its guests end together. The debug
    kernel is last, since it may still be building.
    """
    if test.where == HOST:
        return -1, test.timeout
    return kernels.NAMES.index(test.where), -test.timeout


def find(paths: list[Path], tier: str, only: str | None) -> list[Test]:
    """Folders give their tests for the tier's kernels, or for only. A named file always runs."""
    tests = []
    for path in paths or EVERYTHING:
        if path == KUNIT:
            if only == kernels.DEBUG or not only and (paths or kernels.DEBUG in TIERS[tier]):
                tests.append(Test(path, kernels.DEBUG, TIMEOUT))
        elif (CHECKOUT / path).is_file():
            tests += of_file(path, tier, only, named=True)
        elif paths and not (CHECKOUT / path).is_dir():
            raise LabError(f"{path}: no such test")
        else:
            for file in sorted(file for glob in PATTERNS for file in (CHECKOUT / path).glob(glob)):
                tests += of_file(file.relative_to(CHECKOUT), tier, only, named=False)
    if not tests:
        raise LabError("no test was found")
    return sorted(tests, key=turn)
