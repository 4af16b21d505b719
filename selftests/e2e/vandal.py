# SPDX-License-Identifier: GPL-2.0-only
"""Changes the current folder at random, by every route. Each line of input is a seed and a count.

The argument is a folder on the same file system whose files aren't kept.
"""

import ctypes
import fcntl
import mmap
import os
import random
import shutil
import stat
import sys

NAMES = [b"a", b"b", b"c", b"d.txt", b"sp ace\n\xff"]
BARRIER = b"barrier"
FICLONE = 0x40049409
PUNCH_HOLE = 3
AT_FDCWD = -100
RENAME_EXCHANGE = 2
libc = ctypes.CDLL(None)
held = []


def paths(folder=b"."):
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        return
    for entry in entries:
        if entry.name != BARRIER:
            yield entry
            if entry.is_dir(follow_symlinks=False):
                yield from paths(entry.path)


def text(dice):
    return dice.choice([b"", b"line %d\n" % dice.getrandbits(30) * dice.randint(1, 900),
                        dice.randbytes(dice.randint(1, 9000))])


def write(path, flags, data):
    fd = os.open(path, os.O_RDWR | flags)
    os.write(fd, data)
    os.close(fd)


def through_descriptor(path, change):
    with open(path, "r+b", buffering=0) as file:
        change(file.fileno())


def scribble(fd):
    with mmap.mmap(fd, 0) as mapping:
        mapping[0] ^= 1


def keep_stamp(fd):
    before = os.stat(fd)
    scribble(fd)
    os.utime(fd, ns=(before.st_atime_ns, before.st_mtime_ns))


def clone(source, path):
    with open(source, "rb") as file:
        through_descriptor(path, lambda fd: fcntl.ioctl(fd, FICLONE, file.fileno()))


def write_after_unlink(path):
    with open(path, "rb") as file:
        os.unlink(path)
        write(f"/proc/self/fd/{file.fileno()}", os.O_TRUNC, b"too late")


def write_through_link(path, link):
    os.link(path, link)
    write(link, os.O_APPEND, b"elsewhere")
    os.unlink(link)


def use_held(dice, path):
    held.append(open(path, "r+b", buffering=0))
    dice.choice(held).write(text(dice))
    if len(held) > 2:
        held.pop(0).close()


def act(dice, outside, found):
    files = [entry.path for entry in found if entry.is_file(follow_symlinks=False)] or [b"none"]
    folders = [entry.path for entry in found if entry.is_dir(follow_symlinks=False)] or [b"none"]
    file, folder = dice.choice(files), dice.choice(folders)
    some = dice.choice([file, folder, dice.choice(found).path if found else file])
    new = os.path.join(dice.choice([b".", *folders]), dice.choice(NAMES))
    away = os.path.join(outside, dice.choice(NAMES))
    dice.choice([
        lambda: write(new, os.O_CREAT | os.O_EXCL, text(dice)),
        lambda: write(new, os.O_CREAT | os.O_EXCL, text(dice)),
        lambda: write(file, os.O_TRUNC, text(dice)),
        lambda: write(file, os.O_APPEND, text(dice)),
        lambda: os.truncate(file, dice.randrange(5000)),
        lambda: through_descriptor(file, scribble),
        lambda: through_descriptor(file, keep_stamp),
        lambda: through_descriptor(file, lambda fd: libc.fallocate(
            fd, PUNCH_HOLE, ctypes.c_long(0), ctypes.c_long(100))),
        lambda: clone(dice.choice(files), file),
        lambda: use_held(dice, file),
        lambda: os.chmod(file, dice.choice([0, 0o444, 0o600, 0o755])),
        lambda: os.chmod(folder, dice.choice([0, 0o555, 0o700, 0o755, 0o755, 0o775])),
        lambda: os.utime(some, follow_symlinks=False),
        lambda: os.unlink(some),
        lambda: dice.random() < 0.4 and shutil.rmtree(folder),
        lambda: os.mkdir(new),
        lambda: os.mkdir(new),
        lambda: os.symlink(dice.choice([*NAMES, outside]), new),
        lambda: os.mknod(new, stat.S_IFIFO | 0o600),
        lambda: os.link(file, new),
        lambda: write_through_link(file, away),
        lambda: write_after_unlink(file),
        lambda: os.rename(some, new),
        lambda: os.rename(file, dice.choice(files)),
        lambda: os.rename(folder, new),
        lambda: libc.renameat2(AT_FDCWD, some, AT_FDCWD, dice.choice([file, folder]),
                               RENAME_EXCHANGE),
        lambda: os.rename(some, away),
        lambda: os.rename(away, new),
        lambda: shutil.rmtree(away) if os.path.isdir(away) else write(away, os.O_TRUNC, b"gone"),
    ])()


def main():
    for line in sys.stdin:
        seed, count = map(int, line.split())
        dice = random.Random(seed)
        for _ in range(count):
            try:
                act(dice, os.fsencode(sys.argv[1]), list(paths()))
            except (OSError, ValueError):
                pass
        try:
            # Once this is answered, the supervisor has seen the results of the calls before it.
            os.utime(BARRIER)
        except OSError:
            pass
        print(*[os.fstat(file.fileno()).st_ino for file in held], flush=True)


if __name__ == "__main__":
    main()
