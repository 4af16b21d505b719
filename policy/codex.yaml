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

carry:
  ~/.codex/config.toml: [mcp_servers, hooks, notify]
  ~/.codex/*.config.toml: [mcp_servers, hooks, notify]
  ~/.codex/hooks.json: [hooks]
  ~/.codex/skills: ["*"]
  ~/.agents/skills: ["*"]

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
    $STATE/codex/*.config.toml: ~/.codex/*.config.toml # profiles
    $STATE/codex/skills/*: ~/.codex/skills/* # it installs its own beside them

files:
  read:
    - name: settings
      reason: Codex's instructions and extensions
      paths: ["~/.codex/{AGENTS.md,hooks.json,prompts,rules,skills,*.config.toml}", ~/.agents/skills]
  write:
    - name: state
      reason: Codex's private home
      paths: [$STATE/codex]

network:
  model:
    - [api.openai.com, chatgpt.com]
    - {name: allow, hosts: [auth.openai.com]} # renews the login
  quiet: [raw.githubusercontent.com, ab.chatgpt.com] # announcements and metrics

# Each covers all the hosts, so that none is left for an upload under someone else's key.
credentials:
  - &openai
    name: api-key
    env: OPENAI_API_KEY
    optional: true
    hosts: &hosts [api.openai.com, chatgpt.com, auth.openai.com]
    url_env: OPENAI_BASE_URL
    # These make keys or tokens.
    deny: &trades
      - ["* auth.openai.com/**", "* chatgpt.com/api/auth/**", "* /dashboard/**", "* /v1/organization/**"]
      - ["POST /v1/realtime/*secrets", "POST /v1/realtime/*sessions", "POST /v1/chatkit/sessions"]
  - {<<: *openai, name: codex-key, env: CODEX_API_KEY}
  - name: login
    login:
      file: ~/.codex/auth.json
      renew: auth.openai.com/oauth/token
      key: OPENAI_API_KEY
      access_token: tokens.access_token
      refresh_token: tokens.refresh_token
      id_token: tokens.id_token
      renewed: last_refresh
    optional: true
    hosts: *hosts
    url_env: OPENAI_BASE_URL
    deny: *trades
  - name: mcp-logins
    login:
      file: ~/.codex/.credentials.json
      server: "*.server_url"
      issuer: "*.issuer"
      access_token: "*.access_token"
      refresh_token: "*.refresh_token"
      expires: "*.expires_at"

env:
  keep: [OPENAI_BASE_URL]
  set:
    CODEX_HOME: $STATE/codex
