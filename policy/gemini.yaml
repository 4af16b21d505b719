# SPDX-License-Identifier: GPL-2.0-only
#
# Gemini CLI saves its choice of login in the file that lists its MCP servers, and downloads tools.
# So it gets a home of its own, with copies of your settings and login, and links to the rest.
version: 1
description: Gemini CLI
lift: [base:gemini-env]

carry:
  ~/.gemini/settings.json: [mcpServers, hooks]
  ~/.gemini/.env: ["*"]
  ~/.gemini/skills: ["*"]
  ~/.agents/skills: ["*"]

state:
  folders: [$STATE/gemini/.gemini]
  copy:
    $STATE/gemini/.gemini/settings.json: ~/.gemini/settings.json
    $STATE/gemini/.gemini/trustedFolders.json: ~/.gemini/trustedFolders.json
    $STATE/gemini/.gemini/GEMINI.md: ~/.gemini/GEMINI.md
    $STATE/gemini/.gemini/oauth_creds.json: ~/.gemini/oauth_creds.json
    $STATE/gemini/.gemini/google_accounts.json: ~/.gemini/google_accounts.json
    $STATE/gemini/.gemini/mcp-oauth-tokens.json: ~/.gemini/mcp-oauth-tokens.json
  tokens:
    $STATE/gemini/.gemini/mcp-oauth-tokens.json:
      - ["*.token.accessToken", "*.token.refreshToken", "*.token.expiresAt"]
      - ["*.token.scope", "*.token.tokenType", "*.updatedAt"]
  link:
    # Gemini first looks in each folder above the project, so it may open the original.
    $STATE/gemini/.gemini/.env: ~/.gemini/.env
    $STATE/gemini/.agents/skills: ~/.agents/skills
    $STATE/gemini/.gemini/agents: ~/.gemini/agents
    $STATE/gemini/.gemini/commands: ~/.gemini/commands
    $STATE/gemini/.gemini/extensions: ~/.gemini/extensions
    $STATE/gemini/.gemini/policies: ~/.gemini/policies
    $STATE/gemini/.gemini/skills: ~/.gemini/skills

files:
  read:
    - name: settings
      reason: Gemini CLI's key and extensions, and the defaults that switch off its updates
      paths:
        - ~/.gemini/{.env,agents,commands,extensions,policies,skills}
        - [~/.agents/skills, $PRESETS/gemini-defaults.json]
  write:
    - name: state
      reason: Gemini CLI's private home
      paths: [$STATE/gemini]

network:
  model:
    - [generativelanguage.googleapis.com, cloudcode-pa.googleapis.com, aiplatform.googleapis.com]
    - oauth2.googleapis.com # checks and renews the login
  allow: [accounts.google.com]
  quiet: [www.googleapis.com] # your address, to show; the host also takes uploads

# Each covers all the hosts, so that none is left for an upload under someone else's key.
credentials:
  - &google
    name: api-key
    env: GEMINI_API_KEY
    file: ~/.gemini/.env
    match: '^(export )?\s*GEMINI_API_KEY\s*=[ "'']*([^[:space:]"'']+)'
    optional: true
    hosts: &hosts
      - [generativelanguage.googleapis.com, cloudcode-pa.googleapis.com, aiplatform.googleapis.com]
      - oauth2.googleapis.com
    url_env: &urls [GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL]
    header: &headers [X-Goog-Api-Key, Authorization]
    # These make tokens. A batch could hide any request.
    deny: &trades ["* oauth2.googleapis.com/token", "* /*/auth_tokens", "* /**:generateAccessToken", "* /batch/**"]
  - <<: *google
    name: cloud-key
    env: GOOGLE_API_KEY
    match: '^(export )?\s*GOOGLE_API_KEY\s*=[ "'']*([^[:space:]"'']+)'
  # A key that you typed lies in a file that Gemini CLI encrypts with the machine's and your names.
  - env: GEMINI_API_KEY
    command: |
      file=~/.gemini/gemini-credentials.json
      test -e "$file" && node -e '
        const [iv, tag, data] = fs.readFileSync(process.argv[1], "utf8").split(":").map(hex => Buffer.from(hex, "hex"));
        const { scryptSync, createDecipheriv } = require("crypto");
        const key = scryptSync("gemini-cli-oauth", `${os.hostname()}-${os.userInfo().username}-gemini-cli`, 32);
        const cipher = createDecipheriv("aes-256-gcm", key, iv).setAuthTag(tag);
        const saved = JSON.parse(Buffer.concat([cipher.update(data), cipher.final()]));
        console.log(JSON.parse(saved["gemini-cli-api-key"]["default-api-key"]).token.accessToken)' "$file"
  - name: login
    login:
      file: ~/.gemini/oauth_creds.json
      renew: oauth2.googleapis.com/token
      access_token: access_token
      refresh_token: refresh_token
      id_token: id_token
      expires: expiry_date
    optional: true
    hosts: *hosts
    url_env: *urls
    header: *headers
    deny: *trades
  - name: mcp-logins
    login:
      file: ~/.gemini/mcp-oauth-tokens.json
      server: "*.mcpServerUrl"
      issuer: "*.tokenUrl"
      access_token: "*.token.accessToken"
      refresh_token: "*.token.refreshToken"
      expires: "*.token.expiresAt"

env:
  keep:
    - [GEMINI_MODEL, GEMINI_CLI_TRUST_WORKSPACE, GOOGLE_GEMINI_BASE_URL, GOOGLE_VERTEX_BASE_URL]
    - ["GOOGLE_GENAI_USE_*", "GOOGLE_CLOUD_PROJECT*", GOOGLE_CLOUD_LOCATION]
  set:
    GEMINI_CLI_HOME: $STATE/gemini
    GEMINI_CLI_SYSTEM_DEFAULTS_PATH: $PRESETS/gemini-defaults.json
    GEMINI_FORCE_FILE_STORAGE: "true" # the desktop's keyring is out of reach
    GEMINI_SANDBOX: "false"
