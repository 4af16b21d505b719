# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that opens the workspace and the system's tools.
version: 1

files:
  read:
    - name: system
      reason: programs, libraries and their settings
      paths:
        - /{usr,bin,sbin,lib,lib32,lib64,etc,opt,snap,nix,proc,sys}
        - /run/{systemd/resolve/{,stub-},resolvconf/,NetworkManager/}resolv.conf
        - /var/cache/{apt,fontconfig,man}
        - /var/lib/{apt,dpkg,rpm,texmf,gems}
    - name: repository
      reason: the rest of the workspace's repository
      paths: [$REPOSITORY]
    - name: repository
      reason: the workspace's repository borrows these objects
      paths: [$GIT_BORROWED]
    - name: home-settings
      reason: shells read it as they start
      paths:
        - $HOMES/.{profile,inputrc,dircolors,terminfo}
        - $HOMES/.bash{rc,rc.d,_profile,_login,_logout,_aliases}
        - $HOMES/.{zshenv,zshrc,zprofile,zlogin,zlogout,oh-my-zsh}
        - $ZDOTDIR/.{zshenv,zshrc,zprofile,zlogin,zlogout}
        - $CONFIG/fish
    - name: home-settings
      reason: it is part of git's configuration
      paths:
        - $HOMES/.git{config,ignore,ignore_global,attributes}
        - $CONFIG/git
        - $GIT_RUNS
        - $GIT_READS
    - name: home-settings
      reason: formatters look for it in each folder above a file
      paths: [$HOMES/.editorconfig]
    - name: home-settings
      reason: mise's shims and husky's hooks read it as they start, and stop if they can't
      paths: ["$CONFIG/{mise/{*.toml,conf.d},husky/init.sh}", $HOMES/.local/state/mise/trusted-configs]
    - name: toolchains
      reason: the folders on PATH, and the programs and libraries installed with them
      paths: [$PATH, $TOOLCHAINS]
    - name: toolchains
      reason: compilers, interpreters and libraries that you installed for yourself
      paths:
        - $HOMES/.{rustup,cargo/bin,cargo/env,nvm,pyenv,rbenv,asdf,tool-versions,local/lib}
        - $DATA/{mise/installs,uv/python}
    - name: denials
      reason: it tells the agent what was denied, and why
      paths: [$DENIALS]

  write:
    - name: workspace
      reason: the work, and its repository's git folder
      paths: [$WORKSPACE, $GIT_DIRS]
    - name: devices
      reason: harmless devices
      paths: ["/dev/{null,zero,full,random,urandom,tty,ptmx,pts/ptmx}"]
