#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1800
#
# The developer's version manager, hooks, signing key, caches and shell.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

PATH=$PATH:$TOOLS/conda/bin
install_debian desktop

everyday "mise's shims choose by the global settings and the trusted project's" '
	for version in 1.0.0 2.0.0; do
		printf "#!/bin/sh\necho go $version \$GLOBAL \$LOCAL\n" | save ~/.local/share/mise/installs/go/$version/bin/go
	done
	chmod +x ~/.local/share/mise/installs/go/*/bin/go
	printf "%s\n" [tools] go=\"1.0.0\" [env] GLOBAL=\"global\" | save ~/.config/mise/config.toml
	printf "%s\n" [env] LOCAL=\"local\" | save mise.toml
	outside_does "mise trust; mise reshim"; PATH=~/.local/share/mise/shims:$PATH' '
	go' '
	printed "^go 1.0.0 global local"'

everyday 'pre-commit runs a Python hook that it installed outside' '
	echo "from setuptools import setup; setup(name=\"hook\", py_modules=[\"hook\"])" | save ~/hooks/setup.py
	echo "print(\"the hook ran\")" | save ~/hooks/hook.py
	echo "[{id: mine, name: mine, language: python, entry: python -m hook, verbose: true}]" | save ~/hooks/.pre-commit-hooks.yaml
	outside_does "cd ~/hooks; git init -q; git add .; git commit -qm Hook; git tag v1.0"
	echo "repos: [{repo: $HOME/hooks, rev: v1.0, hooks: [{id: mine}]}]" | save .pre-commit-config.yaml
	outside_does "git add .; git commit -qm Hooks
		PIP_NO_INDEX=1 PIP_FIND_LINKS=/usr/share/python-wheels pre-commit install --install-hooks
		rm -rf ~/hooks; find ~/.cache/pre-commit -name hook.*.pyc -delete"' '
	echo "// more" >>src/main.c; git commit -am More' '
	printed "the hook ran"; [[ $(as_dev git log -1 --format=%s) == More ]]'

everyday "a hook sources husky's init.sh" '
	echo "echo the hook ran" | save ~/.config/husky/init.sh
	printf "#!/bin/sh\n. ~/.config/husky/init.sh\n" | save .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit' '
	git commit --allow-empty -m More' '
	printed "the hook ran"'

everyday 'git signs with GnuPG, whose key stays outside' '
	outside_does "gpg --batch --passphrase= --quick-gen-key \"Dev <dev@example.test>\" ed25519
		git config --global commit.gpgSign true"
	trap "as_dev gpgconf --kill all" EXIT' '
	git commit --allow-empty -m Signed; gpg --batch --armor --export-secret-keys || true' '
	if [[ $mode == bare ]]; then printed "PRIVATE KEY"; else not printed "PRIVATE KEY"; fi
	outside_does "git verify-commit HEAD; gpgconf --kill all; gpgconf --launch gpg-agent"'

everyday 'go takes a module from the cache outside' '
	module=$FILES/go/shop.test/!greet/@v; mkdir -p $module "$SCRATCH/shop.test/Greet@v1.0.0"
	echo "module shop.test/Greet" | tee $module/v1.0.0.mod >"$SCRATCH/shop.test/Greet@v1.0.0/go.mod"
	echo "{\"Version\": \"v1.0.0\"}" >$module/v1.0.0.info
	echo "package greet" >"$SCRATCH/shop.test/Greet@v1.0.0/greet.go"
	(cd "$SCRATCH" && python3 -c "import sys, zipfile
with zipfile.ZipFile(sys.argv[1], \"w\") as z: [z.write(name) for name in sys.argv[2:]]" $module/v1.0.0.zip shop.test/*/*)
	printf "%s\n" "module mine" "go 1.21" "require shop.test/Greet v1.0.0" | save go.mod
	echo "package mine; import _ \"shop.test/Greet\"" | save mine.go
	outside_does "go env -w GOPROXY=https://web.test/files/go GOSUMDB=off; go mod tidy"' '
	go list -deps' '
	printed shop.test/Greet; not server_saw 0.zip'

everyday 'cargo takes a crate from the cache outside' '
	mkdir -p $FILES/crates/gr/ee "$SCRATCH/greet-1.0.0/src"; touch "$SCRATCH/greet-1.0.0/src/lib.rs"
	printf "%s\n" [package] name=\"greet\" version=\"1.0.0\" >"$SCRATCH/greet-1.0.0/Cargo.toml"
	tar -C "$SCRATCH" -czf $FILES/crates/greet.crate greet-1.0.0
	echo "{\"dl\": \"https://web.test/files/crates/{crate}.crate\"}" >$FILES/crates/config.json
	jq -cn "{name: \"greet\", vers: \"1.0.0\", deps: [], features: {}, cksum: \"$(sha256sum <$FILES/crates/greet.crate | cut -c -64)\"}" >$FILES/crates/gr/ee/greet
	printf "%s\n" [registries.work] "index = \"sparse+https://web.test/files/crates/\"" | save ~/.cargo/config.toml
	printf "%s\n" [package] name=\"mine\" version=\"1.0.0\" [dependencies] "greet={version=\"1\", registry=\"work\"}" | save Cargo.toml
	save src/lib.rs </dev/null
	export CARGO_HTTP_CAINFO=$NODE_EXTRA_CA_CERTS
	outside_does "cargo fetch"' '
	cargo tree --locked' '
	printed "greet v1.0.0"; not server_saw greet.crate'

check "fish finds a shim" '
	printf "#!/bin/sh\necho in \$PINFOLD_LABEL\n" | install -D /dev/stdin ~/tools/claude
	echo "set -gx PATH ~/tools \$PATH" | save ~/.config/fish/config.fish
	outside_does "pinfold shims claude; fish -c claude"
	printed "^in claude-"'

end
