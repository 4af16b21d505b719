# SPDX-License-Identifier: GPL-2.0-only
#
# `pinfold run --ssh-agent` adds this, and opens the agent's socket. The keys stay denied.
version: 1
description: What ssh reads beside its agent; --ssh-agent adds it

files:
  read:
    - name: settings
      reason: ssh's settings, known hosts and public keys
      paths: ["$HOMES/.ssh/{config,config.d,known_hosts*,*.pub}"]

env:
  keep: [SSH_AUTH_SOCK]
  set:
    GIT_SSH_COMMAND: ssh -o IdentityFile=none -o UpdateHostKeys=no -o ControlPath=none
