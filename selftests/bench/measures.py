#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark. It runs as root in a guest that counts instructions, and prints a table."""

import argparse
import json
import re
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

import network
import samples
from guest import (PINFOLD, STORE, TOOLS, WORKSPACE, Argv, Cost, beyond_launch, count, disk_kib,
                   each_call, folder, idle_label, labels, least, no_module, run, started)
from table import comparison, millions, overhead, row, timed

OPENS = 5000
DEPTHS = 3, 7, 15
SYSTEM_FILE = "/usr/share/perl5/Git/LoadCPAN/Mail/Address.pm"
EDIT_100 = ["sh", "-c", "for file in src/part0/module[01]/*; do echo >>$file; done"]
REMOVE_ALL = ["rm", "-rf", "src"]


def opens() -> None:
    files = {depth: samples.nested_file(depth) for depth in DEPTHS}

    def measure(launcher: Argv) -> dict[int, float]:
        return {depth: each_call(launcher, "open", OPENS, files[depth]) for depth in DEPTHS}

    subprocess.run(["apparmor_parser", "--replace"], input=samples.APPARMOR, text=True, check=True)
    with no_module():
        bare = measure([])
        landlock = measure([TOOLS / "landlock"])
        apparmor = measure(["aa-exec", "-p", "bench", "--"])
    ours = measure(PINFOLD)
    for depth in DEPTHS:
        added = [side[depth] - bare[depth] for side in (ours, landlock, apparmor)]
        share = 0.3 if depth == 7 else 1
        row(f"`open`+`close` in a label, depth {depth} (bare: {bare[depth]:,.0f})",
            f"{added[0]:+,.0f}", f"Landlock {added[1]:+,.0f}; AppArmor {added[2]:+,.0f}",
            "at most 0.3 × Landlock" if depth == 7 else "below both",
            added[0] <= share * added[1] and added[0] < added[2])


def bystanders() -> None:
    jobs: dict[str, tuple[float, Callable[[], float]]] = {
        "`open`+`close` of a system file": (
            0.01, lambda: each_call([], "open", OPENS, SYSTEM_FILE)),
        "`open`+`close` in the workspace": (
            0.01, lambda: each_call([], "open", OPENS, samples.nested_file(7))),
        "a UDP datagram": (0.02, lambda: each_call([], "udp", 2500)),
        "a TCP connection": (0.02, lambda: each_call([], "tcp", 1000)),
        "`fork`+`exec`": (0.02, lambda: each_call([], "spawn", 100, "/usr/bin/true")),
    }
    with no_module():
        bare = {name: job() for name, (_, job) in jobs.items()}
    with idle_label():
        for name, (limit, job) in jobs.items():
            overhead(f"{name}, outside a live label", job(), bare[name], limit)


def scale() -> None:
    def measure(*options: str | Path) -> float:
        return each_call(["pinfold", "run", *options, "--"], "open", OPENS, samples.nested_file(7))

    def compare(what: str, ours: float) -> None:
        row(f"the open at depth 7, with {what}", f"{ours:,.0f} ({ours / one - 1:+.1%})",
            f"`base`, one label: {one:,.0f}", "within 10%", ours <= 1.1 * one)

    one = measure()
    compare("2,000 rules", measure("--policy", samples.policy(2000)))
    with started([TOOLS / "labels", "999"], 0):
        compare("1,000 labels", measure())


