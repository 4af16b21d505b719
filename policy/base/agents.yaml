# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that covers agents' settings, state and logins.
version: 1

files:
  protect:
    # A denial is named after the first rule that matches, so this comes before wider ones.
    - name: claude-state
      reason: Claude Code outside Pinfold would run it; inside, it does without
      quiet: true
      paths:
        - ~/.claude/{shell-snapshots,session-env,rm-guard,plugins,remote-settings.json}
        - $DATA/applications/claude-code-url-handler.desktop

    - name: mcp-config
      reason: agents start the servers that it lists, without asking
      paths: ["**/.mcp.json", "**/.{vscode,cursor,github,roo}/mcp.json"]
      skip: &not-projects
        - $PRIVATE
        - "**/{node_modules,site-packages,.git,*.git/hooks}"
    - name: agent-settings
      reason: it sets an agent's hooks, tools or permissions
      paths:
        - "**/.claude/{settings,settings.local,launch,scheduled_tasks}.json"
        - "**/.claude/{hooks,commands,agents,skills,plugins,workflows,routines}"
        - "**/.codex/{config.toml,hooks*,rules,skills,agents}"
        - "**/.agents/{skills,plugins}"
        - "**/.gemini/{settings.json,.env,hooks,commands,agents,skills,policies,extensions}"
        - "**/.cursor/{hooks*,cli.json,sandbox.json,commands}"
        - "**/.github/{hooks,copilot}"
        - "**/opencode.json{,c}"
        - "**/.opencode/{package.json,plugin*,tool*,agent*,command*,skill*}"
        - "**/.{windsurf,devin}/hooks*"
        - "**/.{cline,clinerules}/{hooks,plugins,skills,agents}"
        - "**/.continue/{mcpServers,config.*}"
        - "**/.aider.conf.yml"
      skip: *not-projects
    - name: agent-home
      reason: it sets an agent's hooks, tools or permissions in every project
      paths:
        - ~/.claude/{statusline*,CLAUDE.md,rules,local}
        - ~/.codex/{*.toml,AGENTS.md,AGENTS.override.md,packages}
        - ~/.gemini/{trustedFolders.json,config,antigravity-cli}
        - ~/.cursor/{cli-config.json,extensions}
        - ~/.copilot/{mcp-config.json,lsp-config.json,permissions-config.json,settings.json,providers.json,hooks,extensions,installed-plugins}
        - ~/.copilot/{agents,skills,pkg}
        - ~/.{codeium,cline,continue}
        - ~/Documents/Cline
        - $CONFIG/{opencode,goose}
    - name: agent-state
      reason: an agent outside Pinfold would run it, or connect to it
      paths:
        - ~/.codex/{shell_snapshots,tmp,app-server-*}
        - ~/.gemini/tmp/bin
        - $DATA/opencode/bin

  guard:
    - name: claude-json
      reason: it lists Claude Code's MCP servers and permissions
      format: json
      paths: [~/.claude.json, ~/.claude/.claude.json]
      frozen:
        - mcpServers
        - hooks
        - env
        - apiKeyHelper
        - bypassPermissionsModeAccepted
        - projects.*.mcpServers
        - projects.*.allowedTools
        - projects.*.enabledMcpjsonServers
        - projects.*.disabledMcpjsonServers
        - projects.*.enableAllProjectMcpServers
        - projects.*.hasClaudeMdExternalIncludesApproved
        - projects.*.hasTrustDialogAccepted
      mutable: [projects.$WORKSPACE.hasTrustDialogAccepted]

  deny:
    - name: claude-login
      reason: &login it holds another agent's login
      paths: [~/.claude/.credentials.json]
    - name: codex-login
      reason: *login
      paths: ["~/.codex/{auth.json,.credentials.json}"]
    - name: gemini-login
      reason: *login
      paths: ["~/.gemini/{oauth_creds,google_accounts,gemini-credentials,mcp-oauth-tokens}.json"]
    - name: opencode-login
      reason: *login
      paths: ["$DATA/opencode/{auth,account}.json"]
    - name: copilot-login
      reason: *login
      paths: ["~/.copilot/{config.json,mcp-oauth-config,mcp-secrets}"]
    - name: cursor-login
      reason: *login
      paths: [$CONFIG/cursor/auth.json]
    - name: aider-login
      reason: *login
      paths: [~/.aider/oauth-keys.env]
    - name: other-logins
      reason: *login
      paths:
        - ~/.{cline/data/settings/providers.json,continue/auth.json,continue/.env}
        - $CONFIG/{goose/secrets.yaml,github-copilot}
