#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
"""Random git commands do the same in a label as outside, in a repository with protected files.

The arguments are the first seed and the number of seeds.
"""

import os
import pwd
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

RUNS, STEPS = 3, 12
PROTECTED = [".mcp.json", ".vscode/settings.json", ".claude/settings.json", ".husky/pre-commit",
             ".claude/skills/a/SKILL.md", "app/.envrc"]
FILES = [*PROTECTED, "main.c", "app/index.js"]
BRANCHES = ["main", "one", "two", "three"]
# The tree is listed as the label sees it. Times and inode numbers differ, so no index is copied.
STATE = """state() {
    git for-each-ref; git rev-parse HEAD; git ls-files --stage -v
    find . -name .git -prune -o -type f -perm -100 -print , -type f -exec grep -H '' {} + | sort
}"""


def shell(script, folder, *launcher):
    return subprocess.run([*launcher, "bash", "-c", script], cwd=folder, text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, check=True)


def commit_changes(dice, tag):
    lines = []
    for name in dice.sample(FILES, 3):
        lines.append(f"git rm -qf --ignore-unmatch {name}" if dice.random() < 0.2 else
                     f"mkdir -p $(dirname {name}); echo {tag} >{name}; "
                     f"chmod {dice.choice('+--')}x {name}")
    return "\n".join([*lines, "git add -A", f"git commit -q --allow-empty -m {tag}"])


def make_repositories(dice, home):
    """The developer has four branches, and the remote has commits that they haven't seen."""
    script = ["set -e; git init -q -b main theirs; cd theirs",
              *(f"mkdir -p $(dirname {name}); echo first >{name}" for name in FILES),
              "git add -A; git commit -qm first"]
    for branch in BRANCHES[1:]:
        script += [f"git switch -qc {branch} main", commit_changes(dice, branch)]
    script += ["git switch -q main; git clone -q . ../bare",
               *(f"git -C ../bare branch -q {name} origin/{name}" for name in BRANCHES[1:]),
               commit_changes(dice, "theirs"),
               "git clone -q --bare . ../remote.git; cd ../bare",
               f"git remote set-url origin {home}/remote.git",
               "echo edited >>.claude/settings.json; cp -a . ../labelled"]
    shell("\n".join(script), home)


def command(dice):
    branch, name = dice.choice(BRANCHES), dice.choice(FILES)
    return dice.choice([
        f"git switch {branch}", f"git switch -f {branch}", f"git switch -m {branch}",
        f"git merge --no-edit {branch}", f"git merge --no-edit -X theirs {branch}",
        "git merge --abort || git rebase --abort || git cherry-pick --abort || git revert --abort",
        f"git rebase --autostash --exec true {branch}", "git add -A && git rebase --continue",
        f"git cherry-pick {branch}", "git revert --no-edit HEAD", "git stash -u", "git stash pop",
        f"git reset --hard {branch}", "git reset HEAD~", f"git restore -s {branch} -- {name}",
        f"git rm -f {name}", f"git mv {name} moved", f"git mv -f moved {name}", "git clean -fd",
        "git pull --no-rebase --no-edit origin main", "git pull --rebase --autostash origin main",
        f"echo {dice.random()} >>main.c; git commit -am edit", "git add -A; git commit -m all",
        f"git worktree add --detach tree {branch} && git worktree remove tree",
    ])


def compare(seed, home):
    dice = random.Random(seed)
    make_repositories(dice, home)
    for _ in range(RUNS):
        steps = [command(dice) for _ in range(STEPS)]
        script = "\n".join([STATE, "export GIT_EDITOR=true GIT_{AUTHOR,COMMITTER}_DATE='@1 +0000'",
                            *(f"({step}) >&2; echo \"step $?\"; state" for step in steps)])
        bare = shell(script, home / "bare")
        labelled = shell(script, home / "labelled", "pinfold", "run", "--read",
                         str(home / "remote.git"), "--")
        pairs = list(zip(bare.stdout.split("step ")[1:], labelled.stdout.split("step ")[1:]))
        assert len(pairs) == STEPS, labelled.stderr
        for number, (wanted, got) in enumerate(pairs):
            assert wanted == got, (steps[:number + 1],
                                   set(wanted.splitlines()) ^ set(got.splitlines()),
                                   labelled.stderr[-1500:])
        assert "alert" not in labelled.stderr and "denial" not in labelled.stderr, labelled.stderr
        for name in PROTECTED:
            path = home / "labelled" / name
            assert not path.exists() or "theirs" not in path.read_text(), name


def main():
    first, count = map(int, sys.argv[1:]) if sys.argv[1:] else (1, 1)
    dev = pwd.getpwnam("dev")
    os.setgid(dev.pw_gid)
    os.setuid(dev.pw_uid)
    failed = False
    for number, seed in enumerate(range(first, first + count), 1):
        home = Path(tempfile.mkdtemp(dir=dev.pw_dir))
        os.environ["HOME"] = str(home)
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.test\n")
        try:
            compare(seed, home)
            print(f"ok {number} - seed {seed}", flush=True)
        except (AssertionError, subprocess.CalledProcessError) as error:
            failed = True
            print(f"not ok {number} - seed {seed}")
            for line in f"{error}\n{getattr(error, 'stderr', '')}".replace("\\n", "\n").split("\n"):
                print("#", line[:600], flush=True)
        shutil.rmtree(home)
    print(f"1..{count}")
    return failed


if __name__ == "__main__":
    sys.exit(main())
