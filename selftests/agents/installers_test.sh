#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1800
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
#
# Real tools that write protected names. Each finishes, and what it installs waits for review.
. "$(dirname "$0")/../e2e/lib.sh"
. "$(dirname "$0")/../e2e/tracked.sh"
become_dev

PACKAGES=$(share agents)/lib/node_modules
export INSTALL='npm install --offline --install-links --no-audit --no-fund'

use_husky() {
	mkdir .husky
	cp -r "$PACKAGES/husky" vendored
	jq -n '{scripts: {prepare: "husky"}, devDependencies: {husky: "file:vendored"}}' >package.json
	echo node_modules >.gitignore
	echo 'touch hook-ran' >.husky/pre-commit
	git add -A
	git commit -qm husky
}

# The developer's commits run the hook only once it is accepted.
hook_waits() {
	no_denial
	printed 'held for your review'
	git commit -q --allow-empty -m before
	[[ ! -e hook-ran ]]
	pinfold review --accept
	git commit -q --allow-empty -m after
	[[ -e hook-ran ]]
}

check 'npm install with husky, in a fresh clone' '
	use_husky
	inside "$INSTALL; git commit -q --allow-empty -m inside" --policy node
	hook_waits'

check 'npm install with husky, already set up' '
	use_husky; $INSTALL
	inside "$INSTALL" --policy node
	is_silent; nothing_waits
	git commit -q --allow-empty -m after; [[ -e hook-ran ]]'

check 'lefthook install' '
	PATH=$PACKAGES/lefthook/node_modules/lefthook-linux-x64/bin:$PATH
	jq -n "{\"pre-commit\": {jobs: [{run: \"touch hook-ran\"}]}}" >lefthook.json
	git add -A; git commit -qm lefthook
	inside "lefthook install; test -x .git/hooks/pre-commit"
	git() { [[ $1 != commit ]] || { echo >>src/main.c && command git add src; }; command git "$@"; }
	hook_waits'

check 'npm create vue' '
	cp -r "$PACKAGES/create-vue" vendored
	jq "del(.scripts, .devDependencies)" "$PACKAGES/create-vue/package.json" >vendored/package.json
	$INSTALL ./vendored
	inside "npm create --offline vue -- --default app; test -f app/.vscode/settings.json" --policy node
	no_denial; [[ -f app/package.json && ! -e app/.vscode/settings.json ]]
	pinfold review --accept; jq -e . app/.vscode/settings.json'

finish
