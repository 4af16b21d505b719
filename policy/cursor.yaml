# SPDX-License-Identifier: GPL-2.0-only
#
# Cursor's CLI rewrites the file that holds its permissions, so it works on a copy. Its chats are
# kept beside that.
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
      reason: Cursor's private settings and chats, and its login
      paths: [$STATE/cursor, $CONFIG/cursor/auth.json]
  disposable:
    - name: state
      reason: an earlier login no longer works
      paths: [$CONFIG/cursor/auth.json]
  plain:
    - name: links
      reason: Cursor outside Pinfold would save its login through a link there
      paths: [$CONFIG/cursor/auth.json]

network:
  model: ["*.cursor.sh"]

env:
  secret: [CURSOR_API_KEY]
  set:
    CURSOR_CONFIG_DIR: $STATE/cursor
    CURSOR_DATA_DIR: $STATE/cursor
