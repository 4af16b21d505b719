# SPDX-License-Identifier: GPL-2.0-only
version: 1
description: Yarn, with your settings but not their tokens
extends: [node]

files:
  read:
    - name: hook
      reason: it leads Yarn to the stand-ins for your settings
      paths: [$PRESETS/yarn-settings.cjs]
    - name: caches
      reason: what Yarn has downloaded outside, from which a project's .pnp.cjs loads its packages
      paths: [~/.yarn/berry/cache]

state:
  link:
    $CACHE/yarn/cache/*.zip: ~/.yarn/berry/cache/*.zip

env:
  set:
    NODE_OPTIONS: --require "$PRESETS/yarn-settings.cjs"
    YARN_ENABLE_TELEMETRY: "false"
