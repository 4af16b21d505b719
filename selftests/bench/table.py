# SPDX-License-Identifier: GPL-2.0-only
"""The rows of the benchmark's table."""

from collections.abc import Callable

from guest import Cost


def row(measure: str, ours: str, beside: str, target: str, met: bool) -> None:
    print(f"| {measure} | {ours} | {beside} | {target} | {'yes' if met else '**no**'} |",
          flush=True)


def comparison(measure: str, beside: str) -> None:
    print(f"| {measure} |  | {beside} |  |  |", flush=True)


def millions(instructions: float) -> str:
    return f"{instructions / 1e6:,.1f} M"


def timed(cost: Cost) -> str:
    return f"{millions(cost.instructions)} in {cost.elapsed / 1e6:,.0f} ms"


def overhead(measure: str, ours: float, bare: float, limit: float) -> None:
    text: Callable[[float], str] = millions if bare > 1e7 else "{:,.0f}".format
    row(measure, f"{text(ours)} ({ours / bare - 1:+.2%})", f"no module: {text(bare)}",
        f"at most +{limit:.0%}", ours / bare - 1 <= limit)
