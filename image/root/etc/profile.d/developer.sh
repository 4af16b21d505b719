# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=sh

# Where `npm install -g` puts programs. ~/.profile adds it only once it exists.
PATH=$PATH:$HOME/.local/bin

# A login starts in the folder that image/boot shares.
if [ "$PWD" = "$HOME" ] && project=$(findmnt --noheadings --list --types 9p --output TARGET); then
	cd "$project" || true
fi
unset project
