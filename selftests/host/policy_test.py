#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""The schema and the reader agree; check, why and presets work with no module."""

import json
import os
import subprocess
from pathlib import Path

import jsonschema
import yaml

from harness import CHECKOUT, run

SCHEMA = json.loads((CHECKOUT / "policy/schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(SCHEMA)
EVERYTHING = CHECKOUT / "selftests/fuzz/seeds/policy/everything.yaml"


def pinfold(*arguments):
    return subprocess.run(["pinfold", *arguments], capture_output=True, text=True, check=False)


def check(text):
    Path("fuzz.yaml").write_text(text)
    return pinfold("check", "fuzz.yaml")


def expected_words(text):
    return set(check(text).stderr.partition("expected one of: ")[2].strip().split(", "))


def test_presets_are_valid_and_listed():
    listed = [line.split()[0] for line in pinfold("presets").stdout.splitlines()]
    presets = [path for path in CHECKOUT.glob("policy/*.yaml") if path.stem != "detections"]
    assert {"base", "strict", "service"} <= {path.stem for path in presets} <= set(listed)
    for path in presets + list(CHECKOUT.glob("policy/*/*.yaml")):
        VALIDATOR.validate(yaml.safe_load(path.read_text()))
    for path in presets:
        result = pinfold("check", path.stem)
        assert result.returncode == 0, result.stderr


def test_schema_and_reader_know_the_same_keys():
    top, defs = SCHEMA["properties"], SCHEMA["$defs"]
    places = {
        "%s": SCHEMA,
        "files: {deny: [%s]}": defs["entry"],
        "files: {protect: [%s]}": defs["protections"]["anyOf"][1]["anyOf"][1],
        "files: {guard: [%s]}": defs["guards"]["anyOf"][1],
        "network: {allow: [%s]}": defs["hosts"]["anyOf"][1]["anyOf"][1],
    }
    places.update({f"{key}: %s": top[key] for key in top if "properties" in top[key]})
    for place, schema in places.items():
        assert expected_words(place % "{qqqqqqqq: 1}") == set(schema["properties"]), place
        for key, value in schema["properties"].items():
            if "enum" in value:
                entry = "" if place == "%s" else "paths: a, "
                words = expected_words(place % f"{{{entry}{key}: qqqqqqqq}}")
                assert words == set(value["enum"]), key


def test_schema_and_reader_give_the_same_verdicts():
    good = [EVERYTHING.read_text(), pinfold("check", "--print", "strict").stdout]
    bad = [
        "version: 2",
        "files: [a]",
        "files: {read: [{name: a}]}",
        "files: {read: [{paths: a, name: a/b}]}",
        "files: {guard: [a]}",
        "env: {set: {A: [b]}}",
        "limits: {pids: 0}",
    ]
    for text in good + bad:
        result = check(text)
        assert (result.returncode == 0) == (text in good), (text, result.stderr)
        assert VALIDATOR.is_valid(yaml.safe_load(text)) == (text in good), text


def test_no_two_rules_of_base_share_a_reason():
    names = {}
    for rules in yaml.safe_load(pinfold("check", "--print").stdout)["files"].values():
        for rule in rules:
            assert names.setdefault(rule["reason"], rule["name"]) == rule["name"], rule


def test_why_names_the_rule():
    Path("p.yaml").write_text("network: {allow: ['*.example.org']}\nexec: {deny: [env]}")
    Path("link").symlink_to(".mcp.json")
    for arguments, status, verdict, rule in [
        (["write", "main.c"], 0, "allow", "base:workspace"),
        (["write", "link"], 1, "deny", "base:mcp-config"),
        (["--mode", "monitor", "write", "link"], 0, "would-deny", "base:mcp-config"),
        (["read", "~/.ssh/id_rsa"], 1, "deny", "base:ssh-keys"),
        (["exec", "env"], 1, "deny", "p:exec-deny"),
        (["connect", "A.example.org."], 0, "allow", "p:network"),
        (["connect", "a.example.org:22"], 1, "deny", "base:closed"),
        (["connect", "@name"], 1, "deny", "base:closed"),
    ]:
        result = pinfold("why", "--policy", "p.yaml", *arguments)
        assert (result.returncode, result.stdout.split()[:1]) == (status, [verdict]), result
        assert f"rule: {rule} (" in result.stdout, result
    assert pinfold("why", "connect", "a b").returncode == 2
    assert "\x1b" not in pinfold("why", "read", "\x1b[2J").stdout


def test_a_pipe_is_read_to_its_end():
    os.mkfifo("fifo.yaml")
    write = "sleep 1; echo 'files: {deny: [notes]}'"
    why = "pinfold why read notes --policy"
    for script in (f"{why} <({write})", f"({write}) | {why} /dev/stdin",
                   f"({write} >fifo.yaml) >&- 2>&- & {why} fifo.yaml"):
        result = subprocess.run(["bash", "-c", script], capture_output=True, text=True, check=False)
        assert (result.returncode, result.stdout.split()[:1]) == (1, ["deny"]), result
    assert pinfold("why", "read", "notes").returncode == 0
    assert "is a pipe" in check("extends: [fifo.yaml]").stderr


run(globals())
