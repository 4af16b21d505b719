# SPDX-License-Identifier: GPL-2.0-only
"""A running guest: commands in, their output and the kernel's complaints out."""

import contextlib
import json
import os
import re
import select
import shlex
import tempfile
import termios
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import kernels
import payload
from cache import LAB, Argv, LabError, call, entry
from qemu import Hardware, Qemu, drive, emulator
from sysroot import OUTPUT, RECIPES, debian, inside
from wire import CHUNK, Kind

Sink = Callable[[bytes], object]

HANG_SECONDS = 180
BOOT_SECONDS = 900
# In the order in which the guest names them, from /dev/vda. The payload is /dev/vde.
DISKS = ["root.qcow2", "home.qcow2", "modules.qcow2", "scratch.qcow2"]
SCRIPTS = payload.GUEST_PATH / "selftests/lab/guest"
REPORT = re.compile(r"WARNING:|BUG:|Oops|UBSAN:|Kernel panic|general protection fault|cut here|"
                    r"INFO: (task |rcu|trying to register)|detected stall|unreferenced object")
# A bad page or KASAN report, an oops, a warning, a soft lockup.
BAD_TAINT = 1 << 5 | 1 << 7 | 1 << 9 | 1 << 14


class Guest:
    def __init__(self, qemu: Qemu, patience: float) -> None:
        self.qemu = qemu
        self.patience = patience

    def failure(self, cause: str) -> LabError:
        return LabError(f"{cause}\n{self.qemu.console.read_text(errors='replace')[-30000:]}")

    def run(self, argv: Sequence[str], stdout: Sink, stderr: Sink, *, user: str = "root",
            stdin: int | None = None, terminal: bool = False, timeout: float | None = None) -> int:
        """Returns the command's status. After a LabError the guest is of no more use."""
        wire = self.qemu.wire
        size = termios.tcgetwinsize(0) if terminal else None
        start = heard = time.monotonic()
        sources = [wire.fileno()]
        try:
            wire.put(Kind.RUN, json.dumps({"argv": argv, "user": user, "size": size}).encode())
            while True:
                readable, _, _ = select.select(sources, [], [], 0.5)
                if timeout and time.monotonic() - start > timeout:
                    raise self.failure(f"timed out after {timeout:.0f} s")
                if not readable and time.monotonic() - heard > self.patience:
                    raise self.failure("the guest hangs")
                if terminal and size != termios.tcgetwinsize(0):
                    size = termios.tcgetwinsize(0)
                    wire.put(Kind.RESIZE, json.dumps(size).encode())
                if stdin is not None and stdin in readable:
                    wire.put(Kind.STDIN, os.read(stdin, CHUNK))
                    sources.remove(stdin)
                if wire.fileno() not in readable:
                    continue

                kind, data = wire.get()
                if kind == Kind.EXIT:
                    break
                if kind == Kind.STDOUT:
                    stdout(data)
                elif kind == Kind.STDERR:
                    stderr(data)
                elif kind == Kind.WANT_STDIN and stdin is None:
                    wire.put(Kind.STDIN)
                elif kind == Kind.WANT_STDIN and stdin is not None:
                    sources.append(stdin)
                heard = time.monotonic()
        except (EOFError, ConnectionResetError):
            raise self.failure("the guest stopped") from None

        status, taint = json.loads(data)
        if taint & BAD_TAINT or REPORT.search(self.qemu.console.read_text(errors="replace")):
            time.sleep(1)  # for the rest of the report to cross the serial line
            raise self.failure("the kernel reported a fault")
        return int(status)

    def must(self, what: str, argv: Sequence[str]) -> bytes:
        output = bytearray()
        if self.run(argv, output.extend, output.extend, timeout=BOOT_SECONDS):
            raise LabError(f"{what} failed:\n{output.decode(errors='replace')}")
        return bytes(output)

    def check_leaks(self) -> None:
        self.must("the leak check", [str(SCRIPTS / "check-leaks")])


@contextlib.contextmanager
def running(kernel: kernels.Kernel, hardware: Hardware, options: Argv,
            scratch: Path) -> Iterator[Qemu]:
    qemu = Qemu(kernel, hardware, options, scratch)
    try:
        qemu.wait_until_running()
        yield qemu
    finally:
        qemu.kill()


def saved(kernel: kernels.Kernel, hardware: Hardware) -> Path:
    """A guest that has booted, without Pinfold. Resuming it is far quicker than booting."""
    warm_up = LAB / "guest/warm-up"
    system, program = debian(kernel.arch), emulator(kernel)

    def make(folder: Path) -> None:
        call(inside([RECIPES / "initramfs", kernel.folder, system / "tree"], folder))
        bases = [system / "root.img", system / "home.img", kernel.folder / "modules.img"]
        create = ["qemu-img", "create", "-f", "qcow2"]
        for disk, base in zip(DISKS, bases):
            call([*create, "-F", "raw", "-b", os.path.relpath(base, folder), disk], folder)
        call([*create, DISKS[-1], "8G"], folder)
        call([*create, "payload.qcow2", str(payload.SIZE)], folder)

        options = ["-initrd", str(folder / "initramfs")]
        for disk in [*DISKS, "payload.qcow2"]:
            options += drive(folder / disk, keep_changes=True)
        with running(kernel, hardware, options, folder) as qemu:
            Guest(qemu, BOOT_SECONDS).must("booting", ["sh", "-c", warm_up.read_text()])
            qemu.save(folder / "memory")

    inputs: list[str | Path] = [
        system.name, *program, *hardware.options(kernel), *DISKS,
        RECIPES / "initramfs", LAB / "wire.py", warm_up,
        *(LAB / "guest" / name for name in ("init", "agent.py", "lab-agent.service"))]
    return entry(f"guest-{kernel.name}", inputs, f"a booted {kernel.name} guest", make)


@contextlib.contextmanager
def start(name: str, hardware: Hardware, install: bool = True) -> Iterator[Guest]:
    """A fresh guest, in which the current build is installed and running."""
    kernel = kernels.get(name)
    OUTPUT.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="guest-", dir=OUTPUT) as temporary:
        scratch = Path(temporary)
        payload.pack(kernel, scratch / "payload.img", install)
        folder = saved(kernel, hardware)
        options = ["-initrd", str(folder / "initramfs"),
                   "-incoming", f"exec:cat {shlex.quote(str(folder / 'memory'))}"]
        for image in [*(folder / disk for disk in DISKS), scratch / "payload.img"]:
            options += drive(image, keep_changes=False)

        with running(kernel, hardware, options, scratch) as qemu:
            wake = {"now": time.time(), "seed": os.urandom(32).hex()}
            qemu.wire.put(Kind.WAKE, json.dumps(wake).encode())
            guest = Guest(qemu, HANG_SECONDS)
            script = f'mount -t ext4 -r /dev/vde {payload.GUEST_PATH} && exec {SCRIPTS}/start "$@"'
            guest.must("starting Pinfold", ["sh", "-c", script, "sh", *map(str, hardware.shares)])
            yield guest
