# SPDX-License-Identifier: GPL-2.0-only
version: 1
description: pnpm, with a node_modules that was installed outside
extends: [node]

files:
  read:
    - name: hook
      reason: it lets pnpm use one node_modules with two stores
      paths: [$PRESETS/pnpm-store.cjs]

env:
  # Version 10 reads the first spelling, and later ones the second.
  set:
    npm_config_store_dir: $CACHE/pnpm-store
    npm_config_global_pnpmfile: $PRESETS/pnpm-store.cjs
    pnpm_config_global_pnpmfile: $PRESETS/pnpm-store.cjs
