#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# `pinfold why` and the running kernel agree, on seeded random policies and paths.
# timeout: 900
# shellcheck source=selftests/e2e/lib.sh
. "$(dirname "$0")/lib.sh"
become_dev

names=(a b A.x é .claude .git node_modules)
files=(f F.x settings.json config .envrc)
globs=('*' '**' '?' '[ab]' '*.x' '{a,é}' "${names[@]}")
roots=("$(printf '\176')/data" . '**')
modes=(enforce enforce essential monitor)

# add_pattern [ROOTS]: from that many of the roots.
add_pattern() {
	local depth

	pattern=${roots[RANDOM % ${1:-${#roots[@]}}]}/${names[RANDOM % ${#names[@]}]}
	for ((depth = RANDOM % 2; depth > 0; depth--)); do
		pattern+=/${globs[RANDOM % ${#globs[@]}]}
	done
}

write_policy() {
	local kind pattern

	printf 'mode: %s\nfiles:\n' "${modes[$1 % ${#modes[@]}]}"
	for kind in read write protect deny hold; do
		add_pattern
		printf "  %s:\n    - '%s'\n" $kind "$pattern"
		add_pattern 2 # several floating rules with exceptions can pass the limit on states
		printf "    - paths: ['%s']\n" "$pattern"
		add_pattern
		printf "      except: ['%s']\n" "$pattern"
	done
}

make_files() {
	local count depth folder folders=() path

	paths=()
	for ((count = 0; count < 150; count++)); do
		folder=~/data
		((count % 2)) || folder=~/project/tree
		((count % 4)) || folder=~/project/a
		for ((depth = RANDOM % 4; depth > 0; depth--)); do
			folder+=/${names[RANDOM % ${#names[@]}]}
		done
		folders+=("$folder")
		paths+=("$folder/${files[RANDOM % ${#files[@]}]}")
	done
	mkdir -p "${folders[@]}"
	for path in "${paths[@]}"; do : >"$path"; done
}

# What happens to each path, in the words of `why`.
# shellcheck disable=SC2016 # for the shell in the label
probe='for path; do { true <"$path"; } 2>&- && echo "allow read $path" || echo "deny read $path"; done
for path; do { true >>"$path"; } 2>&- && echo "allow write $path" || echo "deny write $path"; done'

# For these, the verdict depends on what is written.
GUARDED='\| write .*/\.git/config$|d'

agree() {
	local access

	RANDOM=$1
	write_policy "$1" >"$SCRATCH/random.yaml"
	cat "$SCRATCH/random.yaml"
	make_files
	for access in read write; do
		pinfold why --policy "$SCRATCH/random.yaml" $access "${paths[@]}" || (($? == 1))
	done | sed "/^ /d; s/^would-deny/allow/; $GUARDED" >"$SCRATCH/why"
	pinfold run --policy "$SCRATCH/random.yaml" -- sh -c "$probe" sh "${paths[@]}" \
		2>"$OUTPUT" | sed "$GUARDED" >"$SCRATCH/kernel"
	diff "$SCRATCH/why" "$SCRATCH/kernel"
	grep -q ^allow "$SCRATCH/kernel"
	grep -q 'mode: monitor' "$SCRATCH/random.yaml" || grep -q ^deny "$SCRATCH/kernel"
}

for round in {0..7}; do
	check "the policy of seed $round" "agree $round"
done
finish
