# SPDX-License-Identifier: GPL-2.0-only
#
# Codex saves trust in the file that lists its MCP servers, and runs helpers from its home. So it
# gets a home of its own, with copies of your configuration and logins, and links to the rest.
version: 1
description: Codex CLI

args:
  codex:
    - [-c, sandbox_mode=danger-full-access]
    - [-c, check_for_update_on_startup=false]
    - [-c, features.daemon_auto_start=false]
    - [-c, features.daemon_updates=false]
    - [-c, features.plugins=false] # they update themselves from GitHub
    - [-c, analytics.enabled=false]
    - [-c, mcp_oauth_credentials_store=file] # the desktop's keyring is out of reach

state:
  folders: [$STATE/codex]
  copy:
    $STATE/codex/config.toml: ~/.codex/config.toml
    $STATE/codex/auth.json: ~/.codex/auth.json
    $STATE/codex/.credentials.json: ~/.codex/.credentials.json
  tokens:
    $STATE/codex/auth.json: [tokens.id_token, tokens.access_token, tokens.refresh_token, last_refresh]
    $STATE/codex/.credentials.json: ["*.access_token", "*.refresh_token", "*.expires_at"]
  link:
    $STATE/codex/AGENTS.md: ~/.codex/AGENTS.md
    $STATE/codex/hooks.json: ~/.codex/hooks.json
    $STATE/codex/prompts: ~/.codex/prompts
    $STATE/codex/rules: ~/.codex/rules

files:
  read:
    - name: settings
      reason: Codex's instructions and extensions
      paths: ["~/.codex/{AGENTS.md,hooks.json,prompts,rules}", ~/.agents/skills]
  write:
    - name: state
      reason: Codex's private home
      paths: [$STATE/codex]

network:
  model:
    - [api.openai.com, chatgpt.com]
    - {name: allow, hosts: [auth.openai.com]} # renews the login
  quiet: [raw.githubusercontent.com, ab.chatgpt.com] # announcements and metrics

env:
  secret: [OPENAI_API_KEY, CODEX_API_KEY]
  keep: [OPENAI_BASE_URL, CODEX_CA_CERTIFICATE]
  set:
    CODEX_HOME: $STATE/codex
    DBUS_SESSION_BUS_ADDRESS: "disabled:" # or it looks there for a screen reader
