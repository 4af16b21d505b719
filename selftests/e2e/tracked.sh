# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# For the tests of held files: a repository that tracks protected files, as most real ones do.

PROTECTED=(.vscode/settings.json .claude/settings.json .mcp.json .husky/pre-commit)

# The branch main has "old" in each. The branch next has "new", and adds a skill.
track() {
	mkdir .vscode .claude .husky
	echo old | tee "${PROTECTED[@]}" >/dev/null
	chmod +x .husky/pre-commit
	git add -A
	git commit -qm old
	git switch -qc next
	mkdir .claude/skills
	echo new | tee "${PROTECTED[@]}" >.claude/skills/a.md
	git add -A
	git commit -qm new
	git switch -q main
}

# A remote whose main has a commit that the developer hasn't fetched, with "theirs" in .mcp.json.
teammate() {
	git clone -q . ~/theirs
	echo theirs | tee ~/theirs/.mcp.json >~/theirs/src/main.c
	git -C ~/theirs commit -qam theirs
	git clone -q --bare ~/theirs "$SCRATCH/remote.git"
	git remote add origin "$SCRATCH/remote.git"
}

# inside SCRIPT [FLAG...]: the script succeeds in a label.
inside() { exits 0 pinfold run "${@:2}" -- bash -ec "$1"; }

has() { [[ $(<"$1") == "$2" ]] || { echo "$1 has '$(<"$1")', not '$2'" >&2 && return 1; }; }
is_clean() { not grep . <(git -C "${1:-.}" status --porcelain 2>&1); }
is_silent() { not grep -a '^pinfold:' "$OUTPUT"; }
nothing_waits() { pinfold review | grep -qx 'Nothing waits for review here.'; }
