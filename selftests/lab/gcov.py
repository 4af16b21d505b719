# SPDX-License-Identifier: GPL-2.0-only
"""Line coverage of kmod/, from the counters of the debug kernel."""

import json
import os
import subprocess
from collections import defaultdict
from pathlib import Path

import kernels
import payload
from cache import call, locked
from machine import SCRIPTS, Guest
from sysroot import inside, place


class Coverage:
    """Adds up any number of guests."""

    def __init__(self) -> None:
        self.lines: dict[str, dict[int, bool]] = defaultdict(dict)

    def collect(self, guest: Guest) -> None:
        built = kernels.get(kernels.DEBUG).module_folder
        archive = guest.must("reading gcov's counters",
                             [str(SCRIPTS / "export-coverage"), str(place(built))])
        with locked(payload.LOCK):
            for stale in built.rglob("*.gcda"):
                stale.unlink()
            subprocess.run(inside(["tar", "-x"], built), input=archive, check=True)
            reports = call(inside(["gcov", "--json-format", "--stdout", *built.rglob("*.gcda")]))
            for report in reports.splitlines():
                for file in json.loads(report)["files"]:
                    path = Path(os.path.normpath(file["file"]))
                    if path.is_relative_to(place(built)):
                        self.add(path.relative_to(place(built)), file["lines"])

    def add(self, path: Path, lines: list[dict[str, int]]) -> None:
        if path.parts[0] == "tests" or path.name.endswith(".mod.c"):
            return
        seen = self.lines[f"kmod/{path}"]
        for line in lines:
            seen[line["line_number"]] = seen.get(line["line_number"], False) or line["count"] > 0

    def percent(self) -> float:
        hits = [hit for lines in self.lines.values() for hit in lines.values()]
        return 100 * sum(hits) / max(len(hits), 1)

    def missed(self) -> str:
        rows = []
        for name, lines in sorted(self.lines.items()):
            numbers = " ".join(str(number) for number in sorted(lines) if not lines[number])
            rows.append(f"{name:32}{sum(lines.values()):5}/{len(lines):<5}{numbers}".rstrip())
        return "\n".join(rows) + "\n"
