#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The files that can't include kmod/requirements.h ask the same of a kernel."""

import re

from harness import CHECKOUT, run

HEADER = (CHECKOUT / "kmod/requirements.h").read_text()
OPTIONS = re.findall(r"^\t([A-Z]+)\((\w+)\)", HEADER, re.M)
VERSION = ".".join(re.findall(r"define PINFOLD_LINUX_M\w+ (\d+)", HEADER))


def spelt(**forms):
    return {forms[need].format(name) for need, name in OPTIONS}


def test_kconfig():
    entry = (CHECKOUT / "Kconfig").read_text().split("\nconfig ")[1]
    terms = set(" && ".join(re.findall(r"depends on (.*)", entry)).split(" && "))
    assert terms == {"m"} | spelt(ENABLED="{}", BUILTIN="{}=y", DISABLED="!{}")


def test_dkms():
    text = (CHECKOUT / "kmod/dkms.conf").read_text()
    settings = dict(re.findall(r'^(\w+)="([^"]*)"', text, re.M))
    assert settings["BUILD_EXCLUSIVE_KERNEL_MIN"] == VERSION
    assert set(settings["BUILD_EXCLUSIVE_CONFIG"].split()) == spelt(
        ENABLED="CONFIG_{}", BUILTIN="CONFIG_{}", DISABLED="!CONFIG_{}")


def test_the_version_that_users_are_told():
    for name in "README.md", "debian/control":
        text = (CHECKOUT / name).read_text()
        assert set(re.findall(r"Linux\s+([\d.]+)\s+or\s+later", text)) == {VERSION}, name


run(globals())
