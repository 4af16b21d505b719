#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What runs as root stays small."""

import re
import shutil
import subprocess

from harness import CHECKOUT, run

LINES_MAX = 3500


def output(*command):
    return subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True, check=True).stdout


def files_of_the_loader():
    """Its sources, and every header in userspace/ that they reach."""
    files = output("make", "-s", "--eval=sources:;@echo $(pinfoldd_SOURCES)", "sources").split()
    for file in files:
        for name in re.findall(r'^#include "(.*)"', (CHECKOUT / file).read_text(), re.MULTILINE):
            if f"userspace/{name}" not in files:
                files.append(f"userspace/{name}")
    return files


def test_loader_is_within_its_lines():
    files = files_of_the_loader()
    assert {"userspace/loader/main.c", "userspace/util/cleanup.h"} <= set(files)
    lines = sum((CHECKOUT / file).read_text().count("\n") for file in files)
    assert lines <= LINES_MAX, lines


def test_loader_has_no_code_that_reads_rules_or_records():
    files = files_of_the_loader()
    assert {file.split("/")[1] for file in files} == {"control", "kernel", "loader", "rpc", "util"}
    assert "userspace/kernel/record.c" not in files


def test_loader_needs_only_its_libraries():
    needed = re.findall(r"NEEDED +lib(.*?)\.so", output("objdump", "-p", shutil.which("pinfoldd")))
    assert set(needed) - {"asan", "ubsan"} == {"c", "jansson", "nl-3", "nl-genl-3", "systemd"}


run(globals())
