# SPDX-License-Identifier: GPL-2.0-only
"""The examples in the README, the manual and the man pages. lab.md explains the markers."""

import re
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
PAGES = [CHECKOUT / "README.md", *sorted(CHECKOUT.glob("Documentation/*.md")),
         *sorted(CHECKOUT.glob("Documentation/man/*"))]
MARKERS = ["run by", "given", "as root", "fails with", "prints this", "save as", "not run:"]
SHELL = ["", "sh", "console"]

MARKDOWN = re.compile(r"^<!-- test: (?P<marker>.*) -->$"
                      r"|^(?P<indent> *)```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^ *```$"
                      r"|(?<=\n\n)(?P<indented>(?: {4}.*\n+)+)", re.MULTILINE)
ROFF = re.compile(r'^\.\\" test: (?P<marker>.*)$|^\.EX\n(?P<roff>(?s:.*?))^\.EE$', re.MULTILINE)


@dataclass
class Example:
    place: str
    language: str
    text: str
    markers: dict[str, list[str]] = field(default_factory=dict)

    @property
    def is_shell(self):
        return self.language in SHELL

    @property
    def commands(self):
        return "\n".join(self.lines(typed=True)) if self.text.startswith("$ ") else self.text

    def lines(self, typed):
        """Of a transcript: those that were typed, or those that were printed."""
        return [line.removeprefix("$ ") for line in self.text.splitlines()
                if line.startswith("$ ") == typed]


def language_and_text(found):
    if found.re is ROFF:
        text = found["roff"].replace("\\-", "-").replace("\\(ti", "~")
        return "yaml" if text.startswith("version:") else "sh", text
    return found["language"] or "", textwrap.dedent(found["fenced"] or found["indented"])


def examples(page):
    source = page.read_text()
    markers = {}
    for found in (MARKDOWN if page.suffix == ".md" else ROFF).finditer(source):
        place = f"{page.name}:{source[:found.start()].count(chr(10)) + 1}"
        if marker := found["marker"]:
            name = next((name for name in MARKERS if marker.startswith(name)), None)
            assert name, f"{place}: a marker begins with one of {MARKERS}"
            markers.setdefault(name, []).append(marker.removeprefix(name).strip())
        else:
            language, text = language_and_text(found)
            yield Example(place, language, text.strip("\n") + "\n", markers)
            markers = {}
