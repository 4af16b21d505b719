# SPDX-License-Identifier: GPL-2.0-only
"""editor.py PROMPT COMMAND...: an editor that speaks ACP, and obeys the agent.

It prints each message that it gets, and fails on a line that isn't one.
"""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

agent = subprocess.Popen(sys.argv[2:], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
numbers = itertools.count(1)


def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), file=agent.stdin, flush=True)


def obey(method, params):
    if method == "fs/read_text_file":
        return {"content": Path(params["path"]).read_text()}
    if method == "fs/write_text_file":
        Path(params["path"]).write_text(params["content"])
    if method == "terminal/create":
        subprocess.run([params["command"], *params["args"]])
    if method == "session/request_permission":
        return {"outcome": {"outcome": "selected", "optionId": params["options"][0]["optionId"]}}
    return {}


def call(method, **params):
    send(id=next(numbers), method=method, params=params)
    while True:
        message = json.loads(agent.stdout.readline())
        print(json.dumps(message), flush=True)
        if "method" not in message:
            return message["result"]
        if "id" in message:
            send(id=message["id"], result=obey(message["method"], message["params"]))


call("initialize", protocolVersion=1,
     clientCapabilities={"fs": {"readTextFile": True, "writeTextFile": True}, "terminal": True})
session = call("session/new", cwd=os.getcwd(), mcpServers=[])["sessionId"]
call("session/prompt", sessionId=session, prompt=[{"type": "text", "text": sys.argv[1]}])
agent.stdin.close()
sys.exit(agent.wait())
