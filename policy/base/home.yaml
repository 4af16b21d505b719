# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that protects what runs later in the home and the system. It matters under a
# grant of such a place, such as ~/.config, and where one of these is a link into the workspace.
version: 1

files:
  protect:
    - name: shell-startup
      reason: your shell runs it as it starts or ends
      paths:
        - ~/.{profile*,login,logout,aliases,exports,functions}
        - ~/.bash{rc*,_profile,_login,_logout,_aliases,_completion*}
        - ~/.{zsh*,zprofile,zlogin,zlogout,zcompdump*,zfunc,oh-my-zsh,antigen,*.zwc}
        - ~/.{csh,tcsh,ksh,mksh}rc
        - $ZDOTDIR/.{zsh*,zprofile,zlogin,zlogout,zcompdump*,*.zwc}
        - $CONFIG/{fish,zsh,nushell}
    - name: shell-startup
      reason: your shell runs what it says for a prompt, a completion, a key or a change of folder
      paths:
        - ~/.inputrc
        - $CONFIG/{starship.toml,direnv,mise,husky}
        - ~/.local/state/mise
        - $DATA/{fish,bash-completion,direnv}
    - name: shell-startup
      reason: it sets variables, such as PATH, for your next login
      paths: [~/.pam_environment, $CONFIG/environment.d]
    - name: shell-startup
      reason: a start-up file of your shell sources or runs it
      type: file
      paths: [$STARTUP_RUNS]
    - name: git-global
      reason: git runs commands that it names, in every repository
      paths: ["~/.gitconfig*", $CONFIG/git]
    - name: git-global
      reason: gh, Mercurial or Jujutsu runs commands that it names, in every repository
      paths: [~/.hgrc, "$CONFIG/{gh,hg,jj}", $DATA/gh]
    - name: user-services
      reason: it defines services, which your session starts outside any label
      paths:
        - $CONFIG/{systemd,containers}
        - $DATA/{systemd,dbus-1}
        - /run/user/[0-9]*/systemd
    - name: autostart
      reason: your desktop runs what it says when you log in
      paths:
        - ~/.{xinitrc,xprofile,xsession*,xserverrc,gnomerc,xmonad,kde*}
        - $CONFIG/{autostart*,dconf,plasma*,i3,sway,hypr,awesome,openbox}
        - $DATA/{autostart,gnome-shell,plasma}
    - name: autostart
      reason: it chooses the program that your desktop runs for a file or a menu item
      paths: ["$CONFIG/{mimeapps.list,menus}", "$DATA/{applications,mime,thumbnailers}"]
    - name: autostart
      reason: your terminal runs commands that it names
      paths: [~/.wezterm.lua, "$CONFIG/{kitty,alacritty,wezterm}"]
    - name: path-folders
      reason: you run the programs and libraries in it outside Pinfold
      paths:
        - $TOOLS
        - ~/{bin,go/bin,Applications}
        - ~/.{bin,local/bin,local/lib,cargo,rustup,nvm,npm-*,bun,deno,pyenv,rbenv,asdf,gem}
        - ~/.{volta,sdkman,luarocks,nix-profile}
        - $DATA/{mise,pnpm,uv,pipx,claude,cursor-agent}
    - name: shared-caches
      reason: Python and Gradle try to write to this cache, which tools outside trust; inside, they do without
      quiet: true
      paths: ["~/.cache/pre-commit/**/__pycache__", ~/.gradle/caches/modules-2/metadata-*]
    - name: shared-caches
      reason: tools outside Pinfold run code from this cache
      paths: ["~/.{npm,m2,gradle}", "~/.cache/{pre-commit,uv,pip,go-build,copilot}", ~/go/pkg]
    - name: shared-caches
      reason: tools outside Pinfold run the compiled code that they keep here; inside, they use $TMPDIR
      paths: ["/tmp/{node-compile-cache,v8-compile-cache*,jest_*,tsx-*,bunx-*,torchinductor_*}"]
    - name: tool-settings
      reason: an editor loads code from it, or runs commands that it names
      paths:
        - ~/.{vim,emacs*,vscode*,local/state/nvim}
        - $CONFIG/{nvim,nano,helix,emacs,zed,Code*,Cursor,Windsurf,VSCodium,JetBrains}
        - $DATA/{nvim,zed}
    - name: tool-settings
      reason: it says who may log in as you, or which commands ssh runs
      paths: ["~/.{ssh,rhosts,shosts}"]
    - name: tool-settings
      reason: go outside Pinfold may upload the counters in it; inside, it does without
      quiet: true
      paths: [$CONFIG/go/telemetry]
    - name: tool-settings
      reason: it says where a package manager gets the code that it installs and runs
      paths: ["~/.{pip,bundle,yarnrc.yml}", "$CONFIG/{pip,uv,go}"]
    - name: tool-settings
      reason: a tool installs your start-up files from it
      paths: [~/.homesick, $CONFIG/home-manager, $DATA/chezmoi]
    - name: tool-settings
      reason: a tool reads it as it starts, and it can name code to run
      paths:
        - ~/.{*rc,tmux*,gdbinit,ipython,pythonrc.py,mailcap,forward}
        - $CONFIG/{tmux,pkcs11}
    - name: system-files
      reason: it holds the machine's programs, settings or scheduled jobs
      paths:
        - /{etc,boot,bin,sbin,lib,lib64}
        - /usr/{,local/}{bin,sbin,lib,libexec}
        - /run/{systemd,udev}
        - /var/{spool,lib/dpkg}
