# SPDX-License-Identifier: GPL-2.0-only
#
# Part of every policy. What no rule grants is closed, and that includes the home folder and the
# network. Another policy drops one of these rules with `lift: [base:NAME]`.
version: 1
# A verdict is named after the first rule that matches, so the order counts.
extends: [base/grants.yaml, base/agents.yaml, base/git.yaml, base/scratch.yaml]
description: The workspace and the system's tools; no secrets, no network, nothing that runs later

files:
  protect:
    # Names that hold in any folder.
    - name: direnv
      reason: your shell runs it when you enter the folder
      paths: ["**/.{envrc,direnv}"]
      skip: [$PRIVATE, "**/{.git,*.git/hooks}"]
    - name: git-submodules
      reason: it says which repositories git fetches, and where it keeps them
      paths: ["**/.gitmodules"]
      skip: &not-projects
        - $PRIVATE
        - "**/{node_modules,site-packages,.git,*.git/hooks}"
    - name: hook-managers
      reason: git's hooks run what it says
      paths: ["**/.{husky,githooks,pre-commit-config.yaml}", "**/{,.}lefthook{,-local}.y{,a}ml"]
      skip: *not-projects
    - name: tool-versions
      reason: your shell runs its hooks when you enter the folder
      paths: ["**/{,.}mise{,.local}.toml"]
      skip: *not-projects
    - name: editor-tasks
      reason: an editor runs what it says when you open the folder
      paths:
        - "**/.vscode/{settings,tasks,launch}.json"
        - "**/*.code-workspace"
        - "**/.zed/{settings,tasks,debug}.json"
        - "**/.idea/{workspace.xml,watcherTasks.xml,runConfigurations,tools}"
        - "**/.devcontainer{,.json}"
        - "**/.{exrc,nvimrc,nvim.lua,dir-locals.el}"
      skip: *not-projects

    # These matter when the workspace, or a grant, takes in the home folder or the system.
    - name: shell-startup
      reason: your shell runs it at its next start
      paths:
        - ~/.{profile*,login,logout,aliases,exports,functions,pam_environment}
        - ~/.bash{rc*,_profile,_login,_logout,_aliases,_completion*}
        - ~/.{zsh*,zprofile,zlogin,zlogout,zcompdump*,zfunc,oh-my-zsh,antigen,*.zwc}
        - ~/.{csh,tcsh,ksh,mksh,input}rc
        - $ZDOTDIR/.{zsh*,zprofile,zlogin,zlogout}
        - $CONFIG/{fish,zsh,nushell,starship.toml,direnv,mise,environment.d}
        - $DATA/{fish,bash-completion,direnv}
    - name: git-global
      reason: git runs commands that it names, in every repository
      paths: ["~/.{gitconfig*,hgrc}", "$CONFIG/{git,gh,jj}", $DATA/gh]
    - name: user-services
      reason: your session starts it outside any label
      paths:
        - $CONFIG/{systemd,containers}
        - $DATA/{systemd,dbus-1}
        - /run/user/[0-9]*/systemd
    - name: autostart
      reason: your desktop runs it
      paths:
        - ~/.{xinitrc,xprofile,xsession*,xserverrc,gnomerc,xmonad,kde*,wezterm.lua}
        - $CONFIG/{autostart*,mimeapps.list,dconf,menus,plasma*,i3,sway,hypr,awesome,openbox}
        - $CONFIG/{kitty,alacritty,wezterm}
        - $DATA/{applications,autostart,mime,thumbnailers,gnome-shell,plasma}
    - name: path-folders
      reason: you run the programs and libraries in it outside Pinfold
      paths:
        - $TOOLS
        - ~/{bin,go/bin,Applications}
        - ~/.{bin,local/bin,local/lib,cargo,rustup,nvm,npm-*,bun,deno,pyenv,rbenv,asdf,gem}
        - ~/.{volta,sdkman,luarocks,nix-profile}
        - $DATA/{mise,pnpm,uv,pipx,claude,cursor-agent}
    - name: shared-caches
      reason: tools outside Pinfold run code from it; the label has caches of its own
      paths: ["~/.{npm,m2,gradle}", "~/.cache/{pre-commit,uv,pip,go-build,copilot}", ~/go/pkg]
    - name: tool-settings
      reason: an editor or a tool runs commands that it names
      paths:
        - ~/.{*rc,vim,emacs*,vscode*,tmux*,gdbinit,ipython,pythonrc.py,mailcap,forward,rhosts,shosts}
        - ~/.{ssh,pip,bundle,yarnrc.yml,homesick,local/state/nvim}
        - $CONFIG/{nvim,nano,emacs,zed,Code*,Cursor,Windsurf,VSCodium,JetBrains}
        - $CONFIG/{tmux,pip,uv,go,pkcs11,home-manager}
        - $DATA/{nvim,zed,chezmoi}
    - name: system-files
      reason: the machine runs it, or starts by it
      paths:
        - /{etc,boot,bin,sbin,lib,lib64}
        - /usr/{,local/}{bin,sbin,lib,libexec}
        - /run/{systemd,udev}
        - /var/{spool,lib/dpkg}

  deny:
    - name: ssh-keys
      reason: it holds private keys; --ssh-agent lends their use without them
      paths: ["~/.{ssh,gnupg,pki,cert,minisign}"]
      except: ["~/.ssh/{config,config.d,known_hosts*,*.pub}"]
    - name: cloud-credentials
      reason: it holds credentials for a cloud or a cluster
      paths:
        - ~/.{aws,azure,gcloud,kube,docker,oci,terraform.d,vault-token,boto,s3c*,passwd-s3fs}
        - $CONFIG/{gcloud,doctl,rclone,sops,containers/auth.json}
    - name: tokens
      reason: it holds passwords or access tokens; pass one with --secret
      paths:
        - ~/.{git-credential*,netrc,pypirc,pgpass,my.cnf,smbcredentials,davfs2}
        - ~/.{cargo/credentials*,gem/credentials,m2/settings*,gradle/gradle.properties}
        - ~/.cache/huggingface/{token,stored_tokens}
        - $CONFIG/{git/credentials,gh/hosts.yml,hub,glab-cli}
    - name: npmrc
      reason: it may hold a registry's token
      quiet: true
      paths: [~/.npmrc]
    - name: vaults
      reason: it is a keyring or a store of passwords
      paths:
        - ~/.{password-store,1password,op,credentials,secrets,keys,vaults,Private,ecryptfs}
        - ~/.{gnome2*,kde{,4}/share/apps/kwallet}
        - ~/{Private,*.kdb,*.kdbx,*.key}
        - $CONFIG/{op,1Password,Bitwarden*,keybase}
        - $DATA/{keyrings,kwalletd,pki}
    - name: home-env
      reason: it may hold secrets
      quiet: true
      paths: [~/.env]
    - name: browsers
      reason: it holds a browser's or a mail program's logins
      paths:
        - ~/.{mozilla,thunderbird,mutt*,fetchmailrc,var/app}
        - ~/snap/{firefox,chromium}
        - $CONFIG/{chromium,google-chrome*,microsoft-edge*,BraveSoftware,mozilla,evolution}
        - $CONFIG/{Code,Cursor,Windsurf}/User/globalStorage
    - name: history
      reason: typed commands often have secrets in them
      quiet: true
      paths: ["~/.{*history,histfile,viminfo,lesshst}", $DATA/fish/fish_history]
    - name: system-secrets
      reason: it holds the machine's passwords or keys
      paths:
        - /etc/{shadow*,gshadow*,security/opasswd,sudoers*,credstore*,krb5.keytab,ipsec.secrets}
        - /etc/{ssh/ssh_host_*_key,ssl/private,pki/tls/private,letsencrypt,wireguard,openvpn}
        - /etc/{NetworkManager/system-connections,netplan,wpa_supplicant,ppp}
        - /etc/{apt/auth.conf*,mysql/debian.cnf,sssd,kubernetes,rancher}
        - /run/{credentials,secrets}
        - /var/lib/{dkms/mok.key,shim-signed/mok/MOK.priv}
        - /tmp/krb5cc_*

  watch:
    - name: project-secrets
      reason: it may hold a project's secrets
      type: file
      paths:
        # Not .env.example, .env.sample or .env.template.
        - "**/.env{,.[!est]*,.secret*,.stag*,.test*}"
        - "**/{*.key,key.pem,privkey.pem,id_rsa,id_ecdsa,id_ed25519}"
      skip: *not-projects

  # These may be changed, and are listed when the run ends. The strict preset protects them.
  flag:
    - name: instructions
      reason: agents take it as instructions
      paths:
        - "**/{AGENTS,CLAUDE,GEMINI}{,.local,.override}.md"
        - "**/.{cursorrules,windsurfrules,clinerules,goosehints,rules}"
        - "**/.{claude,cursor,windsurf,continue}/rules"
        - "**/.github/{copilot-instructions.md,instructions,agents}"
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
        - "**/{pom.xml,build.gradle*,gradlew,mvnw,*-wrapper.properties}"
        - "**/.{npmrc,yarnrc*,pnpmfile.cjs,pnp.*,bazelrc,cargo/config*}"
      skip: *not-projects

  quiet:
    - name: probes
      reason: the C library tries it for names of users and hosts, and does without
      paths:
        - /run/{nscd,systemd/userdb,systemd/resolve/io.systemd.Resolve,avahi-daemon}
        - /var/lib/sss

env:
  keep:
    - [HOME, USER, LOGNAME, SHELL, PATH, TZ, LANG, LANGUAGE, "LC_*"]
    - [TERM, COLORTERM, "TERM_PROGRAM*", TERMINFO, NO_COLOR, COLUMNS, LINES]
    - [XDG_CONFIG_HOME, XDG_DATA_HOME, ZDOTDIR]
    - [SSL_CERT_FILE, SSL_CERT_DIR, NODE_EXTRA_CA_CERTS, REQUESTS_CA_BUNDLE, CURL_CA_BUNDLE]
    - [GIT_SSL_CAINFO]
  # A cache that tools outside also used would be a way to plant code for them.
  set:
    TMPDIR: $TMPDIR
    TMUX_TMPDIR: $TMPDIR
    XDG_CACHE_HOME: $CACHE
    npm_config_cache: $CACHE/npm
    YARN_GLOBAL_FOLDER: $CACHE/yarn
    BUN_INSTALL_CACHE_DIR: $CACHE/bun
    CARGO_HOME: $CACHE/cargo
    GOPATH: $CACHE/go
    GRADLE_USER_HOME: $CACHE/gradle
    CCACHE_DIR: $CACHE/ccache
