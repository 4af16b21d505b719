# SPDX-License-Identifier: GPL-2.0-only
#
# No registry is named here: `pinfold init` takes yours from npm.
version: 1
description: npm, Bun, and what pnpm and yarn share with them
extends: [browsers]

files:
  read:
    - name: versions
      reason: versions of Node.js that a manager installed
      paths: ["~/.{volta,bun/bin,nodenv,nvmrc}", $DATA/fnm]
    - name: caches
      reason: the packages that npm has downloaded outside
      paths: [~/.npm/_cacache/content-v2]
  quiet:
    - name: settings
      reason: it may hold a registry's token
      paths: ["~/.{yarnrc,yarnrc.yml,bunfig.toml}", "$CONFIG/{pnpm,yarn}"]

env:
  keep: [NODE_ENV, NVM_DIR, VOLTA_HOME]
  set:
    npm_config_update_notifier: "false"
    pnpm_config_store_dir: $CACHE/pnpm-store
