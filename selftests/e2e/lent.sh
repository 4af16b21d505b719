# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the tests of credentials: a remote machine that serves api.py, and the token that it wants.

export TOKEN=ghp_real${RANDOM}token0123456789$RANDOM
E2E=$(realpath "$(dirname "${BASH_SOURCE[0]}")")

serve_api() {
	remote_start web.test other.test private.test git.test github.com api.github.com gitlab.com \
		api.anthropic.com platform.claude.com
	remote_serve 443 python3 -B "$E2E/api.py" "$TOKEN"
}

# inside FLAGS SCRIPT: the script succeeds in a label. What it prints has no token.
inside() {
	: >"$REMOTE/headers"
	job "pinfold run $1 --" "set -e; $2"
	# shellcheck disable=SC2154 # job sets it
	((status == 0)) || { echo "the job ended with status $status" && return 1; }
	not grep -aF "$TOKEN" "$OUTPUT"
}

server_saw() { grep -aqE -- "$1" "$REMOTE/headers"; }

# hosted HOST: the workspace's origin is team/shop there. The token also opens team/other.
hosted() {
	rm -rf "$REMOTE/team"
	install -d -o dev "$REMOTE/team"
	as_dev git commit -qm Second --allow-empty
	as_dev git tag v1
	as_dev git clone -q --bare . "$REMOTE/team/shop.git"
	as_dev git clone -q --bare . "$REMOTE/team/other.git"
	as_dev git -C "$REMOTE/team/shop.git" branch old
	as_dev git remote add origin "https://$1/team/shop.git"
}

# tip REPOSITORY REF
tip() { as_dev git -C "$REMOTE/team/$1.git" log -1 --format=%s "$2" --; }
