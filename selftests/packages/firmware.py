# SPDX-License-Identifier: GPL-2.0-only
"""UEFI with Secure Boot on, and a user at its screen."""

import shutil
import time
from pathlib import Path

from cache import LabError
from machine import BOOT_SECONDS
from qemu import Qemu, escape

OVMF = Path("/usr/share/OVMF")
PASSWORD = "enrol"  # as in guest.sh
# What MokManager shows, and the keys that answer it.
DIALOGUE = [("Enroll MOK", ["down", "ret"]), ("View key 0", ["down", "ret"]),
            ("Enroll the key(s)?", ["down", "ret"]), ("Password:", [*PASSWORD, "ret"]),
            ("Reboot", ["ret"])]


def new_variables(path: Path) -> None:
    """With Microsoft's keys, as a laptop has."""
    shutil.copy(OVMF / "OVMF_VARS_4M.ms.fd", path)


def options(variables: Path) -> list[str]:
    return ["-machine", "smm=on", "-global", "driver=cfi.pflash01,property=secure,value=on",
            "-drive", f"if=pflash,format=raw,readonly=on,file={OVMF}/OVMF_CODE_4M.ms.fd",
            "-drive", f"if=pflash,format=raw,file={escape(variables)}"]


def enrol_key(qemu: Qemu) -> None:
    """Returns when the machine restarts."""
    deadline, seen = time.monotonic() + BOOT_SECONDS, 0
    for prompt, keys in DIALOGUE:
        while prompt not in (screen := qemu.console.read_text(errors="replace"))[seen:]:
            if time.monotonic() > deadline or "Linux" in screen:
                raise LabError(f"MokManager didn't show {prompt!r}\n{screen[-3000:]}")
            time.sleep(1)
        seen = len(screen)
        for key in keys:
            time.sleep(1)
            qemu.ask("send-key", keys=[{"type": "qcode", "data": key}])
    qemu.process.wait(BOOT_SECONDS)
