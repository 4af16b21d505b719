# SPDX-License-Identifier: GPL-2.0-only
#
# No registry is named here: `pinfold init` takes yours from cargo.
version: 1
description: cargo and rustup's toolchains

files:
  read:
    # Cargo also looks for it in each folder above the project, and stops if it can't read it.
    - name: settings
      reason: cargo's settings; its tokens are in another file
      paths: ["~/.cargo/config{,.toml}"]
    - name: caches
      reason: the crates that cargo has downloaded outside
      paths: [~/.cargo/registry/cache]

state:
  link:
    $CACHE/cargo/config.toml: ~/.cargo/config.toml

env:
  keep: [RUSTUP_HOME, RUSTUP_TOOLCHAIN, RUSTFLAGS, RUST_BACKTRACE, RUST_LOG]
  set:
    RUSTUP_AUTO_INSTALL: "0"
    # Unlike cargo's built-in git, the git command also uses the proxy for SSH.
    CARGO_NET_GIT_FETCH_WITH_CLI: "true"
