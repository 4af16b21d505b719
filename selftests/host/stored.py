# SPDX-License-Identifier: GPL-2.0-only
"""Made-up logs, for the tests of the commands that read them."""

import json
import os
import subprocess
import sys
import tempfile
import traceback
from datetime import datetime, timedelta
from pathlib import Path

CHECKOUT = Path.cwd()
HOME = "/home/dev"
WORKSPACE = f"{HOME}/project"
HOSTILE = ("</script><img src=x onerror=alert(1)><!--<script>\x1b[2J\n\u202e\u2028\x85\uffff"
           "\"': #$HOME{a,b}*\\xff")


class Log:
    def __init__(self, **start):
        self.records = []
        self.seconds = 0
        self.add("start", "", **{
            "workspace": WORKSPACE, "home": HOME, "tmpdir": "/tmp/private", "mode": "enforce",
            "policies": ["base"], "model_hosts": ["model.test"], "argv": ["agent"], **start})

    def add(self, op, target, **fields):
        """Returns the record's number."""
        time = datetime(2026, 1, 5, 10) + timedelta(seconds=self.seconds)
        if target.startswith(("~", "./")):
            target = (HOME if target[0] == "~" else WORKSPACE) + target[1:]
        self.records.append({
            "v": 1, "time": time.isoformat(timespec="microseconds") + "Z", "label": "job",
            "seq": len(self.records), "pid": 100, "ppid": 99, "uid": 1000, "exe": "/usr/bin/tool",
            "op": op, "target": target, "verdict": "allow", **fields})
        return len(self.records) - 1

    def refuse(self, op, target, rule="base:closed", **fields):
        return self.add(op, target, **{"verdict": "would-deny", "rule": rule, **fields})

    def execute(self, command, **fields):
        argv = command.split() if isinstance(command, str) else command
        program = f"/usr/bin/{argv[0]}"
        return self.add("exec", program, argv=argv, exe=program, **fields)

    def read_secret(self):
        return self.add("read", "./.env", watched=True)

    def alert(self, name, steps):
        return self.add("alert", name, reason="it looks bad", severity="high", response="alert",
                        steps=steps)

    def save(self, name="job.jsonl"):
        Path(name).write_text("".join(json.dumps(record, separators=(",", ":")) + "\n"
                                      for record in self.records))
        return name


def pinfold(*arguments, status=0):
    """Returns what it printed: the complaint, if it was to fail."""
    result = subprocess.run(["pinfold", *arguments], capture_output=True, check=False)
    assert result.returncode == status, result
    return (result.stderr if status else result.stdout).decode()


def objects(text):
    return [json.loads(line) for line in text.split("\n") if line]


def is_plain(text):
    return not set(text) & set("\x1b\u202e\u2028\x85\uffff")


def run(scope):
    """Runs each test_ function of a module in a new home."""
    tests = [test for name, test in scope.items() if name.startswith("test_")]
    failed = False
    print(f"1..{len(tests)}")
    os.environ.pop("XDG_CONFIG_HOME", None)
    for number, test in enumerate(tests, 1):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
            os.environ["HOME"] = home
            os.chdir(tempfile.mkdtemp(dir=home))
            try:
                test()
                print(f"ok {number} - {test.__name__}")
            except AssertionError:
                failed = True
                print(f"not ok {number} - {test.__name__}")
                print("#", traceback.format_exc()[:4000].replace("\n", "\n# "))
    sys.exit(failed)
