# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# A terminal of dev's, in tmux, to type into and read from. Source it after lib.sh.

tmux() { as_dev env tmux -S "$SCRATCH/tmux" "$@"; }
screen() { tmux capture-pane -pJ >"$OUTPUT"; }
is_shown() { screen && grep -qE -- "$1" "$OUTPUT"; }
shows() { await is_shown "$1"; }
enter() { tmux send-keys -l "$1" && tmux send-keys Enter; }

# An interactive shell in a window, which closes with the case.
open() {
	outside setpriv --reuid dev tmux -S "$SCRATCH/tmux" -D
	await test -S "$SCRATCH/tmux"
	tmux new-session -d -x 100 -y 40 -c "$PWD" "${1:-PS1='ready> ' exec bash --norc}"
	[[ ${1-} ]] || shows '^ready>'
}
