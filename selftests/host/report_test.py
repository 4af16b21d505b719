#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 900
"""The report in the terminal and in a browser, and OCSF."""

import re
from pathlib import Path

from browser import Browser
from harness import objects, pinfold, run
from kept import keep
from stored import HOSTILE, WORKSPACE, Log, is_plain

# What OCSF 1.3.0 requires of each class with Pinfold's profiles, and of the objects in them.
BASE = {"activity_id", "category_uid", "class_uid", "metadata", "severity_id", "time", "type_uid"}
CLASSES = {
    0: set(),
    1001: {"action_id", "actor", "device", "file"},
    1007: {"action_id", "actor", "device", "process"},
    2004: {"action_id", "finding_info"},
    4001: {"action_id", "dst_endpoint"},
}
OBJECTS = {
    "analytic": {"name", "type_id"}, "connection_info": {"direction_id"},
    "device": {"hostname", "type_id"}, "file": {"name", "type_id"},
    "file_result": {"name", "type_id"}, "finding_info": {"title", "uid"},
    "metadata": {"product", "version"}, "process": {"pid"}, "product": {"name", "vendor_name"},
}


def story(filler=200):
    log = Log(pid=100, ppid=99)
    log.execute("agent")
    log.execute("bash -c make", pid=101, ppid=100)
    log.execute("cc -c a.c", pid=102, ppid=101)
    secret = log.read_secret()
    for number in range(filler):
        log.seconds += 100 / filler
        if number % 10:
            log.add("create", f"./build/{number}.o", pid=102, ppid=101)
        else:
            log.execute(f"cc {number}.c", pid=1000 + number, ppid=101)
    log.add("create", "./Makefile.tmp")
    log.add("rename", "./Makefile", source=f"{WORKSPACE}/Makefile.tmp")
    log.add("create", "./stage/package.json")
    log.add("rename", "./web", source=f"{WORKSPACE}/stage", dir=True)
    log.add("delete", "./old.c")
    log.add("create", "/tmp/private/Makefile")
    log.refuse("write", "./.envrc", rule="base:direnv", verdict="deny")
    log.refuse("read", "~/.npmrc", rule="base:npmrc", verdict="deny", quiet=True)
    log.add("connect", "127.0.0.1:3000", own=True)
    sent = log.add("connect", "paste.test:443", proto="tcp")
    log.alert("secret-then-connect", [[secret], [sent]])
    log.add("end", "")
    return log


def hostile():
    log = Log(argv=[HOSTILE], workspace=f"/{HOSTILE}", label=HOSTILE, mode=HOSTILE)
    log.execute([HOSTILE, HOSTILE])
    log.add("create", f"/{HOSTILE}/Makefile", watched=True)
    log.add("connect", HOSTILE)
    log.refuse(HOSTILE, HOSTILE, rule=HOSTILE, reason=HOSTILE)
    log.add("alert", HOSTILE, reason=HOSTILE, severity=HOSTILE, steps=[[1, HOSTILE], [99], 5])
    return log


def test_the_terminal_tells_the_story():
    blocks = pinfold("report", story().save()).split("\n\n")
    said = {block.split("\n")[0]: [" ".join(line.split()) for line in block.splitlines()[1:]]
            for block in blocks}
    assert re.match(r"1\. .*/\.env", said["Alerts"][1]) and "paste.test" in said["Alerts"][2]
    assert [line.split()[1] for line in said["Review before you run anything"]] == [
        "Makefile", "web/package.json"]
    assert said["Denied"] == ["1 write .envrc base:direnv"]
    assert said["Hosts and sockets"] == ["1 paste.test:443"]
    assert {"in build/ 180 new", "changed Makefile", "deleted old.c"} <= set(said["Changed"])
    assert not any("tmp" in line for line in said["Changed"])
    assert said["Ran"][0] == "21 /usr/bin/cc"


def to_review(log):
    blocks = pinfold("report", log.save()).split("\n\n")
    return [re.split("  +", line.strip())[:2] for block in blocks if block.startswith("Review")
            for line in block.splitlines()[1:]]


def test_what_is_listed_for_review():
    here = Path.cwd()
    Path("node_modules/a").mkdir(parents=True)
    Path("b").mkdir()
    Path("b/lib").symlink_to("../node_modules/a")
    Path("setup.py").touch()
    # After some hundreds of paths, a compiled table takes over from matching rule by rule.
    for filler in 0, 1000:
        log = Log(workspace=str(here), home=str(here.parent))

        def add(op, target, source=None, log=log, **fields):
            log.add(op, str(here / target), source=str(here / source) if source else "", **fields)

        for number in range(filler):
            add("create", f"{number}.o")
        add("setattr", "configure")
        add("write", "AGENTS.md", verdict="deny")
        add("write", "CLAUDE.md", verdict="would-deny")
        add("delete", here.parent / "other/Makefile")
        add("delete", "/tmp/scratch/Makefile")
        add("mkdir", ".circleci")
        add("setattr", ".buildkite", dir=True)
        add("rename", ".github/workflows", "plans", dir=True)
        add("symlink", "a/lib")
        add("rename", "b", "a", dir=True)
        add("create", "c/package.json")
        add("rename", "node_modules/c", "c", dir=True)
        add("create", ".github/actions/x.yml")
        add("rename", "aside", ".github", dir=True)
        add("rename", ".github", "aside", dir=True)
        for name in "setup.py", "build.rs":  # only the second is really gone
            add("create", name)
            add("delete", name)
        assert sorted(to_review(log)) == [
            ["changed", ".github/workflows/"], ["changed", "CLAUDE.md"], ["changed", "configure"],
            ["deleted", "~/other/Makefile"], ["link", "b/lib -> node_modules/a"],
            ["new", ".github/actions/x.yml"], ["new", "setup.py"]], to_review(log)