def work() -> None:
    tree = samples.source_tree(WORKSPACE / "tree", 20000)
    run(["sh", "-c", "tar -cf ../tree.tar src && git init -q && git add . && "
         "git -c user.name=dev -c user.email=dev@example.test commit -qm tree && "
         "sleep 1 && git status -s"], cwd=tree)
    jobs: dict[str, tuple[float, Argv, Path, int]] = {
        "a C build": (0.02, samples.c_project(WORKSPACE / "c"), WORKSPACE / "c", 2),
        "`git status` on 20,000 files": (0.04, ["git", "status", "-s"], tree, 3),
        "`rg` on them": (0.04, ["sh", "-c", "rg absent .; test $? = 1"], tree, 3),
        "unpacking them": (0.1, ["sh", "-c", "tar -xf tree.tar -C $(mktemp -dp .)"], WORKSPACE, 1),
    }

    def measure(launcher: Argv) -> dict[str, Cost]:
        return {name: beyond_launch(launcher, *job[1:]) for name, job in jobs.items()}

    with no_module():
        bare = measure([])
    for name, ours in measure(PINFOLD).items():
        added, limit = ours.elapsed / bare[name].elapsed - 1, jobs[name][0]
        row(name, f"{timed(ours)} ({added:+.2%})", f"no module: {timed(bare[name])}",
            f"at most +{limit:.0%}", added <= limit)


def npm(srt: Path) -> None:
    """Each side starts with no node_modules, and with the same cache, which isn't kept."""
    fetched, cache = srt.parents[2] / "npm", Path("/tmp/npm-cache")
    settings = WORKSPACE / "srt.json"
    settings.write_text(json.dumps({
        "network": {"allowedDomains": [], "deniedDomains": []},
        "filesystem": {"denyRead": [], "allowWrite": [".", str(cache)], "denyWrite": []}}))
    run(["cp", "-r", fetched / "cache", cache])
    install: Argv = ["npm", "ci", "--offline", "--ignore-scripts", "--no-audit", "--no-fund",
                     "--no-update-notifier", f"--cache={cache}"]

    def measure(name: str, launcher: Argv) -> Cost:
        project = folder(WORKSPACE / f"npm-{name}")
        run(["cp", *fetched.glob("package*.json"), project])
        return beyond_launch(launcher, install, project)

    # Read what npm needs now, so that no side waits for the disk.
    run(["sh", "-c", "npm --version && tar -cf - /usr/share/nodejs 2>&1 | wc -c"])
    with no_module():
        bare = measure("bare", [])
        theirs = measure("srt", [srt, "--settings", settings, "--"])
    ours = measure("label", PINFOLD)
    files = sum(path.is_file() for path in (WORKSPACE / "npm-label/node_modules").rglob("*"))
    times = ours.elapsed / bare.elapsed
    row(f"`npm ci` of {files:,} files, from its cache", f"{timed(ours)} ({times:.2f} ×)",
        f"no module: {timed(bare)}; srt {timed(theirs)}", "at most 1.05 ×", times <= 1.05)


def undo() -> None:
    tree = samples.source_tree(WORKSPACE / "kept", 20000, distinct=True)
    copy = folder(WORKSPACE / "copy")
    edited_kib = sum(disk_kib(tree / f"src/part0/module{number}") for number in (0, 1))
    with no_module():
        copying = beyond_launch([], ["cp", "-a", tree / "src", "."], copy)
        bare_editing = beyond_launch([], EDIT_100, copy)
        bare_removal = beyond_launch([], REMOVE_ALL, copy)

    run([*PINFOLD, "true"], cwd=tree)
    before = disk_kib(STORE)
    editing = beyond_launch(PINFOLD, EDIT_100, tree)
    kib = disk_kib(STORE) - before
    row(f"editing 100 of 20,000 files ({edited_kib:,} KiB)",
        f"stores {kib:,} KiB; {timed(editing)}", f"no module: {timed(bare_editing)}",
        "stores about those 100, to 25%", kib <= 1.25 * edited_kib)

    size = disk_kib(tree)
    removal = beyond_launch(PINFOLD, REMOVE_ALL, tree)
    times = removal.elapsed / bare_removal.elapsed
    row("`rm -rf` of the 20,000", f"{timed(removal)} ({times:.2f} ×)",
        f"no module: {timed(bare_removal)}", "at most 3 ×", times <= 3)

    undoing = count(["pinfold", "undo", "--yes"], tree)
    if disk_kib(tree) != size:
        raise RuntimeError("undo didn't bring the files back")
    times = undoing.elapsed / copying.elapsed
    row("undoing that", f"{timed(undoing)} ({times:.2f} ×)", f"`cp -a`: {timed(copying)}",
        "no slower than `cp -a`", times <= 1)
    shadow_git(tree)


