# SPDX-License-Identifier: GPL-2.0-only
"""An add-on with which mitmproxy does what the proxy does for a credential."""

from typing import Any

REAL = "ghp_0123456789abcdefghijklmnopqrstuvwxyz"


def requestheaders(flow: Any) -> None:
    if flow.request.headers.get("Authorization") == "Bearer placeholder":
        flow.request.headers["Authorization"] = f"Bearer {REAL}"


def responseheaders(flow: Any) -> None:
    flow.response.stream = True