def test_it_says_when_there_is_too_much_to_review():
    log = Log()
    for number in range(10001):
        log.add("create", f"./.circleci/{number}")
    text = pinfold("report", log.save())
    assert "only the first 10000" in text and text.count("your CI runs it") == 10000


def test_a_long_log_is_counted_exactly():
    log = Log()
    for number in range(5000):
        for op, name in (("create", "scratch/{}"), ("delete", "scratch/{}"), ("create", "out/{}"),
                         ("write", "out/{}"), ("write", "src/{}")):
            log.add(op, "./" + name.format(number))
    log.add("delete", "./src/1")
    log.add("mkdir", "./gone")
    log.add("delete", "./gone", dir=True)
    log.add("write", "./top")
    log.seconds = 60
    log.add("write", "./.env", watched=True)
    log.seconds = 61
    log.add("write", "./src/2")
    assert changed(log) == ["in out/ 5000 new", "in src/ 4999 changed, 1 deleted", "changed top",
                            "changed .env"], changed(log)
    text = pinfold("report", log.save())
    assert "0:01:01 so far; 25007 records" in text and "Secrets read" in text, text
    with open("job.jsonl", "a") as damaged:
        print("garbage", file=damaged)
    assert "0:01:01 so far" in pinfold("report", "job.jsonl")


def kept_log():
    log = Log(workspace=str(Path.cwd()), home=str(Path.home()))
    log.add("write", str(Path.cwd() / "rewritten"))
    log.add("create", "/tmp/scratch.txt")
    log.seconds = 60
    log.add("end", "")
    return log


def changed(log):
    block = pinfold("report", log.save()).split("\nChanged\n")[1].split("\n\n")[0]
    return [" ".join(line.split()) for line in block.splitlines()]


def test_changes_come_from_the_logs_own_run():
    log = kept_log()
    for delay in -5, 65:
        keep(log, [("of-another-run", "a", None)], delay)
    assert changed(log) == ["changed rewritten", "new /tmp/scratch.txt"]
    keep(log, [("rewritten", "same", "same"), ("web/app.js", "a", "b"), ("gone\udcff", "a", None),
               *((f"web/node_modules/p{number}/index.js", None, "") for number in range(30))], 1)
    assert changed(log) == ["deleted gone\\xff", "changed web/app.js",
                            "packages web/node_modules/ 30 new", "new /tmp/scratch.txt"]


def test_the_terminal_gets_only_text():
    for command in "report", "log":
        text = pinfold(command, hostile().save())
        assert is_plain(text) and "\\x1b[2J\\x0a" in text


def test_the_page_replaces_no_other_file():
    Path("precious").write_text("kept")
    Path("page.html").symlink_to("precious")
    pinfold("report", story().save(), "--html", "page.html")
    assert Path("precious").read_text() == "kept"
    assert Path("page.html").stat().st_mode & 0o777 == 0o600
    assert "the log itself" in pinfold("report", "job.jsonl", "--html", "job.jsonl", status=1)
    assert "missing.jsonl" in pinfold("report", "missing.jsonl", "--html", "precious", status=1)
    assert Path("precious").read_text() == "kept"


def show(browser, log):
    pinfold("report", log.save(), "--html", "page.html")
    browser.open("page.html")


def rows(browser):
    return [int(seq) for seq in browser.each(".row", "dataset.seq")]


def assert_calm(browser):
    assert not browser.heard("Runtime.exceptionThrown", "Log.entryAdded",
                             "Page.javascriptDialogOpening")
    assert len(browser.heard("Network.requestWillBeSent")) == 1


def test_the_page_links_and_filters():
    log = story()
    (secret,), (sent,) = log.records[-2]["steps"]
    with Browser() as browser:
        show(browser, log)
        assert rows(browser)[0] == 0 and sent not in rows(browser)
        browser.click(".step:last-child")
        assert browser.each(".chosen", "dataset.seq") == [str(sent)]
        browser.click(".card .name")
        assert rows(browser) == [secret, sent, sent + 1]
        browser.click("#narrowed")
        browser.click("#refused")
        assert rows(browser) == [sent - 3, sent + 1]
        browser.click("#refused")
        browser.click("#search")
        browser.call("Input.insertText", text="BUILD 19.o")
        assert len(rows(browser)) == 2
        browser.click(".step")
        browser.drag("#timeline", 0.5, 0.55)
        assert 5 < len(rows(browser)) < 15 and 90 < rows(browser)[0] < 105
        browser.click("#show-tree")
        assert browser.each("#tree > details > details > summary") == ["101 bash -c make"]
        browser.click("#tree .leaf button")
        assert browser.each("#count") == [f"181 of {len(log.records)}"]
        assert_calm(browser)


