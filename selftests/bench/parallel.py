#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark's part that needs two processors. It can't count instructions, so it takes time."""

import time
from concurrent.futures import ThreadPoolExecutor

import samples
from guest import PINFOLD, WORKSPACE, Argv, folder, no_module, run
from table import row

ROUNDS = 3
PROJECTS = WORKSPACE / "one", WORKSPACE / "two"


def seconds(*commands: Argv) -> float:
    """Runs the commands at once, each in a project of its own."""
    began = time.monotonic()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda argv, project: run(argv, cwd=project), commands, PROJECTS))
    return time.monotonic() - began


def main() -> None:
    folder(WORKSPACE)
    build = [samples.c_project(project) for project in PROJECTS][0]
    jobs: dict[str, tuple[list[str], list[str], int]] = {
        "one processor": (["taskset", "1"], [], 1),
        "two processors, in one label": ([], ["-j2"], 1),
        "two processors, in two labels": ([], [], 2),
    }

    def measure(launcher: Argv) -> dict[str, float]:
        return {name: seconds(*[[*pin, *launcher, *build, *flags]] * builds) -
                seconds(*[[*pin, *launcher, "true"]] * builds)
                for name, (pin, flags, builds) in jobs.items()}

    # The first launches compile their tables, and the emulator translates the compiler.
    for _ in range(2):
        seconds(*[[*PINFOLD, *build[:4]]] * 2)
    bare, ours = [], []
    for _ in range(ROUNDS):
        with no_module():
            bare.append(measure([]))
        seconds([*PINFOLD, "true"])
        ours.append(measure(PINFOLD))
    best = {name: [min(times[name] for times in side) for side in (ours, bare)] for name in jobs}
    mine, theirs = best.pop("one processor")
    alone = mine / theirs
    for name, (mine, theirs) in best.items():
        row(f"the C build on {name}", f"{mine:.1f} s ({mine / theirs:.2f} ×)",
            f"no module: {theirs:.1f} s; on one processor {alone:.2f} ×",
            "the ratio on one, to 0.05", mine / theirs <= alone + 0.05)


if __name__ == "__main__":
    main()
