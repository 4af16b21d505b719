#!/usr/bin/python3
# SPDX-License-Identifier: GPL-2.0-only
"""What the agents' presets open, and what base keeps from them."""

import os
import re
import subprocess
from pathlib import Path

import yaml

from harness import CHECKOUT, pinfold, run

AGENTS = ["claude", "codex", "gemini", "opencode", "copilot", "cursor", "aider"]
HOME = "/home/nobody"  # the harness's is in /tmp, where a label may write


def rules(operation, targets, *flags):
    """Returns, for each target, "allow" or the rule that denies it."""
    words = targets.split()
    text = subprocess.run(["pinfold", "why", *flags, operation, *words], capture_output=True,
                          text=True, check=False, env=os.environ | {"HOME": HOME}).stdout
    found = re.findall(r"^(allow|deny) .*\n(?:  .*\n)*?\s+rule: (\S+)", text, re.MULTILINE)
    assert len(found) == len(words), text
    return {word: rule if verdict == "deny" else verdict
            for word, (verdict, rule) in zip(words, found)}


def expect(rule, operation, targets, *flags):
    found = rules(operation, targets, *flags)
    assert set(found.values()) == {rule}, found


def test_token_hosts_outlast_a_taint():
    for agent, hosts in {
        "claude": ["platform.claude.com"],
        "codex": ["auth.openai.com"],
        "gemini": ["oauth2.googleapis.com", "aiplatform.googleapis.com"],
        "opencode": ["auth.openai.com", "chatgpt.com", "*.githubcopilot.com", "models.opencode.ai"],
    }.items():
        network = yaml.safe_load(pinfold("check", "--print", agent, "strict"))["network"]
        assert all(repr(host) in repr(network["model"]) for host in hosts), network


def test_copilot_keeps_its_model_and_no_forge_after_a_taint():
    network = yaml.safe_load(pinfold("check", "--print", "copilot", "strict"))["network"]
    for host in "*.githubcopilot.com", "copilot-proxy.githubusercontent.com":
        assert repr(host) in repr(network["model"]), network
    for host in "github.com", "api.github.com", "*.ghe.com":
        assert repr(host) not in repr(network["model"]), network


def test_copilot_reaches_a_tenant():
    expect("allow", "connect", "api.acme.ghe.com copilot-api.acme.ghe.com", "--policy", "copilot")


def test_no_agent_reads_its_own_login():
    for agent, login in {"claude": "~/.claude/.credentials.json", "codex": "~/.codex/auth.json",
                         "gemini": "~/.gemini/oauth_creds.json"}.items():
        verdicts = rules("read", login, "--policy", agent, "--mode", "essential")
        assert "allow" not in verdicts.values()


def test_what_each_credential_may_ask_for():
    subprocess.run("git init -q && git remote add origin git@github.com:team/shop.git && "
                   "git remote add upstream https://github.com/base/shop && "
                   "git remote add lab ssh://git@gitlab.com:22/a/b/c.git", shell=True, check=True)
    for preset, verdict, requests in [
        ("github", "allow", ["GET api.github.com/user", "POST api.github.com/repos/base/shop/pulls",
                             "POST github.com/any/one.git/git-upload-pack",
                             "POST github.com/team/shop.git/git-receive-pack"]),
        ("github", "deny", ["POST github.com/base/shop.git/git-receive-pack",
                            "PUT api.github.com/repos/team/shop/pulls/1/merge",
                            "POST api.github.com/gists",
                            "POST uploads.github.com/repos/team/shop"]),
        ("gitlab", "allow", ["POST gitlab.com/api/v4/projects/a%2Fb%2Fc/merge_requests"]),
        ("gitlab", "deny", ["GET gitlab.com/api/v4/projects/1/variables.json",
                            "PUT gitlab.com/api/v4/projects/a%2Fb%2Fc/merge_requests/1%2Fmerge"]),
        ("claude", "allow", ["POST api.anthropic.com/v1/messages?beta=true",
                             "POST platform.claude.com/v1/oauth/token"]),
        ("claude", "deny", ["POST api.anthropic.com/api/oauth/claude_cli/create_api_key",
                            "POST api.anthropic.com/v1/oauth/token"]),
        ("codex", "deny", ["POST api.openai.com/v1/organization/admin_api_keys"]),
        ("gemini", "deny", ["POST generativelanguage.googleapis.com/v1alpha/auth_tokens"]),
    ]:
        for request in requests:
            answer = subprocess.run(["pinfold", "why", "--policy", preset, "request",
                                     *request.split()], capture_output=True, text=True)
            assert answer.stdout.startswith(f"{verdict} request {request}"), answer
            assert answer.returncode == (verdict == "deny")


