# SPDX-License-Identifier: GPL-2.0-only
version: 1
description: Also protects instructions, CI and build scripts, and contains an agent that reads a secret

# Each of base's flagged groups becomes a rule here: strict:instructions, strict:agent-memory,
# strict:ci-workflows and strict:build-scripts.
flagged: protect

# A detection freezes the label or cuts its network, and doesn't just alert.
detections: respond

# A request to the model can't have its provider fetch a URL or call a server.
remote_tools: forbid
args:
  codex: [-c, web_search=disabled, -c, features.enable_request_compression=false]

network:
  # Once a watched file has been read, only the agent's own model can be reached, and the host that
  # renews its login.
  after_taint: [model]
