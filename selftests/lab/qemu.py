# SPDX-License-Identifier: GPL-2.0-only
"""One QEMU process: its hardware, and saving and restoring its memory."""

import json
import os
import platform
import shlex
import socket
import subprocess
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cache import TIED, Argv, LabError, call, entry
from kernels import Kernel
from sysroot import ARM64, NATIVE, RECIPES, debian
from wire import Wire

PLAIN = ["-nodefaults", "-no-user-config", "-display", "none", "-no-reboot"]
# It signs return addresses, as Apple's and Graviton's processors do, with a cipher that is quick.
ARM64_CPU = "max,pauth-impdef=on,sve=off,sme=off,lpa2=off"
# x86-64-v2, which prebuilt programs expect. Wider vectors are slower to emulate than none.
EMULATED_CPU = "qemu64,+ssse3,+sse4.1,+sse4.2,+popcnt,+aes,+pclmulqdq,+rdrand,+rdtscp,+smep,+smap"
# The patience is for a busy host, which stops a virtual processor for seconds at a time.
COMMAND_LINE = ("loglevel=5 oops=panic panic=-1 nokaslr cryptomgr.notests "
                "tsc=reliable no_timer_check watchdog_thresh=60 "
                "rcupdate.rcu_cpu_stall_timeout=120 systemd.default_timeout_start_sec=600 "
                "systemd.unit=lab-agent.service systemd.show_status=error")
# QEMU translates a program anew for each address that it is loaded at, which doubles a test's time.
FIXED_ADDRESSES = " norandmaps"
# Not when counting instructions: a benchmark's baseline is the kernel as people run it.
SHORTCUTS = " mitigations=off audit=0 init_on_alloc=0"
# Emulation spends a third of its time in one hash table on the heap, and huge pages shorten that.
ENVIRONMENT = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}
SHARE_SLOTS = 4
KVM_PROBE_SECONDS = 8


def program(package: str, name: str) -> list[str]:
    """Debian 13's QEMU, on any host. Debian 12's crashes a kernel that patches its running code."""
    def make(folder: Path) -> None:
        call([RECIPES / "add-ons", system / "var/lib/dpkg/status", f"qemu={package}"], folder)
        call(["tar", "-xf", "qemu.tar"], folder)
        (folder / "qemu.tar").unlink()

    system, libraries = debian() / "tree", f"usr/lib/{platform.machine()}-linux-gnu"
    own = entry(package, [RECIPES / "add-ons", debian().name], package, make)
    return [str(next((system / libraries).glob("ld-linux-*"))),
            "--library-path", f"{own}/{libraries}:{system}/{libraries}", f"{own}/usr/bin/{name}",
            "-L", f"{own}/usr/share/qemu", "-L", f"{own}/usr/share/seabios", *PLAIN]


def emulator(kernel: Kernel) -> list[str]:
    if kernel.arch == ARM64:
        return [*program("qemu-system-arm", "qemu-system-aarch64"),
                "-machine", "virt,gic-version=3"]
    return [*program("qemu-system-x86", "qemu-system-x86_64"), "-machine", "q35,sata=off,smbus=off"]


def console(kernel: Kernel) -> str:
    return "console=ttyAMA0" if kernel.arch == ARM64 else "console=ttyS0"


def kvm_works(kernel: Kernel) -> bool:
    """Nested machines may offer a /dev/kvm that opens, yet can't run a kernel."""
    def probe(folder: Path) -> None:
        try:
            printed = subprocess.run(
                [*emulator(kernel), "-accel", "kvm", "-cpu", "host", "-m", "1024",
                 "-serial", "stdio", "-kernel", kernel.folder / "vmlinuz",
                 "-append", f"{console(kernel)} quiet panic=-1"],
                stdin=subprocess.DEVNULL, capture_output=True, timeout=KVM_PROBE_SECONDS).stdout
        except subprocess.TimeoutExpired:
            return
        if b"Unable to mount root" in printed:
            (folder / "works").touch()

    if kernel.arch != NATIVE or not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    boot = Path("/proc/sys/kernel/random/boot_id")
    return (entry("kvm", [boot], "a test of KVM", probe) / "works").exists()


