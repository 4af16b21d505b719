# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh
#
# An agent's name runs it under its preset, in a shell or a script. An installer can put its own
# folder ahead of the shims, so a shell puts them first again at each prompt.
pinfold_shims() {
	case $PATH in
	/usr/local/lib/pinfold-shims:*) ;;
	*) export PATH="/usr/local/lib/pinfold-shims:$PATH" ;;
	esac
}
pinfold_shims
