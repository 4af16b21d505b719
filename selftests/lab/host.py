# SPDX-License-Identifier: GPL-2.0-only
"""Builds and runs the tests that need no module, on this machine and with sanitizers."""

import contextlib
import functools
import os
import signal
import subprocess
import tempfile
from pathlib import Path

from cache import BUILD, CHECKOUT, JOBS, TIED, Argv, LabError, call, locked
from suite import Test


@functools.cache
def make(variant: str, goal: Path | None) -> None:
    """Once only: to install the programs again would replace them under a running test."""
    folder = os.path.relpath(BUILD, CHECKOUT)
    call(["make", JOBS, f"O={folder}", f"sanitized-{variant}",
          f"GOALS={Path(folder, variant, goal) if goal else 'install-programs'}"])


def build(variant: str, goal: Path | None = None) -> None:
    with locked(BUILD / variant / "lock"):
        make(variant, goal)


def execute(argv: Argv, timeout: int, output: bytearray) -> int:
    prefix = BUILD / "asan/prefix"
    env = os.environ | {"PATH": f"{prefix}/bin:{prefix}/sbin:{os.environ['PATH']}",
                        "CMOCKA_MESSAGE_OUTPUT": "TAP", "UBSAN_OPTIONS": "print_stacktrace=1"}
    with tempfile.TemporaryFile() as log:
        process = subprocess.Popen([*TIED, *argv], cwd=CHECKOUT, env=env, stdin=subprocess.DEVNULL,
                                   stdout=log, stderr=log, start_new_session=True)
        try:
            return process.wait(timeout)
        except subprocess.TimeoutExpired:
            raise LabError(f"timed out after {timeout} s") from None
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
            log.seek(0)
            output += log.read()


def fuzz(test: Test, seconds: int, output: bytearray) -> int:
    name = test.path.stem.removesuffix("_fuzz")
    corpus = BUILD / "fuzz/corpus" / name
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = CHECKOUT / test.path.parent / "seeds" / name
    words = CHECKOUT / test.path.with_name(f"{name}.dict")
    argv: list[str | Path] = [BUILD / "fuzz" / test.path.with_suffix(""), "-timeout=60",
                              f"-max_total_time={seconds}", f"-artifact_prefix={corpus}-", corpus]
    argv += [seeds] if seeds.exists() else []
    argv += [f"-dict={words}"] if words.exists() else []
    status = execute(argv, test.timeout + seconds, output)
    output += f"\n1..1\n{'not ok' if status else 'ok'} 1 {name} survives fuzzing\n".encode()
    return status


def run(test: Test, fuzz_seconds: int, output: bytearray) -> int:
    program = test.path.with_suffix("")
    if test.path.parent.name == "fuzz":
        build("fuzz", program)
        return fuzz(test, fuzz_seconds, output)
    build("asan")
    if test.path.suffix != ".c":
        return execute([CHECKOUT / test.path], test.timeout, output)
    build("asan", program)
    return execute([BUILD / "asan" / program], test.timeout, output)
