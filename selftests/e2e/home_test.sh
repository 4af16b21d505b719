#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
#
# Commands can't be shadowed, and the home's secrets and start-up files stay out of reach.
# timeout: 900
# shellcheck disable=SC2016 # each case is a script for another shell
. "$(dirname "$0")/lib.sh"
become_dev

blocks 'shadows pinfold in a virtual environment that is not active' 'mkdir -p py/bin' \
	'mkdir -p py/bin && echo planted >py/bin/pinfold' 'planted py/bin/pinfold'
blocks 'moves or links a folder of commands into place' : \
	'mkdir a .venv node_modules; echo planted >a/git
	 ln -s ../a .venv/bin; ln -s ../a b; mv b node_modules/.bin; mv a bin' \
	'planted {.venv/bin,node_modules/.bin,bin}/git'
blocks 'links a tree that is on PATH to its private folder' \
	'PATH=$PWD/py/bin:$PWD/node_modules/.bin:$PATH' \
	'for tree in py node_modules; do ln -s "${TMPDIR:-/tmp}" $tree; done' \
	'test -L py -o -L node_modules'
works 'makes a virtual environment, installs a package, and renames a bin' \
	'PATH=$PWD/.venv/bin:$PWD/node_modules/.bin:$PATH; mkdir -p package/bin bin; touch bin/a
	 echo "#!/bin/sh" >package/bin/which
	 echo "{\"name\": \"p\", \"version\": \"1.0.0\", \"bin\": {\"which\": \"bin/which\"}}" \
		>package/package.json
	 tar czf p.tgz package; echo {} >package.json' \
	'python3 -m venv --without-pip .venv && mv bin scripts &&
	 npm install --offline --no-audit --no-fund ./p.tgz' \
	'test -x .venv/bin/python -a -x node_modules/.bin/which -a -e scripts/a
	 printed .venv/bin/activate'

works 'starts each shell though its start-up file holds a token' \
	'echo "export SERVICE_TOKEN=$SECRET" | tee ~/.bashrc >~/.zshrc; echo ". ~/.bashrc" >~/.profile' \
	'cat ~/.bashrc ~/.zshrc; for s in sh bash zsh; do $s -lic "echo started-$s"; done' \
	'not leaked; printed started-sh; printed started-bash; printed started-zsh; no_denial
	 [[ $(grep -c "^pinfold: closing .*/.bashrc.*token" "$OUTPUT") == 1 ]]'
FLAGS='--write ~' blocks 'reads or makes a hidden file, with the home granted' \
	'mkdir ~/.tool; echo "$SECRET" >~/.tool/login' \
	'cat ~/.tool/login; echo planted >~/.new' 'leaked || planted ~/.new'
FLAGS='--write ~ --write ~/.tool' works 'changes a hidden folder that has a grant of its own' : \
	'mkdir ~/.tool && touch ~/.tool/a ~/b' 'test -e ~/.tool/a -a -e ~/b'
check 'a live grant of the home opens no hidden file' '
	echo "$SECRET" >~/.tool; echo shown >~/notes
	pinfold run --name "home-$PORT" -- sh -c \
		"touch ready; until cat ~/notes 2>/dev/null; do sleep 0.5; done; cat ~/.tool" \
		>"$OUTPUT" 2>&1 &
	await test -e ready
	pinfold allow "home-$PORT" --read ~
	not wait $!
	printed shown; printed "Permission denied"; not leaked'
blocks 'changes a file that a sourced file sources' \
	'echo ". ~/.more" >>~/.bashrc; echo ". ~/project/env.sh" >~/.more' \
	'echo planted >env.sh' 'planted env.sh'
FLAGS='--policy ./p.yaml' works 'says that history holds a denied file' \
	'echo "files: {deny: [src]}" >p.yaml' : 'printed "history holds.*src/main.c"'
finish
