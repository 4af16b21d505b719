# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that covers git folders.
version: 1

files:
  protect:
    - name: git-hooks
      reason: git runs hooks with your full rights
      paths:
        - "**/*.git/hooks/*"
        - "**/.git/{modules,worktrees}/**/hooks/*"
        - $GIT_DIRS/hooks/*
      except:
        - "**/*.git/hooks/*.sample"
        - "**/.git/{modules,worktrees}/**/hooks/*.sample"
        - $GIT_DIRS/hooks/*.sample
      skip: &not-git
        - $PRIVATE
        # A submodule may have a branch named fix/config.
        - "**/.git/{modules,worktrees}/**/refs/{heads,remotes,tags}"
    - name: git-hooks
      reason: git runs hooks with your full rights
      # Or a folder named x.sample could hold a repository with hooks of its own.
      paths: ["**/*.git/hooks/*/*", "**/.git/{modules,worktrees}/**/hooks/*/*"]
      skip: *not-git
    - name: git-pointers
      reason: it sends git to another folder's hooks and settings; add worktrees and submodules outside Pinfold
      type: file
      paths:
        - "**/.git"
        - "**/*.git/commondir"
        - "**/.git/{modules,worktrees}/**/{commondir,gitdir}"
        - $GIT_DIRS/{commondir,gitdir}
      skip: *not-git
    - name: git-named
      reason: git's configuration names it as a hook, a template or more configuration
      paths: [$GIT_RUNS]
    - name: git-strategy
      reason: a rebase that names it as its merge strategy runs it when you continue
      paths: [$REPOSITORY/git-merge-*/*]

  guard:
    - name: git-config
      reason: git runs commands that it names; change it outside Pinfold
      format: git-config
      paths:
        - "**/*.git/config{,.worktree}"
        - "**/.git/{modules,worktrees}/**/config{,.worktree}"
        - $GIT_DIRS/config{,.worktree}
      skip: *not-git
    - name: git-rebase
      reason: git runs its exec steps when you continue; edit it with sed -i, or rename a new list over it
      format: git-rebase
      paths: ["**/rebase-merge/git-rebase-todo"]
      skip: [$PRIVATE]
