# SPDX-License-Identifier: GPL-2.0-only
#
# Part of every policy. What no rule grants is closed, and that includes the home folder and the
# network. Another policy drops one of these rules with `lift: [base:NAME]`. Entries that share a
# name are one rule, with a reason for each of its parts.
version: 1
# A verdict is named after the first rule that matches, so the order counts.
extends:
  - base/grants.yaml
  - base/agents.yaml
  - base/git.yaml
  - base/scratch.yaml
  - base/home.yaml
  - base/secrets.yaml
  - base/commands.yaml
  - base/held.yaml
description: The workspace and the system's tools; no secrets, no network, nothing that runs later

files:
  protect:
    # These names are protected in every folder.
    - name: direnv
      reason: direnv runs it when you enter the folder
      paths: ["**/.{envrc,direnv}"]
      skip: [$PRIVATE, $GIT_DATA]
    - name: direnv
      reason: an .envrc loads it, so direnv runs it when you enter that folder
      type: file
      paths: [$ENVRC_RUNS]
    - name: git-submodules
      reason: it says which repositories git fetches, and where it keeps them
      paths: ["**/.gitmodules"]
      skip: &not-projects
        - $PRIVATE
        - $GIT_DATA
        - "**/{node_modules,site-packages}"
    - name: dotenv
      reason: tools load it as they start, and its variables can name commands; create it outside Pinfold
      type: file
      paths: ["**/.env{,.local,.development,.production}", "**/.env.{development,production}.local"]
      skip: *not-projects
    - name: hook-managers
      reason: git's hooks run what it says
      paths:
        - "**/.{husky,huskyrc*,githooks,lintstagedrc*,pre-commit-config.y{,a}ml}"
        - "**/{prek.toml,lint-staged.config.*}"
        - "**/{,.}lefthook{,-local}.{y{,a}ml,json{,c},toml}"
        - "**/.lefthook{,-local}"
      skip: *not-projects
    - name: other-vcs
      reason: Mercurial, Sapling or Jujutsu runs the commands that it names
      type: file
      paths:
        - "**/.hg/{hgrc*,sharedpath}"
        - "**/.sl/config"
        - "**/.jj/{repo,repo/config.toml,workspace-config.toml}"
      skip: *not-projects
    - name: tool-versions
      reason: mise runs its hooks when you enter the folder
      paths:
        - "**/{mise,.mise,.rtx}.{,*.}toml"
        - "**/{,.}mise/{config.{,*.}toml,conf.d}"
      skip: *not-projects
    - name: tool-versions
      reason: it can name a folder from which a version manager runs your compiler or interpreter
      type: file
      paths: ["**/{.tool-versions,rust-toolchain{,.toml}}"]
      skip: *not-projects
    - name: folder-hooks
      reason: autoenv or RVM runs it when you enter or leave the folder
      type: file
      paths: ["**/.{autoenv*.zsh,env.leave,rvmrc}"]
      skip: *not-projects
    - name: bun-preload
      reason: Bun, and programs built with it, run the scripts that it names as they start
      type: file
      paths: ["**/bunfig.toml"]
      skip: *not-projects
    - name: editor-tasks
      reason: an editor runs what it says when you open the folder
      paths:
        - "**/.vscode/{settings,tasks}.json"
        - "**/*.code-workspace"
        - "**/.zed/settings.json"
        - "**/.idea/{workspace.xml,watcherTasks.xml}"
        - "**/.helix/{config,languages}.toml"
        - "**/.{exrc,nvimrc,nvim.lua,lazy.lua,dir-locals{,-2}.el}"
      skip: *not-projects
    - name: editor-tasks
      reason: an editor runs what it says when you start a task or the debugger
      paths:
        - "**/.vscode/launch.json"
        - "**/.zed/{tasks,debug}.json"
        - "**/.idea/{runConfigurations,tools}"
      skip: *not-projects
    - name: editor-tasks
      reason: an editor runs its commands, some outside the container, when it builds one
      paths: ["**/.devcontainer{,.json}"]
      skip: *not-projects

  # These may be changed, and are listed when the run ends. The strict preset protects them.
  flag:
    - name: instructions
      reason: agents take it as instructions
      paths:
        - "**/{AGENTS,CLAUDE,GEMINI}{,.local,.override}.md"
        - "**/.{cursorrules,windsurfrules,clinerules,goosehints,rules}"
        - "**/.{claude,cursor,windsurf,continue}/rules"
        - "**/.github/{copilot-instructions.md,instructions}"
      skip: *not-projects
    - name: ci-workflows
      reason: your CI runs it, with its secrets
      paths:
        - "**/.github/{workflows,actions}"
        - "**/.{gitlab-ci.yml,circleci,buildkite,travis.yml}"
        - "**/{Jenkinsfile,azure-pipelines.yml}"
      skip: *not-projects
    - name: build-scripts
      reason: building or installing runs it
      type: file
      paths:
        - "**/{Makefile,GNUmakefile,justfile,CMakeLists.txt,meson.build,configure,Dockerfile}"
        - "**/{package.json,setup.py,pyproject.toml,conftest.py,build.rs,Cargo.toml,Rakefile}"
        - "**/{pom.xml,build.gradle*,gradlew,mvnw}"
        - "**/.{pnpmfile.cjs,pnp.*}"
      skip: *not-projects
    - name: build-scripts
      reason: it says which programs a build or an install fetches and runs
      type: file
      paths: ["**/*-wrapper.properties", "**/.{npmrc,yarnrc*,bazelrc,cargo/config*}"]
      skip: *not-projects

  quiet:
    - name: probes
      reason: the C library tries it for names of users and hosts, and does without
      paths:
        - /run/{nscd,systemd/userdb,systemd/resolve/io.systemd.Resolve,avahi-daemon}
        - /var/lib/sss

