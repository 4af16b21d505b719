# SPDX-License-Identifier: GPL-2.0-only
"""The kernels that the lab boots."""

from dataclasses import dataclass
from pathlib import Path

from cache import call, entry
from sysroot import AMD64, ARM64, OUTPUT, RECIPES, inside, place

SUITES = {"6.12": "trixie", "6.1": "bookworm", "latest": "trixie-backports"}
DEFAULT = "6.12"
DEBUG = "debug"
# The one called arm64 is the default kernel, built for that architecture.
NAMES = [*SUITES, ARM64, DEBUG]


@dataclass(frozen=True)
class Kernel:
    name: str
    folder: Path

    @property
    def arch(self) -> str:
        return ARM64 if self.name == ARM64 else AMD64

    @property
    def release(self) -> str:
        return (self.folder / "release").read_text().strip()

    @property
    def module_folder(self) -> Path:
        return OUTPUT / "kmod" / self.folder.name

    def make_variables(self) -> list[str]:
        # Type information for the module would need pahole, and nothing here reads it.
        variables = [f"KVER={self.release}", f"KDIR={place(self.folder / 'headers')}",
                     f"MODULE_O={place(self.module_folder)}", "CONFIG_DEBUG_INFO_BTF_MODULES="]
        if self.name == DEBUG:
            variables += ["CONFIG_PINFOLD_KUNIT_TEST=y", "PINFOLD_COVERAGE=y"]
        return variables


def source() -> Path:
    def make(folder: Path) -> None:
        call([RECIPES / "source"], folder)

    return entry("source", [RECIPES / "source"], "the kernel's source", make)


def get(name: str) -> Kernel:
    def make(folder: Path) -> None:
        if name == DEBUG:
            call(inside([RECIPES / "debug-kernel", source() / "linux.tar.xz"], folder))
        elif name == ARM64:
            call([RECIPES / "stock-kernel", SUITES[DEFAULT], ARM64], folder)
        else:
            call([RECIPES / "stock-kernel", SUITES[name], AMD64], folder)
        call(inside([RECIPES / "modules-disk"], folder))

    recipes = ["debug-kernel", "debug.config"] if name == DEBUG else ["stock-kernel"]
    what = "the debug kernel (ten minutes or more, once)" if name == DEBUG else f"kernel {name}"
    inputs = [RECIPES / recipe for recipe in [*recipes, "modules-disk"]]
    return Kernel(name, entry(f"kernel-{name}", inputs, what, make))
