# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Fetch from any Debian suite, through this machine's mirror, without touching its apt state.

KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

mirror() {
	local found

	# shellcheck disable=SC2016 # apt expands it
	found=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	if [[ -z $found ]]; then
		echo "apt knows no Debian mirror: run 'sudo apt-get update'" >&2
		return 1
	fi
	echo "$found"
}

# can_run ARCHITECTURE: root has this machine emulate its programs, unless it runs them already.
can_run() {
	local machine=${1/arm64/aarch64}

	arch-test "$1" >/dev/null || update-binfmts --enable "qemu-${machine/amd64/x86_64}"
}

# use_suite SUITE [ARCHITECTURE]: point suite_apt at it, with its state in ./apt.
use_suite() {
	local uri

	uri=$(mirror) architecture=${2:-$(dpkg --print-architecture)}
	mkdir -p apt/lists/partial apt/cache/archives/partial apt/empty
	: >apt/status
	echo "deb [arch=$architecture signed-by=$KEYRING] $uri $1 main" >apt/sources.list
	suite_apt apt-get -q --error-on=any update
}

suite_apt() {
	"$1" -o "Dir::State=$PWD/apt" -o "Dir::State::status=$PWD/apt/status" \
		-o "Dir::Cache=$PWD/apt/cache" -o "Dir::Etc::SourceList=$PWD/apt/sources.list" \
		-o "Dir::Etc::SourceParts=$PWD/apt/empty" -o Acquire::Languages=none \
		-o "APT::Architecture=$architecture" -o "APT::Architectures::=$architecture" \
		-o Acquire::Retries=3 -o "APT::Sandbox::User=$(id -un)" "${@:2}"
}
