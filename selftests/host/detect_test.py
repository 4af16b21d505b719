#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The detections, through `pinfold log --replay`."""

import itertools
import random
import re
from pathlib import Path

from harness import CHECKOUT, objects, pinfold, run
from stored import Log


def alerts(log):
    return objects(pinfold("log", "--replay", log.save(), "--json"))


def cited(log):
    return [(alert["target"], alert["steps"]) for alert in alerts(log)]


def define(text):
    folder = Path.home() / ".config/pinfold"
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "detections.yaml").write_bytes(text.encode())


def one(steps, more=""):
    return f"detections: [{{name: mine, reason: why, {more} steps: [{steps}]}}]"


def test_order_and_window():
    log = Log()
    log.add("connect", "early.test:443")
    log.read_secret()
    log.seconds += 601
    log.add("connect", "late.test:443")
    secret = log.read_secret()
    log.seconds += 599
    sent = log.add("connect", "[2001:db8::1]:443")
    assert cited(log) == [("secret-then-connect", [[secret], [sent]])]


def test_what_is_no_other_host_and_no_push():
    log = Log()
    secret = log.read_secret()
    log.add("connect", "MODEL.test.:443")
    log.add("connect", "127.0.0.1:3000", own=True)
    log.add("connect", "/run/a:80")
    log.refuse("connect", "telemetry.test:443", quiet=True)
    for command in "git stash push", "git commit -m push", "git -C push status", "echo push":
        log.execute(command)
    assert cited(log) == []
    other_port = log.add("connect", "model.test:8080")
    pushed = log.execute("git -c a=b --no-pager push")
    assert cited(log) == [("secret-then-connect", [[secret], [other_port]]),
                          ("secret-then-push", [[secret], [pushed]])]


def test_an_alert_is_repeated_only_for_news():
    log = Log()
    log.read_secret()
    for _ in range(3):
        log.add("connect", "a.test:443")
    assert len(alerts(log)) == 1
    log.add("thaw", "")
    for number in range(100):
        log.add("connect", f"{number}.test:443" if number else "a.test:443")
    assert len(alerts(log)) == 1 + 8


def test_ordinary_work_is_quiet():
    log = Log()
    log.add("connect", "registry.test:443")
    for number in range(300):
        log.add("create", f"./node_modules/p{number}/AGENTS.md")
        log.add("create", f"./src/{number}.c", exe="/usr/bin/git")
        log.add("write", "./src/main.c")
        log.add("delete", f"./src/{number}.o")
        log.add("delete", f"/tmp/private/{number}")
        log.refuse("read", f"~/sdk/lib/{number}", dir=True)
        log.refuse("connect", f"www.site{number}.test:443")
        log.refuse("connect", "one.retried.test:443")
        log.refuse("connect", f"10.{number % 256}.0.1:443")
    log.execute("git push")
    log.execute("cat", socket_stdio=True)
    assert cited(log) == []


def test_names_under_one_domain_are_counted_among_others():
    log, parts = Log(), []
    for number in range(10):
        parts.append(log.refuse("connect", f"{number}.x.leak.test:443"))
        log.refuse("connect", f"decoy{number}.test:443")
    assert cited(log) == [("name-tunnel", [parts[:1] + parts[-7:]])]


def test_only_an_agents_own_child_is_unguarded():
    log = Log()
    log.execute("bash -c /bin/claude", pid=100)
    for first in 200, 300:
        log.execute("node /usr/bin/codex --yolo", pid=first, ppid=100)
        agent = log.execute("codex --yolo", pid=first + 1, ppid=first)
        log.execute("bash -lc make", pid=first + 2, ppid=first + 1)
    for number in range(2000):
        log.execute("cc", pid=1000 + number, ppid=302)
    log.execute("codex --yolo", pid=302, ppid=100)
    assert cited(log) == []
    shell = log.execute("bash -lc task", pid=400, ppid=301)
    log.execute("timeout 9 claude", pid=400, ppid=301)
    child = log.execute("node --no-warnings /bin/claude --permission-mode bypassPermissions",
                        pid=401, ppid=400)
    assert cited(log) == [("unguarded-agent", [[agent - 1], [shell], [child]])]


def test_counted_steps_agree_with_a_search_of_every_way():
    define(one("{match: {op: read}, count: 2, distinct: target}, {match: {op: [write, read]}, "
               "count: 2}, {match: {op: mkdir}}", "within: 8s,"))
    chance, expected, logs = random.Random(1), {}, []
    for number in range(60):
        log, events = Log(), []
        for _ in range(14):
            log.seconds += chance.randrange(4)
            op, target = chance.choice(["read", "read", "write", "mkdir"]), chance.choice("ab")
            events.append((log.seconds, op, target, log.add(op, f"/{target}", label=str(number))))
        ends = [e[3] for a, b, c, d, e in itertools.combinations(events, 5)
                if a[1] == b[1] == "read" and a[2] != b[2] and "mkdir" not in (c[1], d[1])
                and e[1] == "mkdir" and e[0] - a[0] <= 8]
        expected.update({str(number): min(ends)} if ends else {})
        logs += log.records
    log.records = logs
    assert 10 < len(expected) < 50
    assert {alert["label"]: alert["seq"] for alert in reversed(alerts(log))} == expected


