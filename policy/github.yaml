# SPDX-License-Identifier: GPL-2.0-only
#
# The proxy holds your token, and lets it read, push to the workspace's repository, and open and
# comment on pull requests there. Anyone can open a repository on GitHub, so with no token, or over
# SSH, an agent can send data anywhere through these hosts.
version: 1
description: GitHub, for git and gh

network:
  allow:
    - [github.com, "github.com:22", "ssh.github.com:443"]
    - [api.github.com, codeload.github.com, uploads.github.com, "*.githubusercontent.com"]

credentials:
  - name: token
    env: GH_TOKEN
    command: gh auth token --hostname github.com
    optional: true
    hosts: [github.com, api.github.com, uploads.github.com, codeload.github.com, raw.githubusercontent.com]
    user: x-access-token
    allow:
      - GET /**
      - POST github.com/$REPO.git/info/lfs/objects/batch
      - POST github.com/$REPO.git/info/lfs/locks/verify
      - POST api.github.com/graphql
      - POST api.github.com/repos/$REPO/pulls
      - PATCH api.github.com/repos/$REPO/pulls/*
      - POST api.github.com/repos/$REPO/pulls/*/comments
      - POST api.github.com/repos/$REPO/pulls/*/comments/*/replies
      - POST api.github.com/repos/$REPO/issues/*/comments
    graphql:
      - [createPullRequest.repositoryId, updatePullRequest.pullRequestId]
      - [markPullRequestReadyForReview.pullRequestId, addComment.subjectId]
    repositories: [$REPO]
    push: ["refs/heads/*", "refs/tags/*"]

env:
  set:
    GH_CONFIG_DIR: $CACHE/gh
    GH_NO_UPDATE_NOTIFIER: "1"
    # For --secret GH_TOKEN. The empty entry drops your own helpers, whose stores are out of reach.
    GIT_CONFIG_PARAMETERS: >-
      'credential.https://github.com.helper='
      'credential.https://github.com.helper=!f() { test -z "$$GH_TOKEN" ||
      printf "username=x-access-token\npassword=%s\n" "$$GH_TOKEN"; }; f'
