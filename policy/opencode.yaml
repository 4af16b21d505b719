# SPDX-License-Identifier: GPL-2.0-only
#
# opencode installs plugins beside its configuration and tools beside its data, and only the XDG
# variables move those. The commands that it starts see the same variables, hence the link for git.
version: 1
description: opencode, with its own service, Anthropic, OpenAI, OpenRouter or Copilot

state:
  folders: [$STATE/opencode/config/opencode/node_modules, $STATE/opencode/data/opencode]
  copy:
    # With this and node_modules, it doesn't fetch its plugin library at every start.
    $STATE/opencode/config/opencode/package-lock.json: $PRESETS/opencode-lock.json
    $STATE/opencode/config/opencode/opencode.json: ~/.config/opencode/opencode.json
    $STATE/opencode/config/opencode/opencode.jsonc: ~/.config/opencode/opencode.jsonc
    $STATE/opencode/data/opencode/auth.json: $DATA/opencode/auth.json
    $STATE/opencode/data/opencode/mcp-auth.json: $DATA/opencode/mcp-auth.json
  tokens:
    $STATE/opencode/data/opencode/auth.json: ["*.access", "*.refresh", "*.expires"]
    $STATE/opencode/data/opencode/mcp-auth.json:
      ["*.tokens.accessToken", "*.tokens.refreshToken", "*.tokens.expiresAt", "*.tokens.scope"]
  link:
    $STATE/opencode/config/git: ~/.config/git
    $STATE/opencode/config/opencode/AGENTS.md: ~/.config/opencode/AGENTS.md
    $STATE/opencode/config/opencode/agents: ~/.config/opencode/agents
    $STATE/opencode/config/opencode/commands: ~/.config/opencode/commands
    $STATE/opencode/config/opencode/skills: ~/.config/opencode/skills

files:
  read:
    - name: settings
      reason: opencode's instructions and extensions
      paths:
        - ~/.config/opencode/{AGENTS.md,agents,commands,skills}
        - ~/.claude/{CLAUDE.md,skills}
        - ~/.agents/skills
  write:
    - name: state
      reason: opencode's private folders
      paths: [$STATE/opencode]

network:
  model:
    - [opencode.ai, api.anthropic.com, api.openai.com, openrouter.ai]
    - [chatgpt.com, auth.openai.com, "*.githubcopilot.com"] # subscriptions
    # It fetches its list of models unasked, which after a taint would look like a leak.
    - {name: allow, hosts: [models.dev, models.opencode.ai]}

credentials:
  - name: anthropic
    env: ANTHROPIC_API_KEY
    optional: true
    hosts: [api.anthropic.com]
    header: [X-Api-Key, Authorization]
    deny: ["* /v1/organizations/**"]
  - {name: openai, env: OPENAI_API_KEY, optional: true, hosts: [api.openai.com], deny: ["* /v1/organization/**"]}
  - {name: openrouter, env: OPENROUTER_API_KEY, optional: true, hosts: [openrouter.ai], deny: ["* /api/v1/**keys/**"]}
  - {name: opencode, env: OPENCODE_API_KEY, optional: true, hosts: [opencode.ai], header: [Authorization, X-Api-Key, X-Goog-Api-Key]}
  # The same, as "opencode auth login" saves them.
  - name: saved-anthropic
    login: {file: &saved $DATA/opencode/auth.json, key: anthropic.key}
    optional: true
    hosts: [api.anthropic.com]
    header: [X-Api-Key, Authorization]
    deny: ["* /v1/organizations/**"]
  - name: saved-openai
    login:
      file: *saved
      renew: auth.openai.com/oauth/token
      key: openai.key
      access_token: openai.access
      refresh_token: openai.refresh
      expires: openai.expires
    optional: true
    hosts: [api.openai.com, chatgpt.com, auth.openai.com]
    deny: ["* auth.openai.com/**", "* chatgpt.com/api/auth/**", "* /dashboard/**", "* /v1/organization/**"]
  - name: saved-openrouter
    login: {file: *saved, key: openrouter.key}
    optional: true
    hosts: [openrouter.ai]
    deny: ["* /api/v1/**keys/**"]
  - &zen
    name: saved-opencode
    login: {file: *saved, key: opencode.key}
    optional: true
    hosts: [opencode.ai]
    header: [Authorization, X-Api-Key, X-Goog-Api-Key]
  - {<<: *zen, name: saved-opencode-go, login: {file: *saved, key: opencode-go.key}}
  - name: mcp-logins
    login:
      file: $DATA/opencode/mcp-auth.json
      server: "*.serverUrl"
      access_token: "*.tokens.accessToken"
      refresh_token: "*.tokens.refreshToken"

env:
  set:
    XDG_CONFIG_HOME: $STATE/opencode/config
    XDG_DATA_HOME: $STATE/opencode/data
    XDG_STATE_HOME: $STATE/opencode/state
    OPENCODE_DISABLE_AUTOUPDATE: "1"
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
