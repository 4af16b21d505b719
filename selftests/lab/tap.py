# SPDX-License-Identifier: GPL-2.0-only
"""Judges what a test printed. Only a complete plan of plain passes is a success."""

import re
from dataclasses import dataclass, field

PLAN = re.compile(r"1\.\.(\d+)")
RESULT = re.compile(r"(not )?ok(\s|$)")
NOT_RUN = re.compile(r"#\s*(SKIP|TODO|XFAIL)\b", re.IGNORECASE)


@dataclass
class Outcome:
    passed: int = 0
    failures: list[str] = field(default_factory=list)


def judge(output: str, status: int) -> Outcome:
    outcome = Outcome()
    planned = 0
    for line in output.split("\n"):
        if plan := PLAN.match(line):
            planned += int(plan[1])  # cmocka prints one for each group
        elif result := RESULT.match(line):
            if result[1] or NOT_RUN.search(line):
                outcome.failures.append(line)
            else:
                outcome.passed += 1
        elif line.startswith("Bail out!"):
            return Outcome(outcome.passed, [*outcome.failures, line])

    ran = outcome.passed + len(outcome.failures)
    if not planned:
        outcome.failures.append("no plan, or an empty one")
    elif ran != planned:
        outcome.failures.append(f"planned {planned} tests, ran {ran}")
    if status and not outcome.failures:
        outcome.failures.append(f"exit status {status}")
    return outcome
