# SPDX-License-Identifier: GPL-2.0-only
#
# ~/.claude mixes the history, plans and file backups of every project. So Claude Code gets a folder
# of its own, with links to your settings and to this project's sessions, which can be resumed
# outside. Its copy of your login has placeholders.
version: 1
description: Claude Code
lift: [base:claude-login]

args:
  claude:
    - --settings
    - '{"sandbox":{"enabled":false},"disableDeepLinkRegistration":"disable"}'

carry:
  $CLAUDE_JSON_DIR/.claude.json: [mcpServers, projects.$WORKSPACE.mcpServers, projects.$REPOSITORY.mcpServers]
  $CLAUDE_HOME/settings.json: [hooks, statusLine, fileSuggestion, "extraKnownMarketplaces.*.source.path"]
  $CLAUDE_HOME/plugins/known_marketplaces.json: ["*.installLocation"]
  $CLAUDE_HOME/plugins/installed_plugins.json: [plugins]
  $CLAUDE_HOME/agents: ["*"]
  $CLAUDE_HOME/commands: ["*"]
  $CLAUDE_HOME/rules: ["*"]
  $CLAUDE_HOME/skills: ["*"]

state:
  copy:
    $STATE/claude/.credentials.json: $CLAUDE_HOME/.credentials.json
  tokens:
    $STATE/claude/.credentials.json:
      - [claudeAiOauth.accessToken, claudeAiOauth.refreshToken, claudeAiOauth.expiresAt]
      - ["mcpOAuth.*.accessToken", "mcpOAuth.*.refreshToken", "mcpOAuth.*.expiresAt"]
  link:
    $STATE/claude/.claude.json: $CLAUDE_JSON_DIR/.claude.json
    $STATE/claude/projects: $CLAUDE_HOME/projects/
    $STATE/claude/settings.json: $CLAUDE_HOME/settings.json
    $STATE/claude/remote-settings.json: $CLAUDE_HOME/remote-settings.json
    $STATE/claude/keybindings.json: $CLAUDE_HOME/keybindings.json
    $STATE/claude/CLAUDE.md: $CLAUDE_HOME/CLAUDE.md
    $STATE/claude/agents: $CLAUDE_HOME/agents
    $STATE/claude/commands: $CLAUDE_HOME/commands
    $STATE/claude/output-styles: $CLAUDE_HOME/output-styles
    $STATE/claude/plugins: $CLAUDE_HOME/plugins
    $STATE/claude/rules: $CLAUDE_HOME/rules
    $STATE/claude/skills: $CLAUDE_HOME/skills
    $STATE/claude/themes: $CLAUDE_HOME/themes
    $STATE/claude/workflows: $CLAUDE_HOME/workflows

