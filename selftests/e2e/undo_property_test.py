#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1200
"""After random changes, undo gives the launch's tree with the outside edits, and redo the end's.

The arguments are the first seed and the number of rounds.
"""

import os
import random
import shutil
import signal
import stat
import subprocess
import sys
import threading
import time
import traceback
from pathlib import Path

from vandal import BARRIER, NAMES

DISKS = Path("/var/tmp/undo-property")
VANDAL = Path(__file__).resolve().with_name("vandal.py")
DEV = 1000
# The workspace's file system, the store's, the mode, and what goes wrong.
ROUNDS = [
    ("ext4", "ext4", "enforce", None),
    ("btrfs", "btrfs", "monitor", "kill undo"),
    ("xfs", "xfs", "essential", "kill supervisor"),
    ("ext4", "xfs", "enforce", "kill undo"),
    ("btrfs", "ext4", "enforce", "kill recorder"),
    ("ext4", "ext4", "enforce", "kill supervisor"),
    ("xfs", "tmpfs", "enforce", "fill the disk"),
]


def mount(kind):
    folder = DISKS / kind
    if not folder.exists():
        folder.mkdir(parents=True)
        if kind == "tmpfs":
            subprocess.run(["mount", "-t", kind, "-o", "size=16m", kind, folder], check=True)
        else:
            subprocess.run(f"truncate -s 320M {folder}.img && mkfs.{kind} -q {folder}.img && "
                           f"mount -o loop {folder}.img {folder}", shell=True, check=True,
                           stdout=subprocess.DEVNULL)
    return folder


def snapshot(top):
    tree = {}
    for folder, folders, files in os.walk(bytes(top)):
        for path in (os.path.join(folder, name) for name in folders + files):
            mode = os.lstat(path).st_mode
            tree[path] = (oct(mode), os.readlink(path) if stat.S_ISLNK(mode) else
                          Path(os.fsdecode(path)).read_bytes() if stat.S_ISREG(mode) else None)
    return tree


def assert_same(when, found, wanted):
    wrong = {path: [str(tree.get(path))[:60] for tree in (found, wanted)]
             for path in sorted({*found, *wanted}) if found.get(path) != wanted.get(path)}
    assert not wrong, f"{when}, found and wanted:\n" + "\n".join(map(str, wrong.items()))


