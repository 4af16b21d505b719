# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that covers git folders. Documentation/git.md goes through them file by file.
#
# Each different skip or except here multiplies the table, and most of all an except that doesn't
# have `case: exact`, which then matches $GIT in fewer spellings than the paths do.
version: 1

files:
  protect:
    - name: git-hooks
      reason: git runs hooks with your full rights
      case: exact
      paths: [$GIT/hooks/*]
      except: [$GIT/hooks/*.sample]
      skip: &not-git-or-lookalike
        - $PRIVATE
        # A branch may be named fix/config.
        - &refs $GIT/refs/{heads,prefetch,remotes,tags}
        # A submodule may be named src/hooks. Each rule that skips these has a twin for their insides.
        - $GIT_LOOKALIKES
    - name: git-hooks
      reason: git runs hooks with your full rights
      case: exact
      paths: [$GIT_LOOKALIKES/**/hooks/*]
      except: [$GIT/hooks/*.sample]
      skip: &not-git [$PRIVATE, *refs]
    - name: git-hooks
      reason: git runs hooks with your full rights
      # Or a folder named x.sample could hold a repository with hooks of its own.
      paths: [$GIT/hooks/*/*]
      skip: *not-git-or-lookalike
    - name: git-hooks
      reason: git runs hooks with your full rights
      paths: [$GIT_LOOKALIKES/**/hooks/*/*]
      skip: *not-git
    - name: git-pointers
      reason: git can't use a repository that has a folder of this name
      hold: false
      type: folder
      paths: [$GIT/commondir]
      skip: *not-git
    - name: git-named
      reason: git's configuration names it as a program to run, a template or more configuration
      paths: [$GIT_RUNS]
    - name: git-named
      reason: git would copy the file that a link here leads to, as a template or a list
      # What leads to a protected name can't become a link.
      paths: [$GIT_READS/*]
    - name: git-strategy
      reason: a rebase that names a merge strategy in this folder runs it when you continue
      hold: false
      paths: [$REPOSITORY/git-merge-*/*]
    - name: git-strategy
      reason: a rebase can name any program as its merge strategy by way of this folder
      hold: false
      type: folder
      paths: [$REPOSITORY/git-merge-*]
    - name: git-legacy
      reason: &legacy git takes a remote's address from it, where no guard would check it
      hold: false
      paths: ["$GIT/{branches,remotes}/*"]
      skip: *not-git-or-lookalike
    - name: git-legacy
      reason: *legacy
      hold: false
      paths: ["$GIT_LOOKALIKES/**/{branches,remotes}/*", $GIT/objects/info/http-alternates]
      skip: *not-git
    - name: git-grafts
      reason: it makes git show a false history, and prune the true one
      hold: false
      paths: [$GIT/info/grafts]
      skip: *not-git
    - name: git-stray
      reason: &stray it would make this folder a repository whose hooks and settings no rule covers
      hold: false
      # Wherever git-state lets a HEAD be written unchecked.
      paths: ["$GIT/{logs,sequencer,refs/remotes/*}/{objects,commondir,HEAD/*}"]
      skip: [$PRIVATE, $GIT_LOOKALIKES]
    - name: git-stray
      reason: *stray
      hold: false
      paths:
        - "$GIT_LOOKALIKES/**/{logs,sequencer,refs/remotes/*}/{objects,commondir,HEAD/*}"
        - $GIT_LOOKALIKES/HEAD/*
      skip: [$PRIVATE]
    # A symbolic ref can have git write a commit's name into commondir or alternates.
    - name: git-stray
      reason: git can be led to take a folder that is named like a commit for its own
      hold: false
      paths:
        - "$GIT/{,objects/}[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]*/{info,refs}"
      skip: *not-git
    - name: opencode-project
      reason: opencode takes it as the path to a git folder, whose settings then run commands
      hold: false
      quiet: true
      type: file
      paths: [$GIT/opencode]
      skip: *not-git

  guard:
    - name: git-config
      reason: git runs commands that it names; change it outside Pinfold
      format: git-config
      type: file
      paths: ["$GIT/config{,.worktree}"]
      skip: *not-git
    - name: git-rebase
      reason: git runs its exec steps when you continue
      format: git-rebase
      type: file
      paths: [$GIT/rebase-merge/git-rebase-todo]
      skip: *not-git
    - name: git-state
      reason: git's HEAD makes its folder a repository, so a change must be checked
      hold: false
      format: git-state
      type: file
      case: exact
      paths: ["**/HEAD"]
      except: ["$GIT/{logs,refs/remotes/*}/HEAD", $GIT/sequencer/head]
      skip: [$PRIVATE]
    - name: git-state
      reason: it tells git which files to read, write or run, so only what git would write is let in
      hold: false
      format: git-state
      type: file
      paths:
        - $GIT/{index,sharedindex.*,MERGE_RR,objects/info/alternates,reftable/tables.list}
        - $GIT/{rebase-merge/strategy,rebase-apply/apply-opt,sequencer/opts}
        - $GIT_LOOKALIKES/HEAD
      skip: *not-git
    - name: git-state
      reason: without it, git would not take the folder for a repository
      hold: false
      format: git-state
      type: folder
      paths: ["$GIT/{objects,refs}"]
      skip: *not-git
    - name: git-pointers
      reason: &pointer it sends git to another folder's hooks and settings
      hold: false
      format: git-state
      type: file
      paths: ["**/.git"]
      skip: [$PRIVATE]
    - name: git-pointers
      reason: *pointer
      hold: false
      format: git-state
      type: file
      paths: ["**/commondir", $GIT/gitdir]
      skip: *not-git

  plain:
    - name: git-links
      reason: &plain git outside would read or write through a link or a special file here
      hold: false
      paths: [$GIT_DATA/*]
      skip: [$PRIVATE]
    - name: git-links
      reason: *plain
      hold: false
      type: file
      # Git has no hidden files here, and to leave those out makes the table smaller.
      paths: ["$GIT/[!.]*"]
      skip: [$PRIVATE]

  flag:
    - name: git-hidden
      reason: it changes what git shows, runs or uploads
      paths: ["$GIT/{refs/replace/*,info/attributes}", "**/.lfsconfig"]
      skip: [$PRIVATE]