files:
  read:
    - name: settings
      reason: Claude Code's settings, instructions and extensions
      paths:
        - $CLAUDE_HOME/{settings,settings.local,remote-settings,keybindings}.json
        - $CLAUDE_HOME/{agents,commands,output-styles,plugins,rules,skills,themes,workflows}
        - $CLAUDE_HOME/{hooks,scripts,bin,local,statusline*,*.md,*.sh,*.py,*.js,*.mjs,*.ts}
        - $DATA/claude
      except: [$CLAUDE_HOME/plugins/store]
  write:
    - name: folder
      reason: this project's sessions and memory
      paths: [$CLAUDE_PROJECT]
    - name: state
      reason: Claude Code's private folder, and its state
      paths:
        - $STATE/claude{,.lock}
        - $CLAUDE_JSON_DIR/.claude.json{,.lock,.tmp.*}
  disposable:
    - name: state
      reason: sessions are a record, and so is its state
      paths:
        - $CLAUDE_PROJECT
        - $CLAUDE_JSON_DIR/.claude.json{,.lock,.tmp.*}
      except: [$CLAUDE_HOME/projects/*/memory]
  deny:
    - name: other-account
      reason: it holds the login of another account than the one in CLAUDE_CONFIG_DIR
      paths: ["~/.claude.json*", "~/.claude/.{credentials,claude}.json*"]
      except: ["$CLAUDE_JSON_DIR/.claude.json*", "$CLAUDE_HOME/.credentials.json*"]
  protect:
    - name: remote-control
      reason: it names the remote session that Claude Code outside Pinfold would join
      paths: [$CLAUDE_PROJECT/bridge-pointer*]
  plain:
    - name: links
      reason: Claude Code outside Pinfold would read or write through a link there
      paths: [$CLAUDE_PROJECT]
  quiet:
    - name: other-projects
      reason: it holds the sessions and memory of another project
      paths: [$CLAUDE_HOME/projects]
    - name: extras
      reason: Claude Code outside Pinfold would act on it; inside, it does without
      paths: ["$CLAUDE_HOME/{ide,plugins/store}", ~/.local/state/claude]
    - name: preferences
      reason: it saves your theme and model in the file that sets its hooks; choose them outside Pinfold
      paths: [$CLAUDE_HOME/settings.json.tmp.*]

network:
  model: [api.anthropic.com, platform.claude.com] # the second renews the login
  allow: [claude.ai, mcp-proxy.anthropic.com]
  quiet: [downloads.claude.ai] # the list of plugins

# Each covers all the hosts, so that none is left for an upload under someone else's key.
credentials:
  - &anthropic
    name: api-key
    env: ANTHROPIC_API_KEY
    optional: true
    hosts: &hosts [api.anthropic.com, platform.claude.com, claude.ai, mcp-proxy.anthropic.com]
    url_env: ANTHROPIC_BASE_URL
    header: &headers [X-Api-Key, Authorization]
    # These make keys, or sessions elsewhere that have tokens of their own.
    deny: &trades
      - ["POST /v1/oauth/**", "* /api/oauth/claude_cli/create_api_key**", "* /v1/organizations/**"]
      - ["POST platform.claude.com/**", "POST claude.ai/**"]
      - ["POST /v1/code/**", "POST /v1/sessions/**", "POST /v1/environments/**"]
  - {<<: *anthropic, name: auth-token, env: ANTHROPIC_AUTH_TOKEN}
  - {<<: *anthropic, name: oauth-token, env: CLAUDE_CODE_OAUTH_TOKEN}
  - &saved
    name: login
    login:
      file: $CLAUDE_HOME/.credentials.json
      renew: platform.claude.com/v1/oauth/token
      lock: $CLAUDE_HOME/.oauth_refresh.lock
      access_token: claudeAiOauth.accessToken
      refresh_token: claudeAiOauth.refreshToken
      expires: claudeAiOauth.expiresAt
      refresh_expires: claudeAiOauth.refreshTokenExpiresAt
    optional: true
    hosts: *hosts
    url_env: ANTHROPIC_BASE_URL
    header: *headers
    deny: *trades
  - {<<: *saved, name: console-login, login: {file: $CLAUDE_JSON_DIR/.claude.json, key: primaryApiKey}}
  - name: mcp-logins
    login:
      file: $CLAUDE_HOME/.credentials.json
      server: mcpOAuth.*.serverUrl
      issuer: mcpOAuth.*.discoveryState.authorizationServerUrl
      access_token: mcpOAuth.*.accessToken
      refresh_token: mcpOAuth.*.refreshToken
      expires: mcpOAuth.*.expiresAt

env:
  keep:
    - [ANTHROPIC_BASE_URL, "ANTHROPIC_*MODEL", DISABLE_TELEMETRY, DISABLE_ERROR_REPORTING]
    - [CLAUDE_CODE_ENTRYPOINT, CLAUDE_AGENT_SDK_VERSION, "MCP_*TIMEOUT", MAX_THINKING_TOKENS]
  set:
    CLAUDE_CONFIG_DIR: $STATE/claude
    DISABLE_AUTOUPDATER: "1"
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1"
    CLAUDE_CODE_DISABLE_AGENT_VIEW: "1" # its sessions run in a shared daemon
    CLAUDE_CODE_TMPDIR: $TMPDIR