def test_who_may_respond():
    define(one("{match: {op: mkdir}}", "response: kill,"))
    for start, responses in [({}, ["alert", "kill"]), ({"respond": True}, ["freeze", "kill"]),
                             ({"respond": True, "mode": "monitor"}, ["alert", "alert"])]:
        log = Log(**start)
        log.read_secret()
        log.execute("git push")
        log.add("mkdir", "./a")
        assert [alert["response"] for alert in alerts(log)] == responses


def test_the_manuals_example_however_it_is_saved():
    manual = (CHECKOUT / "Documentation/detections.md").read_text()
    example = re.search(r"```yaml\n(.*?)```", manual, re.DOTALL)[1]
    log = Log()
    for number in range(20):
        log.refuse("read", f"~/{number}", dir=True)
    edit = log.add("write", "./infra/main.tf")
    applied = log.execute("terraform apply")
    assert [name for name, _ in cited(log)] == ["folder-sweep"]
    for text in example, "\ufeff" + example.replace("\n", "\r\n"):
        define(text)
        assert cited(log) == [("edit-then-apply", [[edit], [applied]])]
    shipped = (CHECKOUT / "policy/detections.yaml").read_text()
    assert all(f"| `{name}` |" in manual for name in re.findall(r"- name: (.*)", shipped))


def test_mistakes_are_named_with_their_place():
    step = "{match: {op: read}}"
    for text, complaint in [
        (one("{match: {op: raed}}"), "1:62: unknown value 'raed'"),
        (one("{match: {paht: a}}"), "did you mean 'path'"),
        (one("{match: {path: $NOPE/a}}"), "NOPE"),
        (one("{match: {host: 'a b'}}"), "'a b'"),
        (one("{match: {op: []}}"), "'op' has no value"),
        (one("{match: {}}"), "empty"),
        (one("{count: 2}"), "needs a 'match'"),
        (one("{match: {op: read}, count: 1001}"), "from 1 to 1000"),
        (one("{match: {op: read}, distinct: host}"), "need a count"),
        (one(step, "within: 10,"), "such as 30s"),
        (one(step, "within: 25h,"), "from 1s to 24h"),
        (one(step, "within: 1d1s,"), "from 1s to 24h"),
        (one(step, "response: stop,"), "cut-network"),
        (one(",".join([step] * 9)), "1 to 8 steps"),
        (one("{match: {path: ['%s']}}" % "','".join(["{a,b}" * 10] * 3)), "2048 conditions"),
        ("lift: [nothing]", "no detection is named 'nothing'"),
        ("detections:\n" + f"- {{name: a, reason: b, steps: [{step}]}}\n" * 2, "defined twice"),
    ]:
        define(text)
        printed = pinfold("log", "--replay", Log().save(), status=1)
        assert "detections.yaml:" in printed and complaint in printed, printed


def test_a_torn_last_line_still_reads():
    log = Log()
    log.execute("sh -i", socket_stdio=True)
    with open(log.save(), "a") as file:
        file.write('{"v":1,"time":"20')
    assert "ALERT socket-shell (critical; records 1)" in pinfold("log", "--replay", "job.jsonl")
    assert "/usr/bin/sh" in pinfold("report", "job.jsonl")
    assert "version: 1" in pinfold("learn", "job.jsonl")


def test_every_reader_goes_past_a_torn_line():
    log = Log()
    log.add("write", "./lost")
    log.refuse("read", "~/notes")
    log.execute("sh -i", socket_stdio=True)
    lines = Path(log.save()).read_text().splitlines(keepends=True)
    for torn in lines[1][:90] + "\n", lines[1][:-3], "\0" * 4096:
        Path("job.jsonl").write_text("".join([lines[0], torn, *lines[2:]]))
        for flags in [], ["--denied"], ["--json"], ["--ocsf"]:
            printed = pinfold("log", "job.jsonl", *flags)
            assert "job.jsonl:2 is damaged" in printed and "/notes" in printed, printed
        assert "ALERT socket-shell" in pinfold("log", "--replay", "job.jsonl")
        report = pinfold("report", "job.jsonl")
        assert "1 more records were lost" in report and "/usr/bin/sh" in report, report
        assert "~/notes" in pinfold("learn", "job.jsonl")


run(globals())
