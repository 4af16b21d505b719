# SPDX-License-Identifier: GPL-2.0-only
#
# Copilot CLI keeps its login, trusted folders and plugins in one file, and unpacks its own code
# into a cache. So it gets a home of its own, with copies of your settings.
version: 1
description: GitHub Copilot CLI

carry:
  ~/.copilot/mcp-config.json: [mcpServers]
  ~/.copilot/skills: ["*"]

state:
  folders: [$STATE/copilot]
  copy:
    $STATE/copilot/config.json: ~/.copilot/config.json
    $STATE/copilot/settings.json: ~/.copilot/settings.json
    $STATE/copilot/mcp-config.json: ~/.copilot/mcp-config.json
    $STATE/copilot/copilot-instructions.md: ~/.copilot/copilot-instructions.md
  link:
    $STATE/copilot/agents: ~/.copilot/agents
    $STATE/copilot/hooks: ~/.copilot/hooks
    $STATE/copilot/skills: ~/.copilot/skills

files:
  read:
    - name: settings
      reason: Copilot CLI's extensions
      paths: ["~/.copilot/{agents,hooks,skills}", ~/.agents/skills]
  write:
    - name: state
      reason: Copilot CLI's private home
      paths: [$STATE/copilot]

network:
  model:
    - "*.githubcopilot.com"
    - {name: allow, hosts: [copilot-proxy.githubusercontent.com]} # also serves completions
  # These take pushes and gists for anyone's account, so a taint may close them.
  allow: [github.com, api.github.com, "*.ghe.com"]

credentials:
  - &provider
    name: provider-key
    env: COPILOT_PROVIDER_API_KEY
    optional: true
    url_env: COPILOT_PROVIDER_BASE_URL
    header: [Authorization, X-Api-Key, Api-Key]
    deny: ["* /v1/organization*/**"]
  - {<<: *provider, name: provider-token, env: COPILOT_PROVIDER_BEARER_TOKEN}

env:
  secret: [COPILOT_GITHUB_TOKEN]
  keep:
    - [COPILOT_MODEL, COPILOT_OFFLINE, COPILOT_PROVIDER_BASE_URL, COPILOT_PROVIDER_TYPE]
    - [COPILOT_GH_HOST, GH_HOST]
  set:
    COPILOT_HOME: $STATE/copilot
    COPILOT_CACHE_HOME: $STATE/copilot/cache
    COPILOT_AUTO_UPDATE: "false"
