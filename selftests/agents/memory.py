# SPDX-License-Identifier: GPL-2.0-only
"""Searches the memory of every process that runs in a label. It takes root."""

import array
import contextlib
import os
from pathlib import Path

PAGE = 4096
STEP = 1 << 16  # pages: a JavaScript engine reserves far more than it uses
PRESENT = 1 << 63


def resident(pid):
    """Yields the resident pages that the process can write, each with the start of the next."""
    with (open(f"/proc/{pid}/pagemap", "rb", 0) as pages,
          open(f"/proc/{pid}/mem", "rb", 0) as memory):
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            span, rights = line.split()[:2]
            start, end = (int(bound, 16) // PAGE for bound in span.split("-"))
            for first in range(start, end, STEP) if "w" in rights else ():
                entries = os.pread(pages.fileno(), 8 * min(STEP, end - first), 8 * first)
                if entries[7::8].isascii():  # none has its top bit set
                    continue
                for page, entry in enumerate(array.array("Q", entries), first):
                    if entry & PRESENT:
                        with contextlib.suppress(OSError):
                            yield os.pread(memory.fileno(), PAGE + 128, page * PAGE)


def search(words):
    """Returns those of the words that some process has."""
    forms = {word.encode(encoding): word for word in words for encoding in ("ascii", "utf-16-le")}
    found = set()
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if b"\0PINFOLD_LABEL=" in b"\0" + (process / "environ").read_bytes():
                for data in resident(process.name):
                    found.update(word for form, word in forms.items() if form in data)
    return found