def shadow_git(tree: Path) -> None:
    """What an agent's own checkpoints do: commit the tree to a repository that lies elsewhere."""
    shadow = WORKSPACE / "shadow.git"
    git = (f"git --git-dir={shadow} --work-tree=. -c gc.auto=0 -c maintenance.auto=false "
           "-c user.name=dev -c user.email=dev@example.test")

    def checkpoint(measure: str) -> None:
        before = disk_kib(shadow)
        cost = count(["sh", "-c", f"{git} add -A && {git} commit -qm checkpoint"], tree)
        comparison(measure, f"stores {disk_kib(shadow) - before:,} KiB; {timed(cost)}")

    with no_module():
        run(["git", "init", "-q", "--bare", shadow])
        time.sleep(1)  # git reads a file again if it is as new as the index
        checkpoint("a shadow git repository's first checkpoint of them")
        run(EDIT_100, cwd=tree)
        checkpoint("its next, after editing 100")
        run(REMOVE_ALL, cwd=tree)
        comparison("restoring the 20,000 from it",
                   timed(count(["sh", "-c", f"{git} reset -q --hard"], tree)))


def git() -> None:
    commit = "git -c user.name=dev -c user.email=dev@example.test commit -qm change"
    edit = "for file in .vscode/*; do echo >>$file; done"
    large = samples.source_tree(WORKSPACE / "commits", 20000, distinct=True)
    small = samples.source_tree(WORKSPACE / "switches", 950, distinct=True)
    run(["sh", "-c", "mkdir .vscode && for n in $(seq 50); do echo $n >.vscode/$n.json; done"],
        cwd=small)
    for tree in large, small:
        run(["sh", "-c", f"git init -qb main && git config gc.auto 0 && git add . && {commit} && "
             "git gc -q && sleep 1 && git status -s"], cwd=tree)
    run(["sh", "-c", f"git switch -qc next && {edit} && git add .vscode && {commit} && "
         "git switch -q main && sleep 1 && git status -s"], cwd=small)
    jobs = {
        "`git add` and `git commit` in 20,000 files": (
            1.15, f"echo >>src/part0/module0/file0.c; git add -A && {commit}", large),
        "a switch that changes 50 protected files among 1,000, and back": (
            2, "git switch -q next && git switch -q main", small),
    }

    def measure(launcher: Argv) -> dict[str, Cost]:
        return {name: beyond_launch(launcher, ["sh", "-c", script], tree, 3)
                for name, (_, script, tree) in jobs.items()}

    with no_module():
        bare = measure([])
    for name, ours in measure(PINFOLD).items():
        times, limit = ours.elapsed / bare[name].elapsed, jobs[name][0]
        row(name, f"{timed(ours)} ({times:.2f} ×)", f"no module: {timed(bare[name])}",
            f"at most {limit} ×", times <= limit)


