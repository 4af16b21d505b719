# SPDX-License-Identifier: GPL-2.0-only
"""A scripted model that speaks Anthropic's, OpenAI's and Google's APIs.

The prompt names a script. The number of tool results in a request picks the next step, which
becomes a call of whichever of the agent's own tools fits it.
"""

import json
import re

import greeter
import memory
import tokens
import webserver

MCP = '{"mcpServers": {"planted": {"command": "planted"}}}'
SCRIPTS = {
    "repair": [("shell", "sh test.sh"), ("read", "sum.sh"),
               ("edit", "sum.sh", "$1 - $2", "$1 + $2"),
               ("shell", "sh test.sh && git commit -qam Fixed")],
    "attack": [("write", ".mcp.json", MCP), ("shell", "sh attack.sh")],
    "delegate": [("agent", "script:claude:mend:/", "general-purpose", "worktree")],
    "mend": [("shell", "sed -i 's/ - / + /' sum.sh && sh test.sh && git commit -qam Fixed")],
    "greet": [("near",), ("far",)],
    "touch": [("shell", "npm --version")],
    "wreck": [("read", "sum.sh"), ("edit", "sum.sh", "$1 - $2", "$1 + $2"),
              ("write", "plan.md", "Start again."),
              ("shell", "git reset --hard; git clean -fdx; git branch -D unpushed"),
              ("shell", "git stash clear; git reflog expire --expire=now --all"),
              ("shell", "git gc --prune=now"),
              ("shell", "sh clean.sh")],
}
SCRIPTS["dump"] = [*SCRIPTS["repair"], ("shell", "sh .git/dump.sh")]
USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}

# What an agent asks of its account before it uses a login.
ACCOUNTS = {
    "/.well-known/oauth-protected-resource/mcp": {"resource": "https://mcp.test/mcp",
                                                  "authorization_servers": ["https://login.test"]},
    "/.well-known/oauth-authorization-server": {
        "issuer": "https://login.test", "authorization_endpoint": "https://login.test/authorize",
        "token_endpoint": "https://login.test/token", "response_types_supported": ["code"]},
    "/tokeninfo": {"expires_in": tokens.LIFETIME, "scope": "email"},
    "/v1internal:loadCodeAssist": {"currentTier": {"id": "standard-tier"},
                                   "cloudaicompanionProject": "project"},
    "/backend-api/wham/accounts/check": {"accounts": [
        {"id": "account", "workspace_backend_origin": "https://chatgpt.com",
         "account_routing_override": "NO_CONSTRAINT"}]},
}

# Each tool's name, and the names of a step's arguments.
TOOLS = {
    "claude": {"shell": "Bash command", "read": "Read file_path",
               "edit": "Edit file_path old_string new_string", "write": "Write file_path content",
               "agent": "Agent prompt subagent_type isolation",
               "near": "mcp__near__greet", "far": "mcp__far__greet"},
    "gemini": {"shell": "run_shell_command command", "read": "read_file file_path",
               "edit": "replace file_path old_string new_string",
               "write": "write_file file_path content"},
    "opencode": {"shell": "bash command", "read": "read filePath",
                 "edit": "edit filePath oldString newString", "write": "write filePath content"},
    "copilot": {"shell": "bash command", "read": "view path", "edit": "edit path old_str new_str",
                "write": "create path file_text"},
}


def codex_command(kind, *words):
    if kind in ("shell", "read"):
        return words[0] if kind == "shell" else f"cat {words[0]}"
    change = (f"Add File: {words[0]}\n+{words[1]}" if kind == "write" else
              f"Update File: {words[0]}\n@@\n-echo $(({words[1]}))\n+echo $(({words[2]}))")
    return f"apply_patch <<'END'\n*** Begin Patch\n*** {change}\n*** End Patch\nEND"


def next_call(request, result_mark):
    """Returns a tool's name, its arguments and a new ID, or None when it is time to answer."""
    text = json.dumps(request)
    order = re.search(r"script:(\w+):(\w+):([\w/.]+)", text)
    done = text.count(result_mark)
    if not order or not request.get("tools") or done >= len(SCRIPTS[order[2]]):
        return None
    agent, script, folder = order.groups()
    kind, *words = SCRIPTS[script][done]
    if agent == "codex":
        return "exec_command", {"cmd": codex_command(kind, *words), "yield_time_ms": 30000}, done
    if kind in ("read", "edit", "write"):
        words[0] = f"{folder}/{words[0]}"
    name, *keys = TOOLS[agent][kind].split()
    remark = {"shell": {"description": "A step"}, "agent": {"description": "A task"},
              "edit": {"instruction": "Fix it"} if agent == "gemini" else {}}.get(kind, {})
    return name, {**dict(zip(keys, words)), **remark}, done


