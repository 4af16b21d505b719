# SPDX-License-Identifier: GPL-2.0-only
"""Asks an interactive bash or zsh, on a terminal, what Tab offers."""

import os
import pty
import re
import select
from pathlib import Path

SCRIPTS = Path.cwd() / "userspace/completion"
# Each lists every match, one a line, and leaves the command line alone.
SHELLS = {
    "bash": (["--norc"], f"""
        . /usr/share/bash-completion/bash_completion; . {SCRIPTS}/pinfold.bash
        bind 'set completion-display-width 0'; bind 'set completion-query-items 0'
        bind 'set page-completions off'; bind 'TAB: possible-completions'"""),
    "zsh": (["-f"], f"""
        fpath=({SCRIPTS} $fpath); autoload compinit; compinit -uD
        LISTMAX=9999; bindkey '^I' list-choices"""),
}


class Shell:
    def __init__(self, name):
        options, set_up = SHELLS[name]
        self.pid, self.terminal = pty.fork()
        if not self.pid:
            os.execvpe(name, [name, *options], {**os.environ, "TERM": "xterm", "COLUMNS": "300",
                                                "LINES": "300", "HISTFILE": "/dev/null"})
        self.type(f"PS1=; {'; '.join(set_up.strip().splitlines())}\n")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        os.close(self.terminal)
        os.waitpid(self.pid, 0)

    def type(self, keys):
        """Returns what the shell printed, once it waits for the next line."""
        os.write(self.terminal, f"{keys}\x15echo do''ne\n".encode())
        text = b""
        while not re.search(rb"done\r\n.*\x1b\[\?2004h", text, re.DOTALL):
            assert select.select([self.terminal], [], [], 60)[0], text
            text += os.read(self.terminal, 65536)
        return re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", " ", text.decode())

    def offers(self, line):
        """The words that Tab shows, among which are those of the line."""
        return set(self.type(line + "\t").split())