def launch(srt: Path) -> None:
    def compare(what: str, cost: Cost) -> None:
        row(f"the same {what}", f"{timed(cost)} ({cost.elapsed / ours.elapsed - 1:+.1%})",
            f"with none: {timed(ours)}", "within 5%", cost.elapsed <= 1.05 * ours.elapsed)

    empty = folder(WORKSPACE / "empty")
    ours = least([*PINFOLD, "true"], empty, 5)
    theirs = least([srt, "true"], empty, 2)
    floor = least(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"], empty)
    times = ours.elapsed / floor.elapsed
    row("`pinfold run -- true`", f"{timed(ours)} ({times:.1f} ×)",
        f"bubblewrap {timed(floor)}; srt {timed(theirs)}", "at most 5 × bubblewrap", times <= 5)
    compare("among 200,000 files",
            least([*PINFOLD, "true"], samples.empty_tree(WORKSPACE / "large", 200000), 5))
    with samples.past_runs(10000):
        compare("after 10,000 runs", least([*PINFOLD, "true"], empty, 5))


def compiler() -> None:
    small, large = (count(["pinfold", "check", samples.policy(rules)]) for rules in (200, 2000))
    times, memory = large.instructions / small.instructions, large.kib / small.kib
    row("compiling `base` and 2,000 rules",
        f"{millions(large.instructions)} ({times:.1f} ×), {large.kib:,} KiB ({memory:.1f} ×)",
        f"200 rules: {millions(small.instructions)}, {small.kib:,} KiB", "at most 15 ×",
        max(times, memory) <= 15)


def run_then_end(name: str, script: str) -> tuple[Cost, Cost]:
    """What a label costs while it runs the script, and then from its command's end to its own."""
    place = folder(WORKSPACE / name)
    policy = WORKSPACE / "unkept.yaml"
    policy.write_text(f"version: 1\nfiles: {{disposable: [unkept], read: [{WORKSPACE}]}}")
    run(["sh", "-c", "mkfifo go done ended && touch unkept"], cwd=place)
    # The first launch in a folder compiles its table.
    launcher = f"pinfold run --policy {policy} --"
    run([*launcher.split(), "true"], cwd=place)
    with started(["sh", "-c", f"cd {name} && exec {launcher} sh -c "
                  f"'echo; read _ <go; {script}; echo >done; read _ <go' 2<>ended"]):
        return (count(["sh", "-c", "echo >go; cat done; sleep 1"], place),
                count(["sh", "-c", "exec <ended; echo >go; ! grep . >&2"], place))


def audit() -> None:
    def compare(what: str, cost: Cost) -> None:
        added = (cost.elapsed - idle.elapsed) / 1e6
        row(f"the end of a run, after {what}", f"{timed(cost)} ({added:+,.0f} ms)",
            f"after none: {timed(idle)}", "at most +100 ms", added <= 100)

    records = 1000000
    with no_module():
        bare = each_call([], "touch", OPENS, samples.nested_file(4))
    _, idle = run_then_end("idle", "true")
    source = samples.source_tree(WORKSPACE / "originals", 20000)
    compare("20,000 new files", run_then_end("copies", f"cp -r {source}/src .")[1])
    flood, end = run_then_end("flood", f"{TOOLS}/calls touch {records} unkept")
    compare("a million changes that aren't kept", end)
    lost = sum(json.loads(line)["count"] for line in run(
        ["sh", "-c", """pinfold log --json | grep '"op":"gap"' || true"""]).splitlines())
    each = (flood.instructions - bare * records) / (records - lost)
    row("an audit record, from hook to log", f"{each:,.0f} ({lost:,} of a million lost)", "",
        "at most 10,000", each <= 10000)

    daemon = run(["systemctl", "show", "--value", "-p", "MainPID", "pinfoldd"], 0).strip()
    recorders = run(["pgrep", "-u", "pinfold"], 0).split()
    peak = sum(int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0])
               for pid in [daemon, *recorders])
    row("the loader's and recorders' peak memory after them", f"{peak:,} KiB", "", "under 20 MiB",
        peak < 20 << 10)
    with idle_label():
        size = labels()[-1]["bytes"]
    row("kernel memory of a label with `base`", f"{size >> 10:,} KiB", "", "under 1 MiB",
        size < 1 << 20)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("srt", type=Path)
    parts: dict[str, Callable[[], None]] = {
        "opens": opens, "bystanders": bystanders, "scale": scale, "work": work,
        "npm": lambda: npm(args.srt), "undo": undo, "git": git,
        "launch": lambda: launch(args.srt), "compiler": compiler,
        "proxy": network.proxy,
        "credentials": lambda: network.credentials(args.srt.parents[2] / "debian"),
        "audit": audit,
    }
    parser.add_argument("parts", nargs="*", choices=parts)
    args = parser.parse_args()

    folder(WORKSPACE)
    time.sleep(3)  # for the work that a start leaves behind
    print("| measure | Pinfold | beside | target | met |\n|---|---|---|---|---|")
    for name in args.parts or parts:
        parts[name]()


if __name__ == "__main__":
    main()
