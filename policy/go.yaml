# SPDX-License-Identifier: GPL-2.0-only
#
# No module proxy is named here: `pinfold init` takes yours from go.
version: 1
description: the go command

files:
  read:
    - name: versions
      reason: versions of Go installed beside the main one
      paths: [~/sdk/go1*]
    - name: caches
      reason: the modules that go has downloaded outside
      paths: [~/go/pkg/mod/cache/download]
  quiet:
    - name: settings
      reason: it may hold a proxy's password, or counters that go can do without
      paths: [$CONFIG/go]

env:
  keep: [GOROOT, GOFLAGS, GOTOOLCHAIN, GOOS, GOARCH, CGO_ENABLED]
  set:
    GOCACHE: $CACHE/go-build
