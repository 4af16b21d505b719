# SPDX-License-Identifier: GPL-2.0-only
"""Serves a request handler on the remote machine, in the clear and over TLS."""

import http.server
import socketserver
import ssl
import threading
from pathlib import Path

ROOT = Path("/srv/remote")


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def reply(self, body, kind="text/plain", status=200, headers=()):
        self.send_response(status)
        for header in [("Content-Type", kind), ("Content-Length", len(body)), *headers]:
            self.send_header(*header)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def handle_any(self):
        body = self.read_body()
        with open(ROOT / "requests", "ab") as log:
            log.write(f"{self.command} {self.headers['Host']}{self.path} ".encode() + body + b"\n")
        self.answer(body)

    do_GET = do_HEAD = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True


def serve(handler):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(ROOT / "tls.crt", ROOT / "tls.key")
    threading.Thread(target=Server(("", 80), handler).serve_forever).start()
    secure = Server(("", 443), handler)
    secure.socket = context.wrap_socket(secure.socket, server_side=True,
                                        do_handshake_on_connect=False)
    secure.serve_forever()