def test_claude_has_the_folder_that_it_names_after_the_project():
    for folder in ("a_b.c d", "é\U0001f600", "long" * 60):
        os.chdir(Path.home())
        Path(folder).mkdir()
        os.chdir(folder)
        units = memoryview(os.getcwd().encode("utf-16-le")).cast("H")
        name = re.sub("[^a-zA-Z0-9]", "-", "".join(map(chr, units)))
        if len(name) > 200:
            number = sum(unit * 31 ** place for place, unit in enumerate(reversed(units)))
            number, digits = abs((number + 2 ** 31) % 2 ** 32 - 2 ** 31), ""
            while number:
                number, digit = divmod(number, 36)
                digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
            name = f"{name[:200]}-{digits}"
        expect("allow", "write", f"~/.claude/projects/{name}/1.jsonl", "--policy", "claude")
        expect("claude:remote-control", "write", f"~/.claude/projects/{name}/bridge-pointer.json",
               "--policy", "claude")
        expect("claude:other-projects", "read", f"~/.claude/projects/{name}-2/1.jsonl",
               "--policy", "claude")


def test_no_preset_reads_what_is_kept_of_other_projects():
    kept = " ".join(f"~/.claude/{name}" for name in (
        "history.jsonl file-history/a/b todos/a.json tasks/a/1.json plans/a.md debug/a.txt "
        "paste-cache/a image-cache/a shell-snapshots/a.sh session-env/a sessions/1.json "
        "backups/a agent-memory/a/MEMORY.md usage-data/a projects/-a/1.jsonl new-in-2030/a"
    ).split()) + " ~/.cursor/chats/a/store.db ~/.codex/sessions/a ~/.gemini/tmp/a/logs.json"
    found = rules("read", kept, *(f"--policy={agent}" for agent in AGENTS))
    assert "allow" not in found.values(), found


def test_what_agents_run_is_protected():
    expect("base:mcp-config", "write", ".github/lsp.json")
    expect("base:aider-cache", "write", ".aider.tags.cache.v4/cache.db")
    expect("base:agent-settings", "write", """
        tui.json .opencode/tui.jsonc .opencode/mode/a.md .opencode/modes/a.md
        .opencode/node_modules/a/index.js .github/extensions/a/extension.mjs .github/skills/a/b
        .cursor/worktrees.json .cursor/skills/a .cursor/agents/a .claude/output-styles/a.md
        .claude/loop.md .claude/approvals.yml .kiro/settings/mcp.json .kiro/hooks/a
        .qwen/settings.json .amp/settings.json .factory/settings.json .factory/mcp.json
        .crush.json crush.json .gemini/sandbox.Dockerfile .codex/environments/a.toml
        .aider.model.settings.yml .github/agents/a.md .claude/classifiers/a/def.yml
        .claude/scripts/a.sh .opencode/.npmrc""")
    expect("base:opencode-project", "write", ".git/opencode lib/.git/modules/a/opencode")
    expect("allow", "write", ".git/refs/heads/opencode")
    expect("base:agent-libraries", "write", "/tmp/.bun-1000-89812e6e6a68aaeb.so")
    expect("base:agent-peers", "write", """
        /tmp/gemini/ide/gemini-ide-server-1-2.json /tmp/gemini-ide-1000/gemini-ide-server-1.json
        /tmp/claude-mcp-browser-bridge-dev/1.sock /tmp/cc-socks/1.sock""")
    expect("allow", "write", ".kiro/specs/a.md .opencode/plans/a.md .claude/notes.md")


def test_settings_and_scripts_at_the_top_of_an_agents_folder_are_protected():
    expect("base:agent-settings", "write", """
        .claude/settings.json .claude/settings.local.json .claude/launch.json .claude/statusline.sh
        .claude/scheduled_tasks.json .codex/config.toml .codex/hooks.json .gemini/settings.json
        .cursor/cli.json .cursor/hooks.json .cursor/setup-worktree.sh .opencode/package.json
        .opencode/package-lock.json .claude/worktrees/a/.codex/new-in-2030.toml""")
    expect("allow", "write", """
        .claude/CLAUDE.md .claude/scheduled_tasks.lock .cursor/debug.log .cursor/rules/a.mdc
        .opencode/.gitignore .claude/worktrees/a/a.json .codex/worktrees/a/a.sh""")


def test_logins_stay_denied_under_a_grant():
    folders = ["~/.claude.json", "~/.claude", "~/.config", "~/.gemini", "~/.codex", "~/.local"]
    Path("p.yaml").write_text(yaml.dump({"files": {"read": folders}}))
    found = rules("read", """
        ~/.claude.json ~/.claude/backups/a ~/.claude/.credentials.json.sealed ~/.config/anthropic/a
        ~/.gemini/.env ~/.gemini/a2a-oauth-tokens.json ~/.codex/secrets/a ~/.codex/.env
        ~/.codex/.auth-a1 ~/.local/share/opencode/mcp-auth.json ~/.local/share/opencode/opencode.db
        """, "--policy", "p.yaml")
    assert not {"allow", "base:closed"} & set(found.values()), found


def test_each_rule_has_a_reason_of_its_own():
    reasons = [rule["reason"] for name in ("base/agents", *AGENTS)
               for group in yaml.safe_load((CHECKOUT / f"policy/{name}.yaml").read_text())
               ["files"].values() for rule in group]
    assert not {reason for reason in reasons if reasons.count(reason) > 1}


run(globals())
