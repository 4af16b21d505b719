# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that lets tools write the protected names that their work needs. What they write
# is held: see Documentation/review.md. Any program can take one of these names, and gains only that.
version: 1

files:
  hold:
    - name: held-for-git
      reason: git checks out, stashes and removes protected files with the others
      programs: [git, git-lfs]
      paths: ["/**"]
      # To hold the configuration would stop git outside.
      except: ["$GIT/config{,.worktree}"]
    - name: held-for-hook-managers
      reason: they install git's hooks
      programs: [husky, "lefthook*", pre-commit, pre_commit, prek, simple-git-hooks]
      paths: [$GIT/hooks, $GIT_RUNS, "**/.{husky,githooks}", "**/lefthook.yml"]
    - name: held-for-hook-managers
      reason: husky writes these again at each install
      paths: ["**/.husky/_"]
    - name: held-for-templates
      reason: a template fills a new project, also in the current folder
      programs: ["create-*"]
      paths: ["/**"]
      except: [$GIT]
    - name: held-for-agents
      reason: Claude Code saves there what it is not to ask again
      programs: [claude, claude.exe]
      paths: ["**/.claude/settings.local.json"]
