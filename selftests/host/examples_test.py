#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What can be checked of the manual without a guest. e2e/examples_test.py runs its commands."""

import json
import re
from pathlib import Path

import jsonschema
import yaml
from examples import CHECKOUT, PAGES, examples
from harness import pinfold, run
from stored import Log

EXAMPLES = [example for page in PAGES for example in examples(page)]
MARKDOWN = [page for page in PAGES if page.suffix == ".md"]
NOT_EXAMPLES = ["text", "json", "markdown", "diff"]
SCHEMA = jsonschema.Draft202012Validator(json.loads((CHECKOUT / "policy/schema.json").read_text()))


def yaml_examples(detections):
    found = [example for example in EXAMPLES if example.language == "yaml" and detections ==
             isinstance(yaml.safe_load(example.text).get("detections"), list)]
    assert found
    return found


def test_policies_compile_and_meet_the_schema():
    for example in yaml_examples(detections=False):
        file = Path(f"{example.place}.yaml".replace(":", "-"))
        file.write_text(example.text)
        pinfold("check", file)
        assert SCHEMA.is_valid(yaml.safe_load(example.text)), example.place


def test_detections_load():
    file = Path.home() / ".config/pinfold/detections.yaml"
    file.parent.mkdir(parents=True)
    for example in yaml_examples(detections=True):
        file.write_text(example.text)
        pinfold("log", "--replay", Log().save())


def test_each_example_is_run_somewhere():
    for example in EXAMPLES:
        for tests in example.markers.get("run by", []):
            for test in tests.split():
                assert (CHECKOUT / test).exists(), f"{example.place}: there is no {test}"
        assert (example.is_shell or example.language in ("yaml", *NOT_EXAMPLES) or
                {"run by", "save as"} & set(example.markers)), f"nothing runs {example.place}"


def test_commands_in_the_prose_exist():
    usages = {command: pinfold("help", command)
              for command in re.findall(r"^  (\S+)", pinfold("--help"), re.MULTILINE)}
    for page in MARKDOWN:
        for command, rest in re.findall(r"`pinfold ([a-z]+)([^`]*)`", page.read_text()):
            assert command in usages, (page.name, command)
            for option in re.findall(r"--[a-z-]+", rest.partition(" -- ")[0]):
                assert option in usages[command] + "--help", (page.name, command, option)


run(globals())