state:
  link:
    $CACHE/mise-state/trusted-configs/*: ~/.local/state/mise/trusted-configs/*

env:
  keep:
    - [HOME, USER, LOGNAME, SHELL, PATH, TZ, LANG, LANGUAGE, "LC_*"]
    - [TERM, COLORTERM, "TERM_PROGRAM*", TERMINFO, NO_COLOR, COLUMNS, LINES]
    - [XDG_CONFIG_HOME, XDG_DATA_HOME, ZDOTDIR]
    - [EDITOR, VISUAL, PAGER, GIT_EDITOR, GIT_PAGER, "GIT_AUTHOR_*", "GIT_COMMITTER_*", EMAIL]
    - [JAVA_HOME, ANDROID_HOME, DOTNET_ROOT, CC, CXX, CFLAGS, CXXFLAGS, LDFLAGS, PKG_CONFIG_PATH]
    - SSL_CERT_DIR # the run names the files of roots itself
  # Caches are private, since a label could plant code in one that tools outside also use.
  set:
    TMPDIR: $TMPDIR
    # The buses are out of reach. Told so, Chromium and the like don't try them.
    DBUS_SESSION_BUS_ADDRESS: "disabled:"
    DBUS_SYSTEM_BUS_ADDRESS: "disabled:"
    TMUX_TMPDIR: $TMPDIR
    XDG_CACHE_HOME: $CACHE
    npm_config_cache: $CACHE/npm
    YARN_GLOBAL_FOLDER: $CACHE/yarn
    BUN_INSTALL_CACHE_DIR: $CACHE/bun
    CARGO_HOME: $CACHE/cargo
    GOPATH: $CACHE/go
    GRADLE_USER_HOME: $CACHE/gradle
    MISE_STATE_DIR: $CACHE/mise-state
    CHROME_CONFIG_HOME: $CACHE/chromium-config
    CCACHE_DIR: $CACHE/ccache
