# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that covers secrets, but for agents' logins.
version: 1

files:
  deny:
    - name: ssh-keys
      reason: it holds private keys; --ssh-agent lends their use without them
      paths: [~/.ssh]
      except: ["~/.ssh/{config,config.d,known_hosts*,*.pub}"]
    - name: ssh-keys
      reason: it holds private keys for signing, encryption or TLS
      paths: ["~/.{gnupg,pki,cert,minisign}"]
    - name: cloud-credentials
      reason: it holds credentials for a cloud, a cluster or a container registry
      paths:
        - ~/.{aws,azure,gcloud,kube,docker,oci,vault-token,boto,s3c*,passwd-s3fs}
        - ~/.{terraform.d,terraformrc,tofurc}
        - $CONFIG/{gcloud,doctl,rclone,containers/auth.json}
    - name: cloud-credentials
      reason: it holds the keys that decrypt your projects' secrets
      paths: [$CONFIG/sops]
    - name: tokens
      reason: it holds passwords or access tokens; lend one with --credential
      paths:
        - ~/.{git-credential*,netrc,pypirc,pgpass,my.cnf,smbcredentials,davfs2}
        - ~/.{cargo/credentials*,gem/credentials,m2/settings*,gradle/gradle.properties}
        - ~/.cache/huggingface/{token,stored_tokens}
        - $CONFIG/{git/credentials,gh/hosts.yml,hub,glab-cli}
        - $DATA/uv/credentials
    - name: npmrc
      reason: it may hold a registry's token
      quiet: true
      paths: [~/.npmrc, ~/.nvm/versions/node/*/etc/npmrc]
    - name: registry-logins
      reason: Yarn, Bun or Poetry keeps its logins to registries in it
      quiet: true
      paths: ["~/.{yarnrc.yml,bunfig.toml}", $CONFIG/pypoetry/auth.toml]
    - name: vaults
      reason: it is a keyring or a store of passwords
      paths:
        - ~/.{password-store,1password,op,credentials,secrets,keys,vaults}
        - ~/.{gnome2*,kde{,4}/share/apps/kwallet}
        - ~/{*.kdb,*.kdbx,*.key}
        - $CONFIG/{op,1Password,Bitwarden*,keybase}
        - $DATA/{keyrings,kwalletd,pki}
    - name: vaults
      reason: it is your encrypted private folder, or holds that folder's key
      paths: ["~/{Private,.Private,.ecryptfs}"]
    - name: home-env
      reason: it sets variables for all your projects, often to secrets
      quiet: true
      paths: [~/.env, ~/.rbenv/vars]
    - name: fish-variables
      reason: fish saves variables in it, tokens included
      quiet: true
      paths: [$CONFIG/fish/fish_variables*]
    # `pinfold run` lists these files as it starts, so their denials are quiet.
    - name: startup-tokens
      reason: this start-up file holds a token or a password, or needs one that does
      quiet: true
      paths: [$STARTUP_TOKENS]
    - name: tool-logins
      reason: it lies among a tool's programs on PATH, and may hold that tool's login
      type: file
      paths: [$TOOL_SETTINGS]
    - name: browsers
      reason: it holds a browser's or a mail program's logins
      paths:
        - ~/.{mozilla,thunderbird,mutt*,fetchmailrc}
        - ~/snap/{firefox,chromium}
        - $CONFIG/{chromium,google-chrome*,microsoft-edge*,BraveSoftware,mozilla,evolution}
    - name: browsers
      reason: it holds the data of Flatpak applications, their logins included
      paths: [~/.var/app]
    - name: browsers
      reason: it holds the logins of an editor and its extensions
      paths: ["$CONFIG/{Code,Cursor,Windsurf}/User/globalStorage"]
    - name: history
      reason: it records what you typed, which often has secrets in it
      quiet: true
      paths:
        - ~/.{*history,histfile,viminfo,lesshst}
        - $ZDOTDIR/.{*history,histfile}
        - $DATA/{fish/fish_history,atuin}
    - name: system-secrets
      reason: it holds the machine's passwords or keys
      paths:
        - /etc/{shadow*,gshadow*,security/opasswd,credstore*,krb5.keytab,ipsec.secrets}
        - /etc/{ssh/ssh_host_*_key,ssl/private,pki/tls/private,letsencrypt,wireguard,openvpn}
        - /etc/{NetworkManager/system-connections,netplan,wpa_supplicant,ppp}
        - /etc/{apt/auth.conf*,mysql/debian.cnf,sssd,kubernetes,rancher}
        - /run/{credentials,secrets}
        - /var/lib/{dkms/mok.key,shim-signed/mok/MOK.priv}
    - name: system-secrets
      reason: it says who may become root, and how
      paths: [/etc/sudoers*]
    - name: system-secrets
      reason: it holds Kerberos tickets, which log in as their owner
      paths: [/tmp/krb5cc_*]

  watch:
    - name: project-secrets
      reason: it may hold a project's secrets
      type: file
      paths:
        # Not .env.example, .env.sample or .env.template.
        - "**/.env{,.[!est]*,.secret*,.stag*,.test*}"
        - "**/{*.key,key.pem,privkey.pem,id_rsa,id_ecdsa,id_ed25519}"
      skip:
        - $PRIVATE
        - $GIT_DATA
        - "**/{node_modules,site-packages}"
        # Gemini's own key, which only its preset opens.
        - ~/.gemini
    - name: git-passwords
      reason: git's configuration holds a password or a token, as in a remote's address
      paths: [$GIT_TOKENS]
