# SPDX-License-Identifier: GPL-2.0-only
"""The forge, with what a credential is used for: an API, private registries and a token server."""

import base64
import json
import time
from urllib.parse import parse_qsl, unquote

import forge
import webserver

REPOSITORY = {"id": "R_shop", "name": "shop", "owner": {"login": "team"}, "hasIssuesEnabled": True,
              "viewerPermission": "WRITE", "defaultBranchRef": {"name": "main"}}
PULL = {"id": "PR_1", "number": 1, "url": "https://github.com/team/shop/pull/1", "state": "OPEN"}


def graphql(query):
    if "createPullRequest" in query:
        return {"createPullRequest": {"pullRequest": {"id": PULL["id"], "url": PULL["url"]}}}
    if "addComment" in query:
        return {"addComment": {"commentEdge": {"node": {"url": PULL["url"] + "#comment"}}}}
    if "pullRequests(" in query:
        return {"repository": {"pullRequests": {"nodes": []}, "defaultBranchRef": {"name": "main"}}}
    if "pullRequest(" in query:
        return {"repository": {"pullRequest": PULL}}
    return {"repository": REPOSITORY} if "repository(" in query else {}


class Api(forge.Forge):
    def is_logged_in(self):
        scheme, _, token = self.headers.get("Authorization", "").rpartition(" ")
        if scheme == "Basic":
            token = base64.b64decode(token).decode().partition(":")[2]
        return token == forge.TOKEN

    def answer(self, body):
        with open(webserver.ROOT / "headers", "a") as log:
            print(self.headers["Host"], self.path, *self.headers.values(), file=log)
        if self.path == "/echo":
            self.reply(str(self.headers).encode() + body)
        elif self.path == "/away":
            self.reply(b"", status=302, headers=[("Location", "https://other.test/landed")])
        elif self.path == "/events":
            self.events()
        elif self.path == "/v1/oauth/token":
            self.renew(json.loads(body))
        elif self.path == "/token":
            self.renew(dict(parse_qsl(body.decode())))
        elif self.path == "/crates/config.json":
            config = {"dl": "https://private.test/dl", "auth-required": True}
            self.reply(json.dumps(config).encode(), status=200 if self.is_logged_in() else 401)
        elif self.headers["Host"] in ("private.test", "api.github.com") and not self.is_logged_in():
            self.reply(b"", status=401, headers=[("WWW-Authenticate", "Basic")])
        elif self.path.startswith("/files/"):
            file = webserver.ROOT / unquote(self.path[1:])
            found = file.is_file()
            self.reply(file.read_bytes() if found else b"", status=200 if found else 404)
        elif self.path == "/crates/gr/ee/greet":
            self.reply(json.dumps({"name": "greet", "vers": "1.0.0", "deps": [], "features": {},
                                   "cksum": "0" * 64}).encode())
        elif self.path == "/graphql":
            self.reply(json.dumps({"data": graphql(json.loads(body)["query"])}).encode(),
                       "application/json")
        else:
            super().answer(body)

    def events(self):
        """Sends each event only once the client has asked for /seen/N about the one before."""
        self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
        for number in range(3):
            self.wfile.write(b"2\r\n%d\n\r\n" % number)
            while f"/seen/{number}" not in (webserver.ROOT / "headers").read_text():
                time.sleep(0.1)
        self.wfile.write(b"0\r\n\r\n")

    def renew(self, request):
        """A refresh token works once, and the answer is slow enough for two runs to meet."""
        renewals = webserver.ROOT / "renewals"
        serial = len(renewals.read_text().split())
        if request["refresh_token"] != f"real-refresh-{serial}":
            return self.reply(b'{"error": "invalid_grant"}', status=400)
        renewals.write_text("renewed " * (serial + 1))
        time.sleep(1)
        self.reply(json.dumps({"access_token": f"real-access-{serial + 1}", "expires_in": 3600,
                               "refresh_token": f"real-refresh-{serial + 1}"}).encode())


webserver.serve(Api)
