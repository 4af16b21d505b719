# SPDX-License-Identifier: GPL-2.0-only
#
# `pinfold init` adds the rest: your public key, and the socket on which gpg-agent serves remote
# machines. ~/.gnupg stays denied.
version: 1
description: signing with GnuPG, through its agent outside

files:
  quiet:
    - name: sockets
      reason: gpg tries to make a folder for its sockets there, and does without
      paths: ["/run/user/*/gnupg"]

state:
  folders: [$TMPDIR/gnupg]

env:
  set:
    GNUPGHOME: $TMPDIR/gnupg
