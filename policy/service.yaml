# SPDX-License-Identifier: GPL-2.0-only
#
# Extend it with the folders that the service works in.
version: 1
description: Lets a systemd service under 'pinfold load' log, and say that it is ready

network:
  sockets:
    - name: journal
      reason: a service logs to the journal
      paths: ["/run/systemd/journal/{socket,stdout,dev-log}"]
    - name: notify
      reason: a service tells systemd how it is doing
      paths: [/run/systemd/notify]
