# SPDX-License-Identifier: GPL-2.0-only
#
# Claude Code works in the real ~/.claude, so sessions can be resumed outside. It may write only the
# parts listed here; base protects what it would run later, and guards ~/.claude.json.
version: 1
description: Claude Code
lift: [base:claude-login]

args:
  claude:
    - --settings
    - '{"sandbox":{"enabled":false},"disableDeepLinkRegistration":"disable"}'

files:
  read:
    - name: settings
      reason: Claude Code's settings, instructions and extensions
      paths: [~/.claude, $DATA/claude]
  write:
    - name: folder
      reason: a first run makes it
      paths: [~/.claude]
      except: ["~/.claude/*"]
    - name: state
      reason: Claude Code's login, sessions and history
      paths:
        - ~/.claude.{json,json.lock,json.tmp.*,lock}
        - ~/.claude/{.credentials.json*,*.lock,.*.lock,.last-*,history.jsonl,stats-cache.json*}
        - ~/.claude/{projects,plans,tasks,todos,file-history,debug,cache,paste-cache,image-cache}
  quiet:
    - name: extras
      reason: Claude Code outside Pinfold would act on it; inside, it does without
      paths:
        - ~/.claude/{backups,sessions,ide,daemon*,jobs,state,statsig,telemetry,policy-limits.json*}
        - ~/.local/state/claude
        - $CONFIG/anthropic
    - name: preferences
      reason: it saves your theme and model in the file that sets its hooks; choose them outside Pinfold
      paths: [~/.claude/settings.json.tmp.*]

network:
  model: [api.anthropic.com]
  allow: [claude.ai, platform.claude.com, mcp-proxy.anthropic.com]
  quiet: [downloads.claude.ai] # the list of plugins

env:
  secret: [ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN]
  keep: [ANTHROPIC_BASE_URL, "ANTHROPIC_*MODEL", DISABLE_TELEMETRY, DISABLE_ERROR_REPORTING]
  set:
    DISABLE_AUTOUPDATER: "1"
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1"
    CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: "1"
    CLAUDE_CODE_DISABLE_AGENT_VIEW: "1" # its sessions run in a shared daemon
    CLAUDE_CODE_TMPDIR: $TMPDIR
