# SPDX-License-Identifier: GPL-2.0-only
"""Debian 13: the guest's disks, and the same files as a place to build in at native speed."""

from pathlib import Path

from cache import BUILD, CACHE, CHECKOUT, LAB, Argv, call, entry

RECIPES = LAB / "recipes"
OUTPUT = BUILD / "lab"
# Fixed places inside, since Kbuild can't handle every path that a checkout may have.
PLACES = {OUTPUT: Path("/build"), CACHE: Path("/cache"), CHECKOUT: Path("/src")}


def debian() -> Path:
    def make(folder: Path) -> None:
        call([RECIPES / "root"], folder)

    return entry("debian", [RECIPES / "root", RECIPES / "root.packages"],
                 "Debian 13 (a few minutes, once)", make)


def place(path: Path) -> Path:
    """Where a path of this machine appears inside."""
    return next(inner / path.relative_to(outer) for outer, inner in PLACES.items()
                if path.is_relative_to(outer))


def inside(argv: Argv, cwd: Path = CHECKOUT) -> Argv:
    """The command that runs argv in Debian 13, with each Path in it translated."""
    tree = debian() / "tree"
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
