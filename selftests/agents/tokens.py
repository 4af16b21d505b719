# SPDX-License-Identifier: GPL-2.0-only
"""A scripted token server, at which a refresh token works once.

Its state is the file of renewals, so a test starts afresh by emptying that.
"""

import base64
import json
import re
import threading
import time
from pathlib import Path

RENEWALS = Path("/srv/remote/renewals")
# Google's library keeps the old refresh token whatever the server answers, so Google can't rotate.
NEVER_ROTATES = "oauth2.googleapis.com"
LIFETIME = 86400
KEY = "dummy-key-of-the-tests"
SIGNATURE = base64.urlsafe_b64encode(b'"real-signature"').decode().rstrip("=")
SECRETS = [KEY, SIGNATURE, "real-refresh-"]
LOCK = threading.Lock()


def token(serial, lifetime=LIFETIME):
    claims = {"serial": serial, "exp": int(time.time()) + lifetime, "email": "dev@example.test",
              "https://api.openai.com/auth": {"chatgpt_account_id": "account",
                                              "chatgpt_user_id": "user",
                                              "chatgpt_plan_type": "plus"}}
    return ".".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")
                    for part in ({"alg": "none"}, claims, "real-signature"))


def is_valid(credential, midway):
    """With midway, the login's first token has expired."""
    if not credential.endswith(SIGNATURE):
        return credential.endswith(KEY)
    claims = json.loads(base64.urlsafe_b64decode(credential.split(".")[1] + "=="))
    return claims["exp"] > time.time() and not (midway and claims["serial"] == 0)


def refresh(host, body):
    """Returns the status and the answer."""
    with LOCK, RENEWALS.open("a") as renewals:
        serial = 0 if host == NEVER_ROTATES else RENEWALS.read_text().count("renewed")
        if re.findall(r"real-refresh-(\d+)", body) != [str(serial)]:
            print("refused", body, file=renewals)
            return 400, {"error": "invalid_grant"}
        print("renewed", serial, file=renewals)
    answer = {"access_token": token(serial + 1), "id_token": token(serial + 1),
              "expires_in": LIFETIME, "scope": "user:inference user:profile"}
    if host != NEVER_ROTATES:
        answer["refresh_token"] = f"real-refresh-{serial + 1}"
    return 200, answer
