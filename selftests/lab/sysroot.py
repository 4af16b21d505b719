# SPDX-License-Identifier: GPL-2.0-only
"""Debian 13: the guest's disks, and the same files as a place to build in at native speed."""

import platform
from pathlib import Path

from cache import BUILD, CACHE, CHECKOUT, LAB, Argv, LabError, call, entry

AMD64 = "amd64"
ARM64 = "arm64"
NATIVE = ARM64 if platform.machine() == "aarch64" else AMD64
RECIPES = LAB / "recipes"
OUTPUT = BUILD / "lab"
# Fixed places inside, since Kbuild can't handle every path that a checkout may have.
PLACES = {OUTPUT: Path("/build"), CACHE: Path("/cache"), CHECKOUT: Path("/src")}


def debian(arch: str = NATIVE) -> Path:
    def make(folder: Path) -> None:
        call([RECIPES / "root", arch], folder)

    if arch not in (NATIVE, ARM64):
        raise LabError("on an arm64 host, the only kernel is the one called arm64")
    if arch != NATIVE:
        call([CHECKOUT / "scripts/install-deps", "foreign"])
    return entry("debian", [RECIPES / "root", RECIPES / "root.packages", arch],
                 f"Debian 13 for {arch} (some minutes, once)", make)


def cross_tree() -> Path:
    """This machine's Debian 13, with a compiler for arm64."""
    def make(folder: Path) -> None:
        call([RECIPES / "add-ons", debian() / "tree/var/lib/dpkg/status",
              "cross=gcc-aarch64-linux-gnu"], folder)
        call(["cp", "-al", debian() / "tree", folder])
        call(["tar", "-C", "tree", "--keep-directory-symlink", "-xf", "cross.tar"], folder)
        (folder / "cross.tar").unlink()

    return entry("cross", [RECIPES / "add-ons", debian().name], "a cross compiler", make) / "tree"


def compiler_variables(arch: str) -> list[str]:
    """For make, inside. The guest's own files are the headers and libraries."""
    if arch == NATIVE:
        return []
    root = place(debian(arch) / "tree")
    return [f"CC=aarch64-linux-gnu-gcc --sysroot={root}",
            f"PKG_CONFIG=env PKG_CONFIG_SYSROOT_DIR={root} PKG_CONFIG_LIBDIR="
            f"{root}/usr/lib/aarch64-linux-gnu/pkgconfig:{root}/usr/share/pkgconfig pkg-config"]


def place(path: Path) -> Path:
    """Where a path of this machine appears inside."""
    return next(inner / path.relative_to(outer) for outer, inner in PLACES.items()
                if path.is_relative_to(outer))


def inside(argv: Argv, cwd: Path = CHECKOUT, arch: str = NATIVE) -> Argv:
    """The command that runs argv in Debian 13, with each Path in it translated."""
    tree = debian() / "tree" if arch == NATIVE else cross_tree()
    command: list[str | Path] = [
        "bwrap", "--die-with-parent", "--unshare-pid", "--dev", "/dev", "--proc", "/proc",
        "--tmpfs", "/tmp", "--ro-bind", tree / "usr", "/usr", "--ro-bind", tree / "etc", "/etc",
        "--clearenv", "--setenv", "PATH", "/usr/bin:/usr/sbin", "--setenv", "HOME", "/tmp",
        "--setenv", "LANG", "C.UTF-8", "--chdir", place(cwd)]
    for name in "bin", "sbin", "lib", "lib64":
        command += ["--symlink", f"usr/{name}", f"/{name}"]
    for outer, inner in PLACES.items():
        outer.mkdir(parents=True, exist_ok=True)
        command += ["--bind", outer, inner]
    return command + [place(word) if isinstance(word, Path) else word for word in argv]
