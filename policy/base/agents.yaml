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
      reason: agents start the servers that it lists
      paths: ["**/.mcp.json", "**/.{vscode,cursor,github,roo}/mcp.json", "**/.github/lsp.json"]
      skip: &not-projects
        - $PRIVATE
        - $GIT_DATA
        - "**/{node_modules,site-packages}"
    - name: agent-settings
      reason: it sets an agent's hooks, tools, permissions or commands
      paths:
        - "**/.claude/{hooks,scripts,commands,agents,skills,plugins,workflows,routines}"
        - "**/.claude/{output-styles,loop.md,classifiers}"
        - "**/.codex/{hooks,rules,skills,agents,environments}"
        - "**/.agents/{skills,plugins}"
        - "**/.{gemini,qwen}/{.env,system.md,sandbox*}"
        - "**/.{gemini,qwen}/{hooks,commands,agents,skills,policies,extensions}"
        - "**/.cursor/{hooks,commands,skills,agents}"
        - "**/.github/{hooks,copilot,extensions,skills,agents}"
        - "**/{opencode,tui}.json{,c}"
        - "**/.opencode/{.npmrc,node_modules,plugin*,tool*,agent*,command*,skill*,mode*}"
        - "**/.{windsurf,devin}/hooks*"
        - "**/.{cline,clinerules}/{hooks,plugins,skills,agents}"
        - "**/.continue/{mcpServers,config.*}"
        - "**/.kiro/{settings,hooks,agents,skills}"
        - "**/.amp/{settings.json*,plugins}"
        - "**/.factory/{settings*,mcp.json,hooks*,commands,droids,skills}"
        - "**/{,.}crush.json"
        - "**/.crush/{crush.json,commands,skills}"
        - "**/.aider.{conf,model.settings}.yml"
      skip: *not-projects
    # Agents add such files with each release, so these are matched by extension. Matching every file
    # with an except would double the table.
    - name: agent-settings
      reason: an agent takes the files at the top of its folder as settings, or as scripts that they name
      type: file
      paths:
        - "**/.{claude,codex,cursor,gemini,qwen,opencode}/[!.]*.{json,jsonc,toml,yaml,yml}"
        - "**/.{claude,codex,cursor,gemini,qwen,opencode}/[!.]*.{sh,py,js,cjs,mjs,ts}"
      skip: *not-projects
    - name: agent-libraries
      reason: opencode, like other programs built with Bun, unpacks a library there and loads it
      paths: [/tmp/.bun-*]
    - name: agent-peers
      reason: an agent outside Pinfold learns there which editor, browser or session to start or connect to
      paths: ["/tmp/{gemini/ide,gemini-ide-*,claude-mcp-*,cc-socks}"]
    - name: aider-cache
      reason: aider outside Pinfold would unpickle it, which runs code; inside, it does without
      quiet: true
      paths: ["**/.aider.tags.cache.v*"]
      skip: *not-projects
    - name: agent-home
      reason: it sets an agent's hooks, tools, permissions or instructions in every project
      paths:
        - ~/.claude/{statusline*,CLAUDE.md,rules,local,keybindings.json,.config.json}
        - $CLAUDE_HOME/{settings*.json,CLAUDE.md,agents,commands,hooks,plugins,rules,skills}
        - ~/.codex/{*.toml,AGENTS.md,AGENTS.override.md,prompts,packages,plugins}
        - ~/.gemini/{trustedFolders.json,trusted_hooks.json,GEMINI.md,config,antigravity-cli}
        - ~/.cursor/{cli-config.json,extensions}
        - ~/.copilot/{{mcp,lsp,permissions}-config,settings,providers}.json
        - ~/.copilot/{hooks,extensions,installed-plugins,agents,skills,pkg}
        - ~/.{codeium,cline,continue}
        - ~/Documents/Cline
        - $CONFIG/{opencode,goose,amp,crush}
    - name: agent-state
      reason: an agent outside Pinfold would run it, or connect to it
      paths:
        - ~/.codex/{shell_snapshots,tmp,app-server-*}
        - ~/.gemini/tmp/bin
        - $DATA/opencode/bin

  guard:
    - name: claude-json
      reason: it holds Claude Code's MCP servers, permissions and account, and turns on remote control
      format: json
      paths: [~/.claude.json, ~/.claude/.claude.json, $CLAUDE_JSON_DIR/.claude.json]
      frozen:
        # What it runs, and what it may do unasked.
        - [mcpServers, hooks, env, apiKeyHelper, bypassPermissionsModeAccepted]
        - projects.*.mcpServers
        - projects.*.allowedTools
        - projects.*.enabledMcpServers
        - projects.*.disabledMcpServers
        - projects.*.enabledMcpjsonServers
        - projects.*.disabledMcpjsonServers
        - projects.*.enableAllProjectMcpServers
        - projects.*.hasClaudeMdExternalIncludesApproved
        - projects.*.hasTrustDialogAccepted
        # Cached replies from its server, with feature switches and text for the system prompt.
        - [cachedGrowthBookFeatures, cachedDynamicConfigs, cachedStatsigGates]
        - [cachedExperimentData, cachedExperimentFeatures, clientDataCache, clientDataCacheSlots]
        # Whose account it uses.
        - [primaryApiKey, customApiKeyResponses]
        - [oauthAccount.accountUuid, oauthAccount.organizationUuid]
        # Who else sees a session, or drives it.
        - [remoteControlAtStartup, replBridgeEnabled, autoAddRemoteControlDaemonWorker]
        - [remoteDialogSeen, remoteHomeSettingsMode, autoUploadSessions]
        - [claudeInChromeDefaultEnabled, chromeExtension, autoConnectIde]
      mutable:
        - projects.$WORKSPACE.hasTrustDialogAccepted
        - customApiKeyResponses.*.$SECRET
    - name: claude-credentials
      reason: it can send Claude Code to another server than Anthropic's; log in outside Pinfold
      format: json
      paths: [~/.claude/.credentials.json]
      frozen: [enterpriseGateway, gatewayTrust, trustedDeviceToken, pluginSecrets]
      mutable: [enterpriseGateway.jwt, enterpriseGateway.expiresAt, enterpriseGateway.idpRefreshToken]

  plain:
    # Listed level by level, since a rule for a whole subtree makes the table a third larger.
    - name: agent-links
      reason: an agent outside Pinfold would save its history, a plan or its memory through a link there
      type: file
      paths:
        - "**/.aider.*"
        - "**/.{claude,codex,cursor,gemini,qwen,opencode}/*"
        - "**/.{claude,cursor,opencode}/plans/*"
        - "**/.claude/agent-memory{,-local}/{*,*/MEMORY.md}"
      skip: *not-projects

  flag:
    - name: agent-memory
      reason: Claude Code takes it as instructions in this project's later sessions
      paths: [~/.claude/projects/*/memory/*, $CLAUDE_PROJECT/memory/*, "**/.claude/agent-memory*"]
      skip: *not-projects
    # Claude Code tries to make this folder at each start. strict refuses that, so keep it quiet.
    - name: agent-memory
      reason: a folder that is moved here becomes Claude Code's memory of this project
      quiet: true
      paths: [~/.claude/projects/*/memory, $CLAUDE_PROJECT/memory]
      except: [~/.claude/projects/*/memory/*, $CLAUDE_PROJECT/memory/*]

  deny:
    - name: claude-login
      reason: it holds Claude Code's login or API key
      paths: ["~/.claude.json*", "~/.claude/.{credentials,claude}.json*", "$CLAUDE_HOME/.{credentials,claude}.json*"]
    - name: claude-keys
      reason: it holds more of Claude Code's keys, which it does without inside
      quiet: true
      paths:
        - ~/.claude/{backups,.credentials.json.sealed*}
        - $CLAUDE_HOME/{backups,.credentials.json.sealed*}
        - $CONFIG/anthropic
    - name: codex-login
      reason: it holds Codex's logins or keys
      paths: ["~/.codex/{auth.json,.auth-*,.credentials.json,secrets,.env}"]
    - name: gemini-login
      reason: it holds Gemini CLI's logins
      paths:
        - ~/.gemini/{oauth_creds,google_accounts,gemini-credentials,*-oauth-tokens}.json
        - ~/.gemini/.oauth_creds.json.*
    - name: gemini-env
      reason: it may hold Gemini CLI's API key
      paths: [~/.gemini/.env]
    - name: opencode-login
      reason: it holds opencode's logins
      paths: ["$DATA/opencode/{auth.json,account.json,mcp-auth.json,opencode*.db*}"]
    - name: copilot-login
      reason: it holds Copilot CLI's logins
      paths: ["~/.copilot/{config.json,mcp-oauth-config,mcp-secrets}"]
    - name: cursor-login
      reason: it holds Cursor's login
      paths: [$CONFIG/cursor/auth.json]
    - name: aider-login
      reason: it holds the API keys that aider has saved
      paths: [~/.aider/oauth-keys.env]
    - name: other-logins
      reason: it holds the login of an agent that has no preset
      paths:
        - ~/.{cline/data/settings/providers.json,continue/auth.json,continue/.env}
        - ~/.{qwen/oauth_creds.json,qwen/.env,factory/auth*}
        - $CONFIG/{goose/secrets.yaml,github-copilot}
        - $DATA/{amp/secrets.json,crush/crush.json}
