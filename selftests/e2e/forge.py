# SPDX-License-Identifier: GPL-2.0-only
"""An npm registry and a Python index with one package each, and git over HTTP with a token."""

import base64
import io
import json
import subprocess
import sys
import tarfile
import zipfile

import webserver

TOKEN = sys.argv[1]
WHEEL = "greet-1.0-py3-none-any.whl"
MANIFEST = {"name": "greet", "version": "1.0.0"}


def tarball():
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in ("package.json", json.dumps(MANIFEST)), ("index.js", "// hello"):
            entry = tarfile.TarInfo(f"package/{name}")
            entry.size = len(text)
            tar.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def wheel():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("greet.py", "# hello")
        for name, text in [("METADATA", "Metadata-Version: 2.1\nName: greet\nVersion: 1.0\n"),
                           ("WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n"),
                           ("RECORD", "")]:
            archive.writestr(f"greet-1.0.dist-info/{name}", text)
    return packed.getvalue()


class Forge(webserver.Handler):
    def answer(self, body):
        if ".git/" in self.path:
            self.git(body)
        elif self.path == "/npm/greet":
            version = {**MANIFEST, "dist": {"tarball": f"https://{self.headers['Host']}/greet.tgz"}}
            self.reply(json.dumps({"name": "greet", "dist-tags": {"latest": "1.0.0"},
                                   "versions": {"1.0.0": version}}).encode(), "application/json")
        elif self.path.endswith(".tgz"):
            self.reply(tarball())
        elif self.path == "/simple/greet/":
            self.reply(f'<a href="/{WHEEL}">{WHEEL}</a>'.encode(), "text/html")
        elif self.path.endswith(".whl"):
            self.reply(wheel())
        else:
            self.reply(b"{}" if self.path.startswith("/npm/") else b"hello\n")

    def git(self, body):
        login = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic "))
        if not login.decode().endswith(f":{TOKEN}"):
            self.reply(b"", status=401, headers=[("WWW-Authenticate", "Basic")])
            return
        path, _, query = self.path.partition("?")
        output = subprocess.run(
            ["git", "http-backend"], input=body, stdout=subprocess.PIPE, user="dev",
            env={"PATH": "/usr/bin", "GIT_PROJECT_ROOT": webserver.ROOT, "GIT_HTTP_EXPORT_ALL": "",
                 "REMOTE_USER": "dev", "REQUEST_METHOD": self.command, "PATH_INFO": path,
                 "QUERY_STRING": query, "CONTENT_TYPE": self.headers["Content-Type"] or ""}).stdout
        head, _, content = output.partition(b"\r\n\r\n")
        self.reply(content, dict(line.split(": ") for line in head.decode().splitlines())
                   ["Content-Type"])


if __name__ == "__main__":
    webserver.serve(Forge)
