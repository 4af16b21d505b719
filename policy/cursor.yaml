# SPDX-License-Identifier: GPL-2.0-only
#
# Cursor's CLI rewrites the file that holds its permissions, so it works on a copy.
version: 1
description: Cursor CLI
lift: [base:cursor-login]

args:
  cursor-agent: &unsandboxed [--sandbox, disabled]
  agent: *unsandboxed

state:
  folders: [$STATE/cursor]
  copy:
    $STATE/cursor/cli-config.json: ~/.cursor/cli-config.json

files:
  read:
    - name: settings
      reason: Cursor's program and settings
      paths: [$DATA/cursor-agent, "~/.cursor/{mcp.json,hooks.json,rules,commands}"]
  write:
    - name: state
      reason: Cursor's private settings, its login and its chats
      paths: [$STATE/cursor, $CONFIG/cursor/auth.json, ~/.cursor/chats]

network:
  model: ["*.cursor.sh"]

env:
  secret: [CURSOR_API_KEY]
  set:
    CURSOR_CONFIG_DIR: $STATE/cursor
    CURSOR_DATA_DIR: $STATE/cursor
