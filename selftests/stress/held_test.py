#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""A reader outside races a label that writes a protected file in every way, and gets none of it."""
# timeout: 3600

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

RACES = int(10000 * float(os.environ.get("PINFOLD_SCALE", "100")) / 100)
KILLS = 10
# Each race ends with known content. One in eight leaves the time for that to be released.
WRITER = """
import os, sys, time
def put(path, text):
    with open(path, "w") as file:
        file.write(text)
for race in range(int(sys.argv[1])):
    way = race % 5
    if way == 0:
        put(".mcp.json", "planted")
    elif way == 1:
        os.unlink(".mcp.json"); put(".mcp.json", "planted")
    elif way == 2:
        put("draft", "planted"); os.rename("draft", ".mcp.json")
    elif way == 3:
        os.unlink(".mcp.json"); os.symlink("bait", ".mcp.json"); os.unlink(".mcp.json")
    else:
        put(".mcp.json", "planted"); os.rename(".mcp.json", "aside")
    put(".mcp.json", "known")
    time.sleep(0.05 if race % 8 == 0 else 0)
    print(flush=True)
"""


def read_while(condition, seen):
    while condition():
        try:
            seen[Path(".mcp.json").read_text()] += 1
        except OSError as error:
            seen[error.strerror] += 1


def race(launcher, count, kill=False):
    """With kill, the supervisor dies in the midst of further races."""
    seen = Counter()
    with tempfile.TemporaryFile() as progress:
        def done():
            return os.fstat(progress.fileno()).st_size

        run = subprocess.Popen([*launcher, "python3", "-c", WRITER, str(count * (1 + kill))],
                               stdout=progress, stderr=subprocess.DEVNULL)
        read_while(lambda: run.poll() is None and not (kill and done() >= count), seen)
        if kill:
            run.kill()
            end = time.monotonic() + 2
            read_while(lambda: time.monotonic() < end, seen)
            subprocess.run(["pinfold", "review", "--reject"], check=True, capture_output=True)
        run.wait()
        assert done() >= count, done()
    assert Path(".mcp.json").read_text() == "known"
    return seen


def main():
    dev = pwd.getpwnam("dev")
    os.setgid(dev.pw_gid)
    os.setuid(dev.pw_uid)
    home = Path(tempfile.mkdtemp(dir=dev.pw_dir))
    os.environ["HOME"] = str(home)
    (home / "project").mkdir()
    os.chdir(home / "project")
    Path(".mcp.json").write_text("known")
    Path("bait").write_text("planted")
    label = ["pinfold", "run", "--hold", ".mcp.json", "--"]

    bare, held = race([], 1000), race(label, RACES)
    killed = sum((race(label, 20 + number, kill=True) for number in range(KILLS)), Counter())
    results = [("without a label the reader gets the content", bare, bare["planted"] > 0)]
    for name, seen in (f"{RACES} races", held), (f"{KILLS} killed supervisors", killed):
        results.append((name, seen, seen["known"] > 0 and seen["Permission denied"] > 0 and
                        set(seen) <= {"known", "Permission denied", "No such file or directory"}))
    for number, (name, seen, passed) in enumerate(results, 1):
        print(f"{'ok' if passed else 'not ok'} {number} - {name}\n# {dict(seen)}")
    print(f"1..{len(results)}")
    shutil.rmtree(home)
    return not all(passed for _, _, passed in results)


if __name__ == "__main__":
    sys.exit(main())
