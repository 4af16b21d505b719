# SPDX-License-Identifier: GPL-2.0-only
#
# The database names each hook's folder by its path, so a copy of it finds the ones outside.
version: 1
description: pre-commit, with the hooks that it has installed outside

files:
  read:
    - name: hooks
      reason: the hooks that pre-commit has installed outside
      paths: [~/.cache/pre-commit/repo*]

state:
  copy:
    $CACHE/pre-commit/db.db: ~/.cache/pre-commit/db.db

env:
  keep: [SKIP]
  set:
    VIRTUALENV_OVERRIDE_APP_DATA: $CACHE/virtualenv
