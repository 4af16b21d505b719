# SPDX-License-Identifier: GPL-2.0-only
"""The benchmark's parts that measure the proxy."""

from pathlib import Path

import samples
import swap
from guest import TOOLS, WORKSPACE, Argv, Cost, count, folder, least, started
from table import row, timed


def proxy() -> None:
    port, their_port = "7000", "7001"
    config = Path("/tmp/tinyproxy.conf")
    config.write_text(f'Port {their_port}\nListen 127.0.0.1\nLogFile "/tmp/tinyproxy.log"\n'
                      "LogLevel Connect\n")
    ours = ["pinfold", "run", "--host", f"localhost:{port}", "--host", "example.test", "--"]
    theirs = ["env", f"https_proxy=http://127.0.0.1:{their_port}"]

    def measure(launcher: Argv, connections: int, size: int) -> Cost:
        client: Argv = [*launcher, TOOLS / "traffic", port]
        return count([*client, str(connections), str(size)]).less(
            least([*client, "0", "0"]))

    with started(["sh", "-c", f"{TOOLS}/traffic {port} >/dev/null & server=$!; "
                  f"tinyproxy -dc {config} & sleep 1; echo; cat; kill $server $!"]):
        for name, connections, size in (("one stream of 256 MiB", 1, 256 << 20),
                                        ("1,000 connections of 1 KiB", 1000, 1024)):
            mine, other = (measure(side, connections, size) for side in (ours, theirs))
            row(f"proxy: {name}", f"{timed(mine)} ({mine.elapsed / other.elapsed:.2f} ×)",
                f"tinyproxy {timed(other)}", "at most 1 ×", mine.elapsed <= other.elapsed)


def credentials(debian: Path) -> None:
    site, port, their_port = samples.tls_site(folder(WORKSPACE / "site")), 8443, 7002
    with open("/etc/hosts", "a") as hosts:
        print("127.0.0.1 api.test", file=hosts)
    environment = ["env", f"TOKEN={swap.REAL}", f"SSL_CERT_FILE={site}/cert.pem"]
    hosts_flags = ["pinfold", "run", "--host", f"127.0.0.1:{port}"]
    ours = [*environment, *hosts_flags, "--credential", f"TOKEN=api.test:{port}", "--"]
    theirs = ["env", "TOKEN=placeholder", f"https_proxy=http://127.0.0.1:{their_port}",
              f"SSL_CERT_FILE={site}/mitmproxy-ca-cert.pem"]
    mitmdump = (f"LD_LIBRARY_PATH={debian}/usr/lib/x86_64-linux-gnu {debian}/usr/bin/python3.11 "
                f"{debian}/usr/bin/mitmdump "
                f"-p {their_port} -s {swap.__file__} --set confdir={site} --no-http2 "
                f"--set ssl_verify_upstream_trusted_ca={site}/cert.pem >mitmproxy.log")

    def measure(launcher: Argv, path: str, flags: str) -> Cost:
        def fetch(path: str) -> Argv:
            return [*launcher, "sh", "-c", f'curl -fsS --http1.1 {flags} --capath /none --cacert '
                    '"${NODE_EXTRA_CA_CERTS:-$SSL_CERT_FILE}" -H "Authorization: '
                    f'Bearer $TOKEN" "https://api.test:{port}/{path}" >/dev/null']

        one = least(fetch("small"), runs=2)
        return count(fetch(path)).less(one)

    with started(["sh", "-c", f"{debian}/usr/sbin/nginx -p {site} -c nginx.conf -e stderr & "
                  f"server=$!; {mitmdump} & until ss -Hlnt | grep -q :{their_port}; do "
                  "kill -0 $! || exit; sleep 1; "
                  "done; echo; cat; kill $server $!"]):
        for name, path, flags in (("one stream of 64 MiB", "large", ""),
                                  ("1,000 requests for 1 KiB", "small?[0-1000]", ""),
                                  ("100, each on a new connection", "small?[0-100]",
                                   "-H Connection:close")):
            mine, other, direct = (measure(side, path, flags)
                                   for side in (ours, theirs, environment))
            times = other.elapsed / mine.elapsed
            row(f"a credential: {name}", f"{timed(mine)} ({times:.1f} × as fast)",
                f"mitmproxy {timed(other)}; no proxy {timed(direct)}", "at least 5 × as fast",
                times >= 5)
    added = least([*ours, "true"]).less(least([*environment, *hosts_flags, "--", "true"]))
    row("what a credential adds to a launch", timed(added), "", "at most 5 M",
        added.instructions <= 5e6)
