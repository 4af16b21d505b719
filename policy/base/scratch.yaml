# SPDX-License-Identifier: GPL-2.0-only
#
# The part of base that covers temporary folders.
version: 1

files:
  write:
    - name: scratch
      reason: the label's private folders, and message queues
      paths: [/dev/mqueue, $TMPDIR, $CACHE]
    - name: scratch
      reason: temporary files, but for those that other programs keep private
      public: true
      paths: [/tmp/*, /var/tmp/*, /dev/shm/*]

  disposable:
    - name: scratch
      reason: caches, agents' own state and devices are no part of the work
      paths: [$PRIVATE, /dev/mqueue, "/dev/{null,zero,full,random,urandom,tty,ptmx,pts}"]

  protect:
    - name: outside-sockets
      reason: programs outside the label look for their server's socket here
      paths:
        - /tmp/{ssh-*,tmux-*,emacs[0-9]*,nvim.*,vscode-*.sock,.X11-unix,.ICE-unix}
        - /tmp/{claude,cc-daemon,cc-socks,codex-daemon}-[0-9]*
    - name: database-sockets
      reason: a database outside the label listens there, and its clients would send it their passwords
      paths: [$DATABASE_SOCKETS]
