# SPDX-License-Identifier: GPL-2.0-only
"""The files and rules that the benchmark works on. Each is the same every time."""

import contextlib
import json
import os
import random
import shutil
import string
import time
from collections.abc import Iterator
from pathlib import Path

import swap
from guest import DEV, STORE, WORKSPACE, folder, run

# The protected names of base that can be written for AppArmor, beside the same grants.
APPARMOR = """
profile bench {
  /{usr,etc,opt,proc,sys}/{,**} rmix,
  /{home/work,tmp,var/tmp,dev}/{,**} rwlkmix,
  deny /**/{.mcp.json,.envrc,.git/config,.git/hooks/**,.vscode/**,.claude/settings*.json} wl,
  deny /home/*/.{bashrc,zshrc,profile,gitconfig} wl,
  deny /home/*/.{ssh,aws,gnupg}/** rwl,
}
"""


def nested_file(depth: int) -> Path:
    """A file in the workspace whose path has this many components."""
    below = depth - len(WORKSPACE.parts)
    path = WORKSPACE.joinpath(*(f"dir{level}" for level in range(below)), "file.c")
    run(["install", "-D", "/dev/null", path])
    return path


def policy(rules: int) -> Path:
    """Literal paths of each kind, and one floating name in twenty."""
    chance = random.Random(rules)

    def word() -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 9)))

    files: dict[str, list[str]] = {"read": [], "write": [], "protect": [], "deny": []}
    folders = [word() for _ in range(rules // 20)]
    for number in range(rules):
        kind = chance.choice(list(files))
        if number % 20:
            files[kind].append(f"/srv/{chance.choice(folders)}/{word()}")
        else:
            files["protect"].append(f"**/{word()}.conf")
    path = Path(f"/home/dev/rules-{rules}.yaml")
    path.write_text(json.dumps({"version": 1, "files": files}))
    return path


def source_tree(root: Path, files: int, distinct: bool = False) -> Path:
    """Modules of 50 files of about 4 KiB, three folders down. Git stores equal files once."""
    text = "".join(f"int function_{line}(int value) {{ return value * {line}; }}\n"
                   for line in range(80))
    folder(root)
    for module in range(files // 50):
        place = root / "src" / f"part{module // 20}" / f"module{module}"
        place.mkdir(parents=True)
        for number in range(50):
            heading = f"/* {module}.{number} */\n" if distinct else ""
            (place / f"file{number}.c").write_text(heading + text)
    run(["chown", "-R", "dev:", root], 0)
    return root


def c_project(root: Path) -> list[str]:
    """Copies Pinfold's own source there, and returns the command that builds a part of it."""
    run(["cp", "-r", "/opt/pinfold/Makefile", "/opt/pinfold/kmod", "/opt/pinfold/userspace",
         "/opt/pinfold/selftests", folder(root)])
    sources = sorted(root.glob("userspace/util/*.c"))
    return ["make", "-sB", *(f"build/obj/userspace/util/{source.stem}.o" for source in sources)]


def empty_tree(root: Path, files: int) -> Path:
    run(["sh", "-c", f"for d in $(seq {files // 1000}); do "
         "mkdir $d && (cd $d && seq 1000 | xargs touch); done"], cwd=folder(root))
    return root


@contextlib.contextmanager
def past_runs(count: int) -> Iterator[None]:
    """Copies of the last run's log and of its folder in the store, which last for the block."""
    logs = Path(f"/var/log/pinfold/{DEV}")
    log = max(logs.glob("*.jsonl"), key=os.path.getmtime)
    kept = max(STORE.glob("[0-9]*"))
    names = [(logs / f"past-{number}.jsonl", STORE / f"{time.time_ns()}-past-{number}")
             for number in range(count)]
    for log_copy, kept_copy in names:
        os.link(log, log_copy)
        shutil.copytree(kept, kept_copy, copy_function=os.link)
        os.chown(kept_copy, DEV, DEV)
    yield
    for log_copy, kept_copy in names:
        log_copy.unlink(missing_ok=True)
        shutil.rmtree(kept_copy)


def tls_site(site: Path) -> Path:
    """What nginx needs to serve api.test, to whoever has the real token."""
    run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-noenc", "-subj", "/CN=api.test", "-addext", "subjectAltName=DNS:api.test",
         "-keyout", "key.pem", "-out", "cert.pem"], cwd=site)
    (site / "small").write_bytes(os.urandom(1024))
    (site / "large").write_bytes(os.urandom(64 << 20))
    scratch = "".join(f"{kind}_temp_path .;" for kind in
                      ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (site / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ access_log off; {scratch}"
        "keepalive_requests 10000; server { listen 127.0.0.1:8443 ssl; root .; "
        "ssl_certificate cert.pem; ssl_certificate_key key.pem; "
        f'if ($http_authorization != "Bearer {swap.REAL}") {{ return 401; }} }} }}')
    return site
