#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The files that can't include kmod/requirements.h ask the same of a kernel."""

import re
import subprocess

from harness import CHECKOUT, run


def requirements(*defines):
    """The oldest version, and the options, on the architecture that the defines stand for."""
    source = ("PINFOLD_OLDEST_LINUX(VERSION)\n"
              "PINFOLD_KERNEL_OPTIONS(ENABLED, BUILTIN, DISABLED)")
    text = subprocess.check_output(
        ["cpp", "-P", "-undef", *defines, "-include", CHECKOUT / "kmod/requirements.h"],
        input=source, text=True)
    (_, version), *options = re.findall(r"([A-Z]+)\((.*?)\)", text)
    return version.replace(", ", ".").removesuffix(".0"), options


ARCHES = {"x86_64": requirements(), "aarch64": requirements("-D__aarch64__")}


def spelt(arch, **forms):
    return {forms[need].format(name) for need, name in ARCHES[arch][1]}


def test_kconfig():
    entry = (CHECKOUT / "Kconfig").read_text().split("\nconfig ")[1]
    _, choice, *lines = re.findall(r"depends on (.*)", entry)
    x86, arm = (spelt(arch, ENABLED="{}", BUILTIN="{}=y", DISABLED="!{}") for arch in ARCHES)
    assert set(" && ".join(lines).split(" && ")) == arm
    assert choice == f"(X86_64 && {' && '.join(x86 - arm)}) || ARM64"


def test_dkms():
    for arch, (version, _) in ARCHES.items():
        oldest, *options = subprocess.check_output(
            ["bash", "-c", f"arch={arch}; . kmod/dkms.conf; "
             "echo $BUILD_EXCLUSIVE_KERNEL_MIN $BUILD_EXCLUSIVE_CONFIG"],
            cwd=CHECKOUT, text=True).split()
        assert oldest.split(".") == version.split(".")[:2]
        assert set(options) == spelt(
            arch, ENABLED="CONFIG_{}", BUILTIN="CONFIG_{}", DISABLED="!CONFIG_{}")


def test_headers_that_list_no_hooks_stop_the_build():
    done = subprocess.run(["make", "-f", "kmod/Kbuild", "src=kmod", "srctree=/usr"], cwd=CHECKOUT,
                          capture_output=True, text=True)
    assert done.returncode and "doesn't list the kernel's hooks" in done.stderr, done.stderr


def test_the_versions_that_users_are_told():
    for name in "README.md", "debian/control":
        told = re.findall(r"Linux\s+([\d.]+)\s+or\s+later", (CHECKOUT / name).read_text())
        assert told == [version for version, _ in ARCHES.values()], name


run(globals())
