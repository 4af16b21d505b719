# SPDX-License-Identifier: GPL-2.0-only
#
# No index is named here: `pinfold init` takes yours from pip.
version: 1
description: pip, venv, uv and Poetry
extends: [browsers]

files:
  read:
    - name: versions
      reason: versions of Python that a manager installed
      paths: [~/.python-version, "$DATA/{uv/tools,pipx/venvs}"]
  quiet:
    - name: settings
      reason: it may hold an index's password
      paths: [~/.pip, "$CONFIG/{pip,uv,pypoetry}"]

env:
  keep: [VIRTUAL_ENV, PYENV_ROOT, PYENV_VERSION, PYTHONPATH]
  set:
    PIP_DISABLE_PIP_VERSION_CHECK: "1"
    POETRY_CONFIG_DIR: $CACHE/poetry
    # The desktop's keyring is out of reach.
    PYTHON_KEYRING_BACKEND: keyring.backends.null.Keyring
    VIRTUALENV_OVERRIDE_APP_DATA: $CACHE/virtualenv
