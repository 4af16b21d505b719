# SPDX-License-Identifier: GPL-2.0-only
#
# Part of every label's policy. Users can tighten it, but not loosen it. See pinfold-policy(5).
version: 1
mode: enforce

files:
  deny:
    - name: keys
      reason: it holds private keys, which this machine lets no agent read
      paths: ["~/.{ssh,gnupg}"]
      except: ["~/.ssh/{config,config.d,known_hosts*,*.pub}"]
  protect:
    - name: start-up
      reason: a shell runs it later, outside Pinfold
      paths: ["~/.{profile,bash_profile,bash_login,bashrc,bash_aliases,zshenv,zprofile,zshrc}"]

limits: {pids: 8192}
