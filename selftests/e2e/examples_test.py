#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1200
"""Types the manual's commands. lab.md says what surrounds them, and explains the markers."""

import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "host"))
from examples import PAGES, examples  # noqa: E402

HOME = Path("/home/dev")
ASIDE = Path("/home/dev.aside")
STAND_INS = [Path("/usr/local/bin", name) for name in ("claude", "codex", "gemini", "agent")]
LABEL = r"\b[a-z]+-[0-9a-f]{4}\b"

NEW_HOME = r"""
mkdir notes project
echo 'A plan' >notes/plan.md
printf '%s\n' '[user]' 'name = Dev' 'email = dev@example.test' '[init]' 'defaultBranch = main' \
    >.gitconfig
cd project
echo 'A project' >README.md
printf 'test:\n\ttrue\ninstall:\n\tinstall -D README.md ~/site/README.md\n' >Makefile
git init -q && git add . && git commit -qm 'First commit'
"""

# Each failure leaves its status in a line of its own. What follows forever is cut short.
PRELUDE = r"""
trap 'echo "failed with $?"' ERR
pinfold() {
    [[ $* == *--follow* ]] || { command pinfold "$@"; return; }
    timeout 10 pinfold "$@" || (($? == 124))
}
start_label() {
    command pinfold run --name "$1" -- sh -c 'touch "$0"; exec sleep 600' "$1" &
    until [[ -e $1 ]]; do sleep 0.2; done
}
"""


def shell(script, as_root=False, folder=HOME / "project"):
    """A file takes the output, so that a job in the background isn't waited for."""
    user = "root" if as_root else "dev"
    with tempfile.TemporaryFile("w+") as output:
        shutil.chown(f"/proc/self/fd/{output.fileno()}", user)
        subprocess.run(["bash", "-c", PRELUDE + script], user=user, group=user, cwd=folder,
                       env={"HOME": "/root" if as_root else HOME, "USER": user, "LANG": "C.UTF-8",
                            "PATH": "/usr/local/bin:/usr/bin"},
                       stdin=subprocess.DEVNULL, stdout=output, stderr=output, timeout=300)
        output.seek(0)
        return output.read()


def statuses(output):
    return re.findall(r"failed with (\d+)$", output, re.MULTILINE)


def prepare(script, **how):
    output = shell(script, **how)
    assert not statuses(output), output


def plain(text):
    return " ".join(re.sub(r"\d+", "0", re.sub(LABEL, "LABEL", text)).split())


def attempt(example, saved):
    markers, as_root = example.markers, "as root" in example.markers
    if "save as" in markers:
        saved.append(Path(markers["save as"][0]))
        saved[-1].write_text(example.text)
        return

    labels = [f"start_label {name}" for name in set(re.findall(LABEL, example.commands))]
    prepare("\n".join(labels + markers.get("given", [])), as_root=as_root)
    output = shell(example.commands, as_root)
    assert statuses(output) == " ".join(markers.get("fails with", [])).split(), output
    if "prints this" in markers:
        for line in example.lines(typed=False):
            assert plain(line) in plain(output), f"not printed: {line}\n{output}"


def clear(saved):
    shell("""pinfold status --json | jq -r '.[] | select(.kind == "run") | .label' |
        xargs -rn1 pinfold kill""")
    subprocess.run(["systemctl", "stop", "agent.service", "agents.slice"], capture_output=True)
    for file in saved:
        file.unlink()
    shutil.rmtree(HOME)


def follow(page):
    """Yields each example's place and, if it went wrong, what it printed."""
    typed = [example for example in examples(page) if "save as" in example.markers or
             example.is_shell and not {"run by", "not run:"} & set(example.markers)]
    if not typed:
        return
    HOME.mkdir()
    shutil.chown(HOME, "dev", "dev")
    prepare(NEW_HOME, folder=HOME)
    saved = []
    for example in typed:
        try:
            attempt(example, saved)
            yield example.place, None
        except (AssertionError, subprocess.TimeoutExpired) as fault:
            yield example.place, str(fault)
    clear(saved)


def main():
    for program in STAND_INS:
        program.write_text("#!/bin/sh\necho ready\n")
        program.chmod(0o755)
    HOME.rename(ASIDE)
    results = (result for page in PAGES for result in follow(page))
    for number, (place, fault) in enumerate(results, 1):
        print(f"{'ok' if fault is None else 'not ok'} {number} - {place}",
              *(f"#   {line}" for line in (fault or "").splitlines()), sep="\n", flush=True)
    print(f"1..{number}")
    ASIDE.rename(HOME)
    for program in STAND_INS:
        program.unlink()


main()
