# SPDX-License-Identifier: GPL-2.0-only
#
# Anyone can open a repository on GitHub, so an agent can send data anywhere through these hosts.
# No token comes with them: add --secret GH_TOKEN for HTTPS and gh, or --ssh-agent for SSH.
version: 1
description: GitHub, for git and gh

network:
  allow:
    - [github.com, "github.com:22", "ssh.github.com:443"]
    - [api.github.com, codeload.github.com, uploads.github.com, "*.githubusercontent.com"]

env:
  set:
    GH_CONFIG_DIR: $CACHE/gh
    GH_NO_UPDATE_NOTIFIER: "1"
    # The empty entry drops your own helpers, whose stores are out of reach.
    GIT_CONFIG_PARAMETERS: >-
      'credential.https://github.com.helper='
      'credential.https://github.com.helper=!f() { test -z "$$GH_TOKEN" ||
      printf "username=x-access-token\npassword=%s\n" "$$GH_TOKEN"; }; f'
