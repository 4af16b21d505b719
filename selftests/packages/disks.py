# SPDX-License-Identifier: GPL-2.0-only
"""The disks that the tests of the packages start from."""

import shutil
from pathlib import Path

from cache import BUILD, CHECKOUT, LAB, call, entry, locked

HERE = Path(__file__).resolve().parent
WORK = BUILD / "packages"
RELEASE = "6960c36"  # the commit of the last release, 0.1.0


def clean_guest(suite: str) -> Path:
    def make(folder: Path) -> None:
        call([HERE / "clean-guest", suite], folder)

    inputs = [HERE / "clean-guest", LAB / "wire.py", LAB / "guest/agent.py",
              LAB / "guest/lab-agent.service",
              *(CHECKOUT / "image" / name
                for name in ("pack", "efi-files", "genimage.cfg", "bios.cfg", "grub.cfg"))]
    return entry(f"clean-{suite}", inputs, f"a {suite} that boots by itself", make) / "disk.qcow2"


def released_packages() -> Path:
    def make(folder: Path) -> None:
        source = folder / "source"
        call(["git", "clone", "-q", "--no-checkout", CHECKOUT, source])
        call(["git", "checkout", "-q", RELEASE], source)
        call(["make", "O=build", "deb"], source)
        shutil.move(source / "build/deb", folder)
        shutil.rmtree(source)

    return entry("release", [RELEASE], "the last release's packages", make) / "deb"


def compiler_cache(suite: str, files: Path, disk: Path) -> None:
    """With all that a guest would compile from the files, which takes it up to an hour."""
    tree, cache = clean_guest(suite).with_name("tree"), WORK / f"ccache-{suite}"
    with locked(cache.with_suffix(".lock")):
        cache.mkdir(exist_ok=True)
        call([HERE / "precompile", tree, cache, files])
        call(["/sbin/mke2fs", "-q", "-t", "ext4", "-d", cache, disk, "1G"])


def copy_checkout(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name in call(["git", "ls-files", "-z", "-co", "--exclude-standard"]).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)


def add_tests(folder: Path) -> None:
    for name in ("e2e/lib.sh", "e2e/daemon.sh", "packages/guest.sh", "packages/image.sh",
                 "packages/selinux.cil"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / "selftests" / name, folder / name)


def add_packages(folder: Path) -> None:
    shutil.copytree(BUILD / "deb", folder / "new")


def add_released_packages(folder: Path) -> None:
    shutil.copytree(released_packages(), folder / "old")


def add_repository(folder: Path) -> None:
    """Of the files as they are now, committed or not."""
    source = folder / "repository"
    copy_checkout(source)
    git = ["git", "-c", "user.name=lab", "-c", "user.email=lab@example.test",
           "-c", "commit.gpgSign=false"]
    for words in ["init", "-q"], ["add", "."], ["commit", "-qnm", "Add the checkout"]:
        call([*git, *words], source)
