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

import samples
import swap
from guest import (PINFOLD, STORE, TOOLS, WORKSPACE, Argv, Cost, beyond_launch, count, disk_kib,
                   each_call, folder, idle_label, labels, least, no_module, run, started)

OPENS = 5000
DEPTHS = 3, 7, 15
SYSTEM_FILE = "/usr/share/perl5/Git/LoadCPAN/Mail/Address.pm"
EDIT_100 = ["sh", "-c", "for file in src/part0/module[01]/*; do echo >>$file; done"]
REMOVE_ALL = ["rm", "-rf", "src"]


def row(measure: str, ours: str, beside: str, target: str, met: bool) -> None:
    print(f"| {measure} | {ours} | {beside} | {target} | {'yes' if met else '**no**'} |",
          flush=True)


def comparison(measure: str, beside: str) -> None:
    print(f"| {measure} |  | {beside} |  |  |", flush=True)


def millions(instructions: float) -> str:
    return f"{instructions / 1e6:,.1f} M"


def with_waits(cost: Cost) -> str:
    return f"{millions(cost.instructions)} + {cost.waited / 1e6:,.0f} ms"


def overhead(measure: str, ours: float, bare: float, limit: float) -> None:
    text: Callable[[float], str] = millions if bare > 1e7 else "{:,.0f}".format
    row(measure, f"{text(ours)} ({ours / bare - 1:+.2%})", f"no module: {text(bare)}",
        f"at most +{limit:.0%}", ours / bare - 1 <= limit)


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
        share = 0.5 if depth == 7 else 1
        row(f"`open`+`close` in a label, depth {depth} (bare: {bare[depth]:,.0f})",
            f"{added[0]:+,.0f}", f"Landlock {added[1]:+,.0f}; AppArmor {added[2]:+,.0f}",
            "at most 0.5 × Landlock" if depth == 7 else "below both",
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
    run(["cp", "-r", "/opt/pinfold/Makefile", "/opt/pinfold/kmod", "/opt/pinfold/userspace",
         "/opt/pinfold/selftests", folder(WORKSPACE / "c")])
    sources = sorted((WORKSPACE / "c").glob("userspace/util/*.c"))
    objects = [f"build/obj/userspace/util/{source.stem}.o" for source in sources]
    jobs: dict[str, tuple[float, Argv, Path, int]] = {
        "a C build": (0.02, ["make", "-sB", *objects], WORKSPACE / "c", 2),
        "`git status` on 20,000 files": (0.05, ["git", "status", "-s"], tree, 3),
        "`rg` on them": (0.05, ["sh", "-c", "rg absent .; test $? = 1"], tree, 3),
        "unpacking them": (0.05, ["sh", "-c", "tar -xf tree.tar -C $(mktemp -dp .)"], WORKSPACE, 1),
    }

    def measure(launcher: Argv) -> dict[str, Cost]:
        return {name: beyond_launch(launcher, *job[1:]) for name, job in jobs.items()}

    with no_module():
        bare = measure([])
    for name, ours in measure(PINFOLD).items():
        added, limit = ours.elapsed / bare[name].elapsed - 1, jobs[name][0]
        row(name, f"{with_waits(ours)} ({added:+.2%})", f"no module: {with_waits(bare[name])}",
            f"at most +{limit:.0%}", added <= limit)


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
        f"stores {kib:,} KiB; {with_waits(editing)}", f"no module: {with_waits(bare_editing)}",
        "stores about those 100, to 25%", kib <= 1.25 * edited_kib)

    size = disk_kib(tree)
    removal = beyond_launch(PINFOLD, REMOVE_ALL, tree)
    times = removal.elapsed / bare_removal.elapsed
    row("`rm -rf` of the 20,000", f"{with_waits(removal)} ({times:.2f} ×)",
        f"no module: {with_waits(bare_removal)}", "at most 3 ×", times <= 3)

    undoing = count(["pinfold", "undo", "--yes"], tree)
    if disk_kib(tree) != size:
        raise RuntimeError("undo didn't bring the files back")
    times = undoing.elapsed / copying.elapsed
    row("undoing that", f"{with_waits(undoing)} ({times:.2f} ×)", f"`cp -a`: {with_waits(copying)}",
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
        comparison(measure, f"stores {disk_kib(shadow) - before:,} KiB; {with_waits(cost)}")

    with no_module():
        run(["git", "init", "-q", "--bare", shadow])
        time.sleep(1)  # git reads a file again if it is as new as the index
        checkpoint("a shadow git repository's first checkpoint of them")
        run(EDIT_100, cwd=tree)
        checkpoint("its next, after editing 100")
        run(REMOVE_ALL, cwd=tree)
        comparison("restoring the 20,000 from it",
                   with_waits(count(["sh", "-c", f"{git} reset -q --hard"], tree)))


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
        row(name, f"{with_waits(ours)} ({times:.2f} ×)", f"no module: {with_waits(bare[name])}",
            f"at most {limit} ×", times <= limit)


def launch(srt: Path) -> None:
    empty = folder(WORKSPACE / "empty")
    small = least([*PINFOLD, "true"], empty)
    ours = small.instructions
    theirs = least([srt, "true"], empty, 2).instructions
    floor = least(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"], empty).instructions
    row("`pinfold run -- true`", f"{millions(ours)} ({ours / theirs:.3f} ×)",
        f"srt {millions(theirs)}; bubblewrap {millions(floor)}", "at most 0.1 × srt",
        ours <= 0.1 * theirs)
    large = least([*PINFOLD, "true"], samples.empty_tree(WORKSPACE / "large", 200000))
    row("the same among 200,000 files", with_waits(large), f"among none: {with_waits(small)}",
        "no slower, to 2%", large.elapsed <= 1.02 * small.elapsed)


def compiler() -> None:
    small, large = (count(["pinfold", "check", samples.policy(rules)]) for rules in (200, 2000))
    times, memory = large.instructions / small.instructions, large.kib / small.kib
    row("compiling `base` and 2,000 rules",
        f"{millions(large.instructions)} ({times:.1f} ×), {large.kib:,} KiB ({memory:.1f} ×)",
        f"200 rules: {millions(small.instructions)}, {small.kib:,} KiB", "at most 15 ×",
        max(times, memory) <= 15)


def proxy() -> None:
    port, their_port = "7000", "7001"
    config = Path("/tmp/tinyproxy.conf")
    config.write_text(f'Port {their_port}\nListen 127.0.0.1\nLogFile "/tmp/tinyproxy.log"\n'
                      "LogLevel Connect\n")
    ours = ["pinfold", "run", "--host", f"localhost:{port}", "--host", "example.test", "--"]
    theirs = ["env", f"https_proxy=http://127.0.0.1:{their_port}"]

    def measure(launcher: Argv, connections: int, size: int) -> int:
        client: Argv = [*launcher, TOOLS / "traffic", port]
        return count([*client, str(connections), str(size)]).less(
            least([*client, "0", "0"])).instructions

    with started(["sh", "-c", f"{TOOLS}/traffic {port} >/dev/null & server=$!; "
                  f"tinyproxy -dc {config} & sleep 1; echo; cat; kill $server $!"]):
        for name, connections, size in (("one stream of 256 MiB", 1, 256 << 20),
                                        ("1,000 connections of 1 KiB", 1000, 1024)):
            mine, other = (measure(side, connections, size) for side in (ours, theirs))
            row(f"proxy: {name}", millions(mine), f"tinyproxy {millions(other)}",
                "at least as fast", mine <= other)


def credentials(debian: Path) -> None:
    site, port, their_port = samples.tls_site(folder(WORKSPACE / "site")), 8443, 7002
    with open("/etc/hosts", "a") as hosts:
        print("127.0.0.1 api.test", file=hosts)
    environment = ["env", f"TOKEN={swap.REAL}", f"SSL_CERT_FILE={site}/cert.pem"]
    hosts_flags = ["pinfold", "run", "--host", f"127.0.0.1:{port}"]
    ours = [*environment, *hosts_flags, "--credential", f"TOKEN=api.test:{port}", "--"]
    theirs = ["env", "TOKEN=placeholder", f"https_proxy=http://127.0.0.1:{their_port}",
              f"SSL_CERT_FILE={site}/mitmproxy-ca-cert.pem"]
    mitmdump = (f"LD_LIBRARY_PATH={debian}/usr/lib/x86_64-linux-gnu {debian}/usr/bin/python3.11 "
                f"{debian}/usr/bin/mitmdump "
                f"-p {their_port} -s {swap.__file__} --set confdir={site} --no-http2 "
                f"--set ssl_verify_upstream_trusted_ca={site}/cert.pem >mitmproxy.log")

    def measure(launcher: Argv, path: str, flags: str) -> int:
        def fetch(path: str) -> Argv:
            return [*launcher, "sh", "-c", f'curl -fsS --http1.1 {flags} --capath /none --cacert '
                    '"${NODE_EXTRA_CA_CERTS:-$SSL_CERT_FILE}" -H "Authorization: '
                    f'Bearer $TOKEN" "https://api.test:{port}/{path}" >/dev/null']

        one = least(fetch("small"), runs=2)
        return count(fetch(path)).less(one).instructions

    with started(["sh", "-c", f"{debian}/usr/sbin/nginx -p {site} -c nginx.conf -e stderr & "
                  f"server=$!; {mitmdump} & until ss -Hlnt | grep -q :{their_port}; do "
                  "kill -0 $! || exit; sleep 1; "
                  "done; echo; cat; kill $server $!"]):
        for name, path, flags in (("one stream of 64 MiB", "large", ""),
                                  ("1,000 requests for 1 KiB", "small?[0-1000]", ""),
                                  ("100, each on a new connection", "small?[0-100]",
                                   "-H Connection:close")):
            mine, other, direct = (measure(side, path, flags)
                                   for side in (ours, theirs, environment))
            row(f"a credential: {name}", f"{millions(mine)} ({other / mine:.1f} × as fast)",
                f"mitmproxy {millions(other)}; no proxy {millions(direct)}",
                "at least 5 × as fast", other >= 5 * mine)
    added = least([*ours, "true"]).less(least([*environment, *hosts_flags, "--", "true"]))
    row("what a credential adds to a launch", millions(added.instructions), "", "at most 5 M",
        added.instructions <= 5e6)


def audit() -> None:
    records = 1000000
    path = samples.nested_file(7)
    with no_module():
        bare = each_call([], "touch", OPENS, path)
    run(["mkfifo", "go", "done"])
    flood = f"echo; read _ <go; {TOOLS}/calls touch {records} {path} >done; exec cat"
    with started([*PINFOLD, "sh", "-c", flood]):
        total = count(["sh", "-c", "echo >go; cat done; sleep 1"]).instructions
    lost = sum(json.loads(line)["count"] for line in run(
        ["sh", "-c", """pinfold log --json | grep '"op":"gap"' || true"""]).splitlines())
    each = (total - bare * records) / (records - lost)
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
        "opens": opens, "bystanders": bystanders, "scale": scale, "work": work, "undo": undo,
        "git": git, "launch": lambda: launch(args.srt), "compiler": compiler, "proxy": proxy,
        "credentials": lambda: credentials(args.srt.parents[2] / "debian"), "audit": audit,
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