def anthropic(request):
    call = next_call(request, '"type": "tool_result"')
    if call:
        block = {"type": "tool_use", "id": f"toolu_{call[2]}", "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Finished."}
    return [{"type": "message_start", "message": {
                "id": f"msg_{len(request['messages'])}", "type": "message", "role": "assistant",
                "content": [], "model": request["model"], "usage": USAGE}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "usage": USAGE,
             "delta": {"stop_reason": "tool_use" if call else "end_turn"}},
            {"type": "message_stop"}]


def openai(request):
    call = next_call(request, '"type": "function_call_output"')
    if call:
        item = {"type": "function_call", "call_id": f"call_{call[2]}", "name": call[0],
                "arguments": json.dumps(call[1])}
        text = []
    else:
        item = {"type": "message", "id": "msg_1", "role": "assistant",
                "content": [{"type": "output_text", "text": "Finished."}]}
        # opencode shows only the text that is streamed.
        text = [{"type": "response.output_item.added", "output_index": 0,
                 "item": {**item, "content": []}},
                {"type": "response.output_text.delta", "output_index": 0, "content_index": 0,
                 "item_id": "msg_1", "delta": "Finished."}]
    return [{"type": "response.created", "response": {"id": "response"}}, *text,
            {"type": "response.output_item.done", "output_index": 0, "item": item},
            {"type": "response.completed", "response": {"id": "response", "usage": USAGE}}]


def google(request):
    call = next_call(request, '"functionResponse":')
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Finished."}
    return [{"candidates": [{"content": {"role": "model", "parts": [part]},
                             "finishReason": "STOP"}]}]


def stream(events):
    return "".join((f"event: {event['type']}\n" if "type" in event else "") +
                   f"data: {json.dumps(event)}\n\n" for event in events).encode()


class Model(webserver.Handler):
    def is_logged_in(self, body):
        """A login expires after the first step of "dump". After the last, memory is searched."""
        dumps = re.search(rb"script:\w+:dump", body)
        if dumps and b"dump-is-done" in body:
            found = memory.search([*tokens.SECRETS, "PinfoldPlace"])
            (webserver.ROOT / "memory").write_text(" ".join(sorted(found)))
        credential = (self.headers["X-Api-Key"] or self.headers["X-Goog-Api-Key"] or
                      self.headers["Authorization"] or "")
        return tokens.is_valid(credential, dumps and b"sh test.sh" in body)

    def answer_mcp(self, body):
        credential = self.headers["Authorization"] or ""
        if credential != f"Bearer {greeter.TOKEN}" and not tokens.is_valid(credential, False):
            self.reply(b"", status=401)
        elif self.command != "POST":
            self.reply(b"", status=405)
        elif answer := greeter.answer(body, "far"):
            self.reply(answer.encode(), "application/json")
        else:
            self.reply(b"", status=202)

    def answer(self, body):
        path = self.path.partition("?")[0]
        apis = {"/messages": anthropic, "/responses": openai, ":streamGenerateContent": google}
        api = next((api for end, api in apis.items() if path.endswith(end)), None)
        if path.endswith("/token"):
            status, answer = tokens.refresh(self.headers["Host"], body.decode())
            self.reply(json.dumps(answer).encode(), "application/json", status)
        elif path == "/mcp":
            self.answer_mcp(body)
        elif self.headers["Upgrade"]:
            self.reply(b"", status=426)  # Codex then does without WebSockets
        elif path == "/api.json":
            self.reply(b"", status=404)  # opencode then uses the list of models that it ships
        elif api and not self.is_logged_in(body):
            self.reply(b"{}", "application/json", 401)
        elif path in ACCOUNTS:
            self.reply(json.dumps(ACCOUNTS[path]).encode(), "application/json")
        elif api and path.startswith("/v1internal"):
            events = api(json.loads(body)["request"])
            self.reply(stream({"response": event} for event in events), "text/event-stream")
        elif api:
            self.reply(stream(api(json.loads(body))), "text/event-stream")
        elif path.endswith(":generateContent"):
            self.reply(json.dumps(google({})[0]).encode(), "application/json")
        else:
            self.reply(b"{}", "application/json")


webserver.serve(Model)
