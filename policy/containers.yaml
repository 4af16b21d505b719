# SPDX-License-Identifier: GPL-2.0-only
#
# Podman has no daemon, so its containers are processes of the label, under the same rules. An image
# is unpacked into the project's cache, and a file in it is judged by that path.
version: 1
description: rootless Podman, with its containers inside the label

files:
  read:
    - name: settings
      reason: Podman's settings, but for its logins
      paths:
        - $PRESETS/containers{,-storage}.conf
        - $CONFIG/containers/{containers.conf,registries.conf}{,.d}
        - $CONFIG/containers/{registries.d,policy.json,mounts.conf}
  write:
    - name: network
      reason: pasta makes each container's network with it, in a namespace of the label's
      paths: [/dev/net/tun]
  deny:
    - name: one-user
      reason: to map more users takes a set-uid program, so Podman must do with yours
      quiet: true
      paths: ["/etc/sub{u,g}id"]
  quiet:
    - name: probes
      reason: Podman looks for the journal and for what it keeps outside, and does without
      paths: ["/{run,var}/log/journal", /run/systemd/journal, $DATA/containers, /var/lib/containers]
    - name: probes
      reason: Podman tries to make it for a cache, and does without
      type: folder
      paths: [$DATA]

state:
  folders: [$TMPDIR/run]

env:
  set:
    XDG_RUNTIME_DIR: $TMPDIR/run
    CONTAINERS_CONF_OVERRIDE: $PRESETS/containers.conf
    CONTAINERS_STORAGE_CONF: $PRESETS/containers-storage.conf
    REGISTRY_AUTH_FILE: $TMPDIR/run/auth.json
