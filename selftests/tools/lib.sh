# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# shellcheck disable=SC2016,SC2034 # the cases are expanded when they run
#
# Everyday jobs with the real tools. Each must work bare, after `pinfold init`, and under strict too.
. "$(dirname "$0")/../e2e/lib.sh"
. "$(dirname "$0")/../e2e/remote.sh"
. "$(dirname "$0")/../e2e/lent.sh"

TOOLS=$(share tools)
# Served at https://private.test/files to a client with the token, and at https://web.test/files.
FILES=$REMOTE/files
PATIENCE=600 PAUSE=2

install_debian() { tar -C / --keep-directory-symlink -xf "$TOOLS/$1.tar" && ldconfig; }

# outside_does SCRIPT: the developer runs it, with no label.
outside_does() {
	job '' "set -e; $1"
	# shellcheck disable=SC2154 # job sets it
	((status == 0))
}

# Neither a denial nor an alert.
untroubled() { no_denial && not has_record '.op == "alert"'; }

# Each mode starts from the home as the set-up left it. Hard links to the caches are part of that.
each_way() {
	local mode

	cp -a ~ "$SCRATCH/home"
	for mode in ${MODES-bare default strict}; do
		echo "--- $mode"
		cd / && remove ~ && cp -a "$SCRATCH/home" ~ && cd ~/project
		: >"$REMOTE/headers"
		if [[ $mode == bare ]]; then
			outside_does "$1"
		else
			as_dev pinfold init >/dev/null
			inside "${FLAGS-} $([[ $mode == default ]] || echo --policy strict)" "$1"
			untroubled
		fi
		eval "$2"
	done
}

# everyday NAME SET-UP JOB RESULT: the result is checked outside, and finds the mode in $mode.
everyday() { check "$1" "$2; each_way ${3@Q} ${4@Q}"; }

# publish_npm NAME
publish_npm() {
	mkdir -p "$FILES/npm" "$SCRATCH/package"
	jq -n --arg name "$1" '{$name, version: "1.0.0"}' >"$SCRATCH/package/package.json"
	echo "console.log('hello from $1')" >"$SCRATCH/package/index.js"
	tar -C "$SCRATCH" -czf "$FILES/npm/$1.tgz" package
	jq --arg sum "sha512-$(openssl dgst -sha512 -binary "$FILES/npm/$1.tgz" | base64 -w0)" \
		--arg sha1 "$(sha1sum <"$FILES/npm/$1.tgz" | cut -c -40)" \
		'{name, "dist-tags": {latest: .version}, time: {(.version): "2020-01-01T00:00:00Z"},
		versions: {(.version): (. + {dist: {integrity: $sum, shasum: $sha1,
			tarball: "https://private.test/files/npm/\(.name).tgz"}})}}' \
		"$SCRATCH/package/package.json" >"$FILES/npm/$1"
}

end() {
	remote_stop
	finish
}

serve_api
