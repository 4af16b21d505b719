#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The build holds the source to the design page's table of folders."""

import shutil
import subprocess
from pathlib import Path

from harness import CHECKOUT, run


def build_with(file, line):
    """Runs the build's check on a copy of the source, with a line added to one file."""
    for name in "Documentation", "kmod", "scripts", "userspace":
        shutil.copytree(CHECKOUT / name, name)
    Path("selftests").mkdir()
    for name in "Makefile", "selftests/targets.mk":
        shutil.copy(CHECKOUT / name, name)
    with open(file, "a") as source:
        print(line, file=source)
    assert "check-layers" in subprocess.check_output(["make", "-n", "programs"], text=True)
    return subprocess.run(["make", "build/layers.stamp"], capture_output=True, text=True)


def test_an_allowed_folder_passes():
    done = build_with("userspace/loader/main.c", '#include "kernel/kernel.h"')
    assert done.returncode == 0, done


def test_another_folder_fails():
    done = build_with("userspace/loader/main.c", '#include "rules/glob.h"')
    assert done.returncode and "loader may not use rules" in done.stderr, done


def test_a_circle_in_userspace_fails():
    done = build_with("userspace/rules/glob.c", '#include "rules/rulebook.h"')
    assert done.returncode and "rules/rulebook" in done.stderr, done


def test_a_circle_in_the_module_fails():
    done = build_with("kmod/quota.c", '#include "label.h"')
    assert done.returncode and "kmod/label" in done.stderr, done


run(globals())
