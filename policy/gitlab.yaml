# SPDX-License-Identifier: GPL-2.0-only
#
# The proxy holds your token, and lets it read, push to the workspace's repository, and open and
# comment on merge requests there. Anyone can open a repository on GitLab, so with no token, or over
# SSH, an agent can send data anywhere through these hosts.
version: 1
description: GitLab, for git and glab

network:
  allow: [gitlab.com, "gitlab.com:22", "altssh.gitlab.com:443"]

credentials:
  - name: token
    env: GITLAB_TOKEN
    command: glab config get token --host gitlab.com
    optional: true
    hosts: [gitlab.com]
    header: [Private-Token, Authorization]
    user: oauth2
    allow:
      - GET /**
      - POST /api/v4/projects/$REPO/merge_requests
      - PUT /api/v4/projects/$REPO/merge_requests/*
      - POST /api/v4/projects/$REPO/merge_requests/*/notes
      - POST /api/v4/projects/$REPO/issues/*/notes
    # These hand out other secrets. So do GraphQL and LFS, which are left out above.
    deny:
      - ["* /jwt/**", "* /api/graphql*", "* /api/v4/**/terraform/state/**"]
      - ["* /api/v4/**/variables/**", "* /api/v4/**/variables.json", "* /api/v4/**/pipeline_schedules/**"]
      - ["* /api/v4/**/triggers/**", "* /api/v4/**/triggers.json", "* /api/v4/**/secure_files/**"]
    repositories: [$REPO]
    push: ["refs/heads/*", "refs/tags/*"]

env:
  set:
    GLAB_CONFIG_DIR: $CACHE/glab
    GLAB_CHECK_UPDATE: "false"
