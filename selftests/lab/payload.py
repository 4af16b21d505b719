# SPDX-License-Identifier: GPL-2.0-only
"""Builds the checkout for one kernel, and packs it as the disk that a guest finds it on."""

import os
import shutil
from pathlib import Path

import kernels
from cache import BUILD, CHECKOUT, JOBS, call, locked
from sysroot import NATIVE, OUTPUT, compiler_variables, inside, place

GUEST_PATH = Path("/opt/pinfold")
LOCK = OUTPUT / "lock"
# A saved guest knows the size of its disks. The file is sparse.
SIZE = 1 << 30


def pack(kernel: kernels.Kernel, image: Path, install: bool) -> None:
    """The disk holds the sources, build/selftests/ and, to be copied to /, build/install/."""
    tree = OUTPUT / "payload"
    objects = OUTPUT if kernel.arch == NATIVE else OUTPUT / kernel.arch
    harness = kernels.source() / "tools/testing/selftests"
    goals = ["guest-tests", "install"] if install else ["guest-tests"]

    def not_source(folder: str, names: list[str]) -> list[str]:
        outputs = [name for name in names if Path(folder, name) in (BUILD, CHECKOUT / "build")]
        return [".git", "__pycache__", *outputs]

    with locked(LOCK):
        shutil.rmtree(tree, ignore_errors=True)
        shutil.copytree(CHECKOUT, tree, symlinks=True, ignore=not_source)
        call(inside(["make", "-s", JOBS, f"O={place(objects)}", "PREFIX=/usr",
                     *kernel.make_variables(), *compiler_variables(kernel.arch),
                     f"DESTDIR={place(tree)}/build/install", f"KSELFTEST_DIR={place(harness)}",
                     *goals], arch=kernel.arch))
        if (objects / "selftests").exists():
            shutil.copytree(objects / "selftests", tree / "build/selftests", copy_function=os.link)
        call(["chmod", "-R", "a+rX", tree])
        call(inside(["mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", tree, image,
                     f"{SIZE >> 10}k"]))
