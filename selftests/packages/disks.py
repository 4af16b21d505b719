# SPDX-License-Identifier: GPL-2.0-only
"""The disks that the tests of the packages start from."""

import shutil
from pathlib import Path

from cache import BUILD, CHECKOUT, LAB, call, entry

HERE = Path(__file__).resolve().parent
WORK = BUILD / "packages"
OLD_VERSION = "0.0.1"


def clean_guest() -> Path:
    def make(folder: Path) -> None:
        call([HERE / "clean-guest"], folder)

    inputs = [HERE / "clean-guest", LAB / "wire.py", LAB / "guest/agent.py",
              LAB / "guest/lab-agent.service",
              *(CHECKOUT / "image" / name for name in ("pack", "genimage.cfg", "grub.cfg"))]
    return entry("clean", inputs, "a Debian 13 that boots by itself", make) / "disk.qcow2"


def compiler_cache() -> Path:
    disk = WORK / "ccache.img"
    if not disk.exists():
        call(["/sbin/mke2fs", "-q", "-t", "ext4", disk, "1G"])
    return disk


def copy_checkout(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name in call(["git", "ls-files", "-z", "-co", "--exclude-standard"]).split("\0"):
        if (CHECKOUT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CHECKOUT / name, folder / name)


def add_tests(folder: Path) -> None:
    for name in "e2e/lib.sh", "e2e/daemon.sh", "packages/guest.sh", "packages/image.sh":
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / "selftests" / name, folder / name)


def add_packages(folder: Path) -> None:
    shutil.copytree(BUILD / "deb", folder / "new")


def add_old_packages(folder: Path) -> None:
    """An earlier release, whose module doesn't know today's policy tables."""
    source = WORK / "old"
    copy_checkout(source)
    (source / "kmod/VERSION").write_text(f"{OLD_VERSION}\n")
    call(["sed", "-i", f"1s/(.*)/({OLD_VERSION})/", "debian/changelog"], source)
    call(["sed", "-i", r"s/\(define PINFOLD_TABLE_VERSION\).*/\1 1000/",
          "kmod/include/uapi/pinfold.h"], source)
    call(["env", "DEB_CFLAGS_SET=-O0", "make", "O=build", "deb"], source)
    shutil.move(source / "build/deb", folder / "old")
    shutil.rmtree(source)


def add_repository(folder: Path) -> None:
    """Of the files as they are now, committed or not."""
    source = folder / "repository"
    copy_checkout(source)
    git = ["git", "-c", "user.name=lab", "-c", "user.email=lab@example.test",
           "-c", "commit.gpgSign=false"]
    for words in ["init", "-q"], ["add", "."], ["commit", "-qnm", "Add the checkout"]:
        call([*git, *words], source)