class Round:
    def __init__(self, seed, disk, store):
        self.dice = random.Random(seed)
        self.home, self.top, self.away = store / "home", disk / "work", disk / "away"
        self.label = f"undo-{seed}"
        for folder in (self.home / ".local", self.top, self.away):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
        (self.home / "policy.yaml").write_text(
            f"files: {{write: [{self.away}], disposable: [{self.away}]}}")
        self.plant(bytes(self.top), 2)
        (self.top / "many").mkdir()
        for number in range(self.dice.choice([1, 45])):
            (self.top / "many" / str(number)).write_text(str(number))
        os.link(self.top / "many/0", self.top / "twin")
        (self.top / os.fsdecode(BARRIER)).touch()
        subprocess.run(["chown", "-hR", "dev:", self.home, self.top, self.away], check=True)
        self.wanted = snapshot(self.top)
        self.homes = {os.lstat(path).st_ino: path for path in self.wanted}
        self.avoided = {os.stat(self.top / "twin").st_ino}

    def plant(self, folder, depth):
        for name in self.dice.sample(NAMES, 4):
            path = os.path.join(folder, name)
            if depth and self.dice.random() < 0.5:
                os.mkdir(path)
                self.plant(path, depth - 1)
            else:
                Path(os.fsdecode(path)).write_bytes(b"%d\n" % self.dice.getrandbits(30) * 200)

    def start(self, *arguments, wrapper=(), **options):
        return subprocess.Popen([*wrapper, "pinfold", *arguments], cwd=self.top, user=DEV,
                                group=DEV, env={"HOME": self.home, "PATH": "/usr/bin"},
                                stdout=subprocess.PIPE, text=True, errors="replace", **options)

    def pinfold(self, *arguments):
        process = self.start(*arguments, stderr=subprocess.STDOUT)
        output = process.communicate()[0]
        assert process.returncode == 0, output
        return output

    def edit_outside(self):
        """Leaves out the files that the label moved or shares: an edit there has no one meaning."""
        folders = [bytes(self.top), *(path for path, (mode, _) in self.wanted.items()
                                      if stat.S_ISDIR(int(mode, 8)))]
        path = os.path.join(self.dice.choice(folders), self.dice.choice(NAMES))
        folder = os.path.dirname(path)
        if path in folders or os.path.realpath(folder) != folder or not os.path.isdir(folder):
            return
        now = os.lstat(path) if os.path.lexists(path) else None
        if now and (not stat.S_ISREG(now.st_mode) or now.st_nlink > 1 or
                    now.st_ino in self.avoided or self.homes.get(now.st_ino, path) != path):
            return
        how = self.dice.choice(["append", "replace", "remove"])
        if now and how != "append":
            os.unlink(path)
            self.wanted.pop(path, None)
        if how != "remove":
            with open(path, "ab") as file:
                file.write(b"from outside %d\n" % self.dice.getrandbits(30))
            os.chown(path, DEV, DEV)
            self.wanted[path] = snapshot(folder)[path]
            self.homes[os.lstat(path).st_ino] = path

    def run(self, mode, fault):
        run = self.start("run", "--name", self.label, "--mode", mode, "--policy",
                         self.home / "policy.yaml", "--", "python3", "-S", VANDAL, self.away,
                         stdin=subprocess.PIPE, stderr=subprocess.DEVNULL)

        def vandalise(count):
            print(self.dice.getrandbits(30), count, file=run.stdin, flush=True)
            line = run.stdout.readline()
            assert line, "the label has ended"
            self.avoided.update(map(int, line.split()))

        for _ in range(6):
            vandalise(self.dice.randint(1, 25))
            self.edit_outside()
            self.edit_outside()
        if fault == "fill the disk":
            subprocess.run(["cp", "/dev/zero", self.home / "filler"], stderr=subprocess.DEVNULL)
        harm = {"kill supervisor": run.kill, "kill recorder": lambda: subprocess.run(
            ["pkill", "-KILL", "-f", f"pinfold-recorder {DEV}$"])}.get(fault, lambda: None)
        timer = threading.Timer(self.dice.random() / 4, harm)
        timer.start()
        vandalise(60)
        timer.join()
        vandalise(40)
        run.communicate()
        while self.label in self.pinfold("status"):
            time.sleep(0.2)
        # A deleted file can't be replaced by a copy, so it is refused if it has a name in "away".
        denials = [line for line in self.pinfold("log", self.label, "--denied").splitlines()
                   if "pinfold:undo" in line and "has another name, outside" not in line]
        assert bool(denials) == (fault in ("kill supervisor", "fill the disk")), denials
        (self.home / "filler").unlink(missing_ok=True)

    def restore(self, command, fault):
        for _ in range(2 if fault == "kill undo" else 0):
            calls = self.dice.choice(["renameat", "unlinkat", "mkdirat,linkat,pwrite64,sendfile"])
            tracer = ["strace", "-o", "/dev/null", "-e", f"trace={calls}", "-e",
                      f"inject={calls}:signal=KILL:when={self.dice.randint(1, 12)}"]
            process = self.start(command, self.label, "--yes", wrapper=tracer)
            process.communicate()
            assert process.returncode in (0, -signal.SIGKILL)
        output = self.pinfold(command, self.label, "--yes")
        return f"after {command}, which printed\n{output}", snapshot(self.top)


def play(seed, disk, store, mode, fault):
    game = Round(seed, mount(disk), mount(store))
    game.run(mode, fault)
    game.edit_outside()
    end = snapshot(game.top)
    assert end != game.wanted
    assert_same(*game.restore("undo", fault), game.wanted)
    assert_same(*game.restore("redo", fault), end)
    assert_same(*game.restore("undo", None), game.wanted)


def main(first=0, count=len(ROUNDS)):
    failed = False
    print(f"1..{count}")
    for number, seed in enumerate(range(first, first + count), 1):
        disk, store, mode, fault = ROUNDS[seed % len(ROUNDS)]
        name = f"{number} - seed {seed}: {disk}, store on {store}, {mode}, {fault or 'no fault'}"
        try:
            play(seed, disk, store, mode, fault)
            print("ok", name, flush=True)
        except Exception:
            failed = True
            print("not ok", name)
            print("#", traceback.format_exc()[-4000:].replace("\n", "\n# "), flush=True)
    subprocess.run(f"umount -l {DISKS}/*/; rm -rf {DISKS}", shell=True)
    sys.exit(failed)


main(*map(int, sys.argv[1:]))