def test_the_page_keeps_text_as_text():
    with Browser() as browser:
        show(browser, hostile())
        browser.click(".row")
        browser.click("#show-tree")
        assert len(rows(browser)) == 6
        assert not browser.each("img") and len(browser.each("script")) == 3
        for place in "h1", "#facts", ".card", ".line", "#tree", "#kind", ".row", "#detail":
            text = "".join(browser.each(place))
            assert is_plain(text) and "<img src=x onerror=alert(1)><!--" in text, place
        assert_calm(browser)


def test_the_page_shows_diffs_but_no_secret():
    token = "ghp_" + "aB3dE5" * 6
    log = kept_log()
    keep(log, [("a.c", "one\ntwo\n", f"one\n\t{HOSTILE}\n"), ("b\udcff<img>", None, "\0"),
               ("c", "moved\n", None), ("d", None, "moved\n"), ("long", None, "line\n" * 50000),
               (".env", "A=hunter2\n", "A=hunter3\n"), ("ci.sh", f"login {token}\n", None),
               *((f"node_modules/{number}", None, "installed") for number in range(7))])
    with Browser() as browser:
        show(browser, log)
        assert not re.search(f"hunter|{token}|installed", Path("page.html").read_text())
        browser.click("#show-files")
        assert browser.each(".file code") == [
            ".env", "a.c", "b\\xff<img>", "c -> d", "ci.sh", "long"]
        assert "7 files of packages" in browser.each("#files p")[0]
        assert "may hold a secret" in browser.each("#diff p")[0]
        browser.click(".file:nth-of-type(2)")
        assert browser.each(".removed") == ["-two"] and not browser.each("img")
        added = "".join(browser.each(".added"))
        assert is_plain(added) and added.startswith("+\t</script><img")
        browser.click(".file:last-child")
        assert "Cut short" in browser.each("#diff p")[0]
        assert 10000 < len(browser.each(".added")) < 20000
        assert_calm(browser)


def test_the_page_is_quick_with_100000_records():
    def cpu_seconds():
        metrics = browser.call("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "TaskDuration")

    log = story(100000)
    with Browser() as browser:
        browser.call("Performance.enable", timeDomain="threadTicks")
        for name, action, limit in [
            ("opening", lambda: show(browser, log), 3),
            ("searching", lambda: (browser.click("#search"),
                                   browser.call("Input.insertText", text="/99999.o")), 1),
            ("jumping", lambda: browser.click(".step:last-child"), 1),
            ("the tree", lambda: browser.click("#show-tree"), 1),
        ]:
            before = 0 if name == "opening" else cpu_seconds()
            action()
            took = cpu_seconds() - before
            print(f"# {name}: {took:.2f} s of the page's CPU time")
            assert took < limit
            assert name != "searching" or len(rows(browser)) == 1
        assert rows(browser)[-1] == len(log.records) - 1
        assert len(browser.each("*", "tagName")) < 1000
        assert_calm(browser)


def assert_complete(name, value):
    if isinstance(value, dict) and name != "unmapped":
        assert OBJECTS.get(name, set()) <= set(value), name
        for item in value.items():
            assert_complete(*item)


def test_ocsf_has_the_required_fields():
    log = story(10)
    log.refuse("signal", "pid:7")
    log.refuse("accept", "[2001:db8::1]:99", verdict="deny")
    log.records += hostile().records
    events = objects(pinfold("log", log.save(), "--ocsf"))
    assert [event["unmapped"] for event in events] == log.records
    assert {event["class_uid"] for event in events} == set(CLASSES)
    for event in events:
        assert BASE | CLASSES[event["class_uid"]] <= set(event), event
        assert event["type_uid"] == event["class_uid"] * 100 + event["activity_id"]
        assert event["category_uid"] == event["class_uid"] // 1000
        assert_complete("", event)

    first = {event["unmapped"]["op"]: event for event in reversed(events)}
    assert first["start"]["time"] == 1767607200000
    assert first["rename"]["file_result"]["name"] == "Makefile"
    assert first["accept"]["src_endpoint"] == {"ip": "2001:db8::1", "port": 99}
    assert [first[op]["disposition_id"] for op in ("read", "accept", "signal")] == [1, 2, 15]
    assert (first["signal"]["process"]["pid"], first["alert"]["severity_id"]) == (7, 4)
    assert first["alert"]["finding_info"]["related_events"][0] == {
        "uid": first["read"]["metadata"]["uid"]}


run(globals())
