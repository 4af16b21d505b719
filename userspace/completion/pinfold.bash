# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
#
# Completion for pinfold(1). Commands, options and what each takes are read from `pinfold help`.

# Offers the lines of standard input. compgen -W would expand them.
_pinfold_offer() {
	local line

	while IFS= read -r line; do
		[[ $line != "$cur"* ]] || COMPREPLY+=("$line")
	done
}

_pinfold_offer_files() {
	compopt -o filenames 2>/dev/null
	mapfile -tO "${#COMPREPLY[@]}" COMPREPLY < <(compgen "$1" -- "$cur")
}

_pinfold_commands() { pinfold help | awk '/^  / { print $1 }'; }
_pinfold_presets() { pinfold presets 2>/dev/null | awk '{ print $1 }'; }
_pinfold_running() { pinfold status 2>/dev/null | awk '!NF { exit } NR > 1 { print $1 }'; }
_pinfold_logs() { compgen -G "/var/log/pinfold/$EUID/*.jsonl" | sed 's|.*/||; s|\.jsonl$||'; }

# Completes what the usage calls $1.
_pinfold_value() {
	case $1 in
	'NAME|FILE') _pinfold_offer < <(_pinfold_presets) && _pinfold_offer_files -f ;;
	FILE | PATH) _pinfold_offer_files -f ;;
	DIR) _pinfold_offer_files -d ;;
	MODE) _pinfold_offer < <(printf '%s\n' monitor essential enforce) ;;
	VAR) _pinfold_offer < <(compgen -e) ;;
	USER) _pinfold_offer < <(compgen -u) ;;
	esac
}

# Completes an operand of the command $1, whose usage is $2, after $3 others.
_pinfold_operand() {
	case $1:$3 in
	help:0) _pinfold_offer < <(_pinfold_commands) ;;
	check:*) _pinfold_value 'NAME|FILE' ;;
	why:0) _pinfold_offer < <(printf '%s\n' read write exec connect request) ;;
	why:* | review:*) _pinfold_value PATH ;;
	log:0 | report:0 | learn:*) _pinfold_offer < <(_pinfold_logs) && _pinfold_value FILE ;;
	diff:0 | undo:0 | redo:0) _pinfold_offer < <(_pinfold_logs) && _pinfold_value PATH ;;
	diff:* | undo:* | redo:*) _pinfold_value PATH ;;
	load:*) ;;
	*:0) [[ $2 != *LABEL* ]] || _pinfold_offer < <(_pinfold_running) ;;
	esac
}

# shellcheck disable=SC2034 # _init_completion sets prev too
_pinfold() {
	local cur prev words cword command usage at operands=0

	_init_completion -n : || return
	if ((cword == 1)); then
		_pinfold_offer < <(_pinfold_commands && printf '%s\n' --help --version)
		return
	fi
	command=${words[1]}
	usage=$(pinfold help "$command" 2>/dev/null) || return

	for ((at = 2; at <= cword; at++)); do
		if [[ $command == run && ${words[at]} != -* ]]; then
			_command_offset "$((at + COMP_CWORD - cword))"
			return
		fi
		((at < cword)) || break
		if [[ ${words[at]} != -* ]]; then
			((++operands))
		elif [[ ${words[at]} != -- && $usage =~ "${words[at]} "([A-Z][A-Z|]*) ]]; then
			((++at < cword)) || { _pinfold_value "${BASH_REMATCH[1]}"; return; }
		fi
	done
	if [[ $cur == -* ]]; then
		_pinfold_offer < <(grep -oE -- '--[a-z-]+' <<<"$usage" | sort -u)
	else
		_pinfold_operand "$command" "$usage" "$operands"
	fi
}

complete -F _pinfold pinfold
