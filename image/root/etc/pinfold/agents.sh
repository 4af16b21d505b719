# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Typing an agent's name runs it under its preset. These are functions because an installer can
# put its folder ahead of any wrapper on PATH. Within a label, the agent is confined already.
if [ -z "${PINFOLD_LABEL-}" ]; then
	claude() { pinfold run -- claude "$@"; }
	codex() { pinfold run -- codex "$@"; }
	gemini() { pinfold run -- gemini "$@"; }
fi
