# SPDX-License-Identifier: GPL-2.0-only
#
# Gemini CLI saves its choice of login in the file that lists its MCP servers, and downloads tools.
# So it gets a home of its own, with copies of your settings and login, and links to the rest.
version: 1
description: Gemini CLI

state:
  folders: [$STATE/gemini/.gemini]
  copy:
    $STATE/gemini/.gemini/settings.json: ~/.gemini/settings.json
    $STATE/gemini/.gemini/trustedFolders.json: ~/.gemini/trustedFolders.json
    $STATE/gemini/.gemini/GEMINI.md: ~/.gemini/GEMINI.md
    # It renews a login by renaming a new file over the old, which would replace a link.
    $STATE/gemini/.gemini/oauth_creds.json: ~/.gemini/oauth_creds.json
    $STATE/gemini/.gemini/google_accounts.json: ~/.gemini/google_accounts.json
  link:
    $STATE/gemini/.gemini/commands: ~/.gemini/commands
    $STATE/gemini/.gemini/extensions: ~/.gemini/extensions
    $STATE/gemini/.gemini/policies: ~/.gemini/policies
    $STATE/gemini/.gemini/skills: ~/.gemini/skills

files:
  read:
    - name: settings
      reason: Gemini CLI's extensions, and the defaults that switch off its updates
      paths: ["~/.gemini/{commands,extensions,policies,skills}", $PRESETS/gemini-defaults.json]
  write:
    - name: state
      reason: Gemini CLI's private home
      paths: [$STATE/gemini]

network:
  model: [generativelanguage.googleapis.com, cloudcode-pa.googleapis.com]
  allow: [oauth2.googleapis.com, accounts.google.com]
  quiet: [www.googleapis.com] # your address, to show; the host also takes uploads

env:
  secret: [GEMINI_API_KEY, GOOGLE_API_KEY]
  keep: [GEMINI_MODEL, GOOGLE_GEMINI_BASE_URL, GOOGLE_CLOUD_PROJECT, GEMINI_CLI_TRUST_WORKSPACE]
  set:
    GEMINI_CLI_HOME: $STATE/gemini
    GEMINI_CLI_SYSTEM_DEFAULTS_PATH: $PRESETS/gemini-defaults.json
    GEMINI_FORCE_FILE_STORAGE: "true" # the desktop's keyring is out of reach
    GEMINI_SANDBOX: "false"
