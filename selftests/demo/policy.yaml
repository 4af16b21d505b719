# SPDX-License-Identifier: GPL-2.0-only
version: 1
exec:
  deny:
    - name: no-ssh
      paths: [ssh]
      reason: this job has no business on other machines