@dataclass(frozen=True)
class Hardware:
    cpus: int = 2
    memory: int = 2048
    icount: bool = False
    shares: Sequence[Path] = ()

    @property
    def share_slots(self) -> int:
        """Spare slots let runs that share different folders use one saved guest."""
        return max(len(self.shares), SHARE_SLOTS)

    def options(self, kernel: Kernel) -> list[str]:
        """All that a saved guest depends on."""
        command_line = f"{console(kernel)} {COMMAND_LINE}{'' if self.icount else SHORTCUTS}"
        if self.icount:
            processor = ["-accel", "tcg", "-cpu", EMULATED_CPU, "-icount", "shift=0"]
        elif kvm_works(kernel):
            processor = ["-accel", "kvm", "-cpu", "host"]
        else:
            model = ARM64_CPU if kernel.arch == ARM64 else EMULATED_CPU
            processor = ["-accel", "tcg,thread=multi", "-cpu", model]
        if "kvm" not in processor:
            command_line += FIXED_ADDRESSES
        options = [*processor, "-smp", str(self.cpus), "-m", str(self.memory),
                   "-kernel", str(kernel.folder / "vmlinuz"), "-append", command_line,
                   "-device", "virtio-serial-pci,max_ports=2",
                   "-device", "virtserialport,chardev=agent,nr=1"]
        for slot in range(self.share_slots):
            options += ["-device", f"virtio-9p-pci,fsdev=share{slot},mount_tag=share{slot}"]
        return options


def escape(path: Path) -> str:
    return str(path).replace(",", ",,")


def drive(image: Path, keep_changes: bool) -> list[str]:
    form = "qcow2" if image.suffix == ".qcow2" else "raw"
    return ["-drive", f"file={escape(image)},format={form},if=virtio,cache=unsafe,"
            f"snapshot={'off' if keep_changes else 'on'}"]


class Qemu:
    def __init__(self, kernel: Kernel, hardware: Hardware, options: Argv, scratch: Path) -> None:
        self.console = scratch / "console"
        self.console.touch()
        spare = scratch / "spare"
        spare.mkdir()
        agent, their_agent = socket.socketpair()
        monitor, their_monitor = socket.socketpair()
        argv = [*TIED, *emulator(kernel), *hardware.options(kernel), *options,
                "-chardev", f"file,id=console,path={escape(self.console)},append=on",
                "-serial", "chardev:console",
                "-chardev", f"socket,id=agent,fd={their_agent.fileno()}",
                "-chardev", f"socket,id=monitor,fd={their_monitor.fileno()}",
                "-mon", "monitor,mode=control"]
        for slot in range(hardware.share_slots):
            backing = (f"{escape(hardware.shares[slot])},readonly=on,security_model=none"
                       if slot < len(hardware.shares)
                       else f"{escape(spare)},security_model=mapped-file")
            argv += ["-fsdev", f"local,id=share{slot},multidevs=remap,path={backing}"]
        with their_agent, their_monitor, monitor, self.console.open("ab") as errors:
            self.process = subprocess.Popen(
                argv, stdin=subprocess.DEVNULL, stdout=errors, stderr=errors, process_group=0,
                env=os.environ | ENVIRONMENT,
                pass_fds=[their_agent.fileno(), their_monitor.fileno()])
            self.monitor = monitor.makefile("rw")
        self.wire = Wire(agent.detach())

    def ask(self, command: str, **arguments: object) -> Any:
        try:
            print(json.dumps({"execute": command, "arguments": arguments}), file=self.monitor,
                  flush=True)
            for line in self.monitor:
                reply = json.loads(line)
                if "error" in reply:
                    raise LabError(f"QEMU refused {command}: {reply['error']['desc']}")
                if "return" in reply:
                    return reply["return"]
        except ConnectionError:
            pass
        raise LabError("QEMU stopped:\n" + self.console.read_text(errors="replace"))

    def wait_until_running(self) -> None:
        self.ask("qmp_capabilities")
        while not self.ask("query-status")["running"]:
            time.sleep(0.02)

    def save(self, memory: Path) -> None:
        self.ask("migrate", uri=f"exec:cat >{shlex.quote(str(memory))}")
        while (status := self.ask("query-migrate").get("status")) != "completed":
            if status == "failed":
                raise LabError("QEMU could not save the guest")
            time.sleep(0.1)
        self.ask("quit")
        self.process.wait()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self.wire.close()
