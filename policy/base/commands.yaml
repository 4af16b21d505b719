# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that keeps a writable folder from shadowing the commands that you type.
version: 1

files:
  protect:
    # Any of these may come to be on PATH, as when a virtual environment is activated.
    - name: shadowed-commands
      reason: with its folder on PATH, you would run it in place of the real command
      type: file
      movable: true
      paths: ["**/{bin,.bin,sbin}"]
      # Not the shells' built-in commands, nor those that common packages install, such as python,
      # node, which and clear.
      names: &commands
        - [pinfold, pinfoldd]
        - [claude, codex, gemini, opencode, copilot, cursor-agent, aider]
        - [git, "git-{lfs,upload-pack,receive-pack,credential-*,merge-*,remote-*}"]
        - [gh, gpg, ssh, "ssh-{add,agent,keygen}", scp, sftp, rsync, curl, wget, direnv]
        - [sudo, sudoedit, su, doas, pkexec, run0, passwd, systemctl, apt, apt-get, dpkg, dnf]
        - [sh, bash, dash, zsh, fish, ksh, csh, tcsh, env, xargs, nohup, timeout, sleep, tmux]
        - [ls, cp, mv, rm, ln, mkdir, rmdir, touch, chmod, chown, dd, df, du, stat, mktemp, mount]
        - [cat, head, tail, less, more, tee, sort, uniq, cut, tr, wc, grep, sed, awk, find, diff]
        - [basename, dirname, readlink, realpath, date, id, whoami, uname, hostname, ps, top, pkill]
        - [tar, gzip, make, man, vi, vim, nvim, nano]
      skip: &not-work [$PRIVATE, $GIT_DATA]
    - name: shadowed-commands
      reason: its folder is on PATH, so you would run it in place of the real command
      type: file
      paths: [$PROJECT_PATH]
      names: [*commands, agent]
      # A relative entry of PATH stands for a folder at any depth.
      skip: &not-projects
        - $PRIVATE
        - $GIT_DATA
        - "**/{node_modules,site-packages}"
    - name: shadowed-commands
      reason: bash looks beside each folder on PATH for completions, and runs this when you press Tab
      type: file
      paths: [$PROJECT_PATH/../share/bash-completion/completions]
      names: [*commands, "_*", "*.bash"]
      skip: *not-projects
    - name: shadowed-libraries
      reason: its folder is on LD_LIBRARY_PATH, so your commands would load it in place of the system's
      paths: [$LIBRARY_PATH]
      names:
        - [glibc-hwcaps, "lib{c,m,dl,rt,pthread,resolv,nss_*,gcc_s,stdc++}.so.*"]
        - ["lib{selinux,acl,attr,cap,pcre2-8,tinfo,readline,z,zstd,lzma,crypto,ssl}.so.*"]
        - ["lib{systemd,nl-3,nl-genl-3,yaml-0,jansson,event-2.1,idn2,unistring}.so.*"]
      skip: *not-projects

  plain:
    - name: shadowed-commands
      reason: as a link, it could bring any folder's programs onto PATH
      type: file
      paths: ["**/{bin,.bin,sbin,.venv,venv}"]
      skip: *not-work

  # Making a virtual environment writes these, so they can't be protected.
  flag:
    - name: activate-scripts
      reason: your shell runs it when you activate the environment, and it can redefine any command
      type: file
      paths: ["**/bin/activate{,.fish,.csh}"]
      skip: *not-projects
