#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1800
#
# npm, pnpm and Yarn go on in a label from where they were outside, and the other way round.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

PATH=$TOOLS/npm/bin:$PATH
REGISTRY=private.test/files/npm/
BOTH='-e "require(\"greet\"); require(\"wave\")"'

depend_on() { jq -n '{name: "mine", license: "MIT", dependencies: ($ARGS.positional | INDEX(.) | map_values("1.0.0"))}' --args "$@" | save package.json; }
set_up() {
	publish_npm greet
	publish_npm wave
	printf '%s\n' "registry=https://$REGISTRY" "//$REGISTRY:_authToken=$TOKEN" always-auth=true \
		update-notifier=false | save ~/.npmrc
	depend_on greet
}

everyday 'pnpm adds to a node_modules from outside, and a patch stays out of its store' '
	set_up; outside_does "pnpm install"; depend_on greet wave
	[[ $(stat -Lc %h node_modules/greet/index.js) == 2 ]]' "
	pnpm install; node $BOTH; echo // planted >>node_modules/greet/index.js" '
	printed "hello from wave"; planted node_modules/greet/index.js
	if [[ $mode == bare ]]; then planted -r ~/.local/share/pnpm; else not planted -r ~/.local/share/pnpm; fi
	outside_does "pnpm remove wave"'

everyday 'Yarn 1 installs with the login in .npmrc' '
	set_up; printf "%s\n" "registry \"https://$REGISTRY\"" "disable-self-update-check true" | save ~/.yarnrc
	outside_does "yarn install"; depend_on greet wave' "
	yarn install; node $BOTH" '
	printed "hello from wave"; server_saw "wave.tgz .*$TOKEN"'

# An install rewrites .pnp.cjs, which strict protects.
MODES='bare default' everyday "Yarn 4 runs and adds to a Plug'n'Play project, with the login in .yarnrc.yml" '
	PATH=$TOOLS/berry/bin:$PATH; set_up
	printf "%s\n" "enableTelemetry: false" "npmAlwaysAuth: true" "npmAuthToken: $TOKEN" \
		"npmRegistryServer: \"https://$REGISTRY\"" | save ~/.yarnrc.yml
	outside_does "yarn install"' "
	yarn node -e 'require(\"greet\")'; yarn add wave; yarn node $BOTH" '
	printed "hello from wave"; server_saw "wave.tgz .*$TOKEN"; not server_saw greet.tgz
	outside_does "yarn install; yarn node $BOTH"'

everyday 'npm ci takes its packages from the cache outside' '
	set_up; outside_does "npm install --no-audit; rm -r node_modules"' '
	npm ci --offline --no-audit; node node_modules/greet' '
	printed "hello from greet"'

end
