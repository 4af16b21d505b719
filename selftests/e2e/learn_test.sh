#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1200
#
# Monitor, learn, enforce, on three real jobs that each need something outside the workspace.
# shellcheck disable=SC2016,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"
become_dev

# Serves $SCRATCH over HTTP. Python's server takes seconds to start in an emulated guest.
serve() {
	install /dev/stdin "$SCRATCH/respond" <<-'END'
		#!/bin/sh
		read -r _ path _
		while read -r header && [ ${#header} -gt 1 ]; do :; done
		case $path in
		*/) type=text/html path=${path}index.html ;;
		*) type=application/octet-stream ;;
		esac
		printf 'HTTP/1.0 200 OK\r\nContent-Type: %s\r\n\r\n' $type
		exec cat "$SCRATCH$path"
	END
	outside socat -d -d -lf "$SCRATCH/served" "TCP-LISTEN:$PORT,bind=127.0.0.1,fork" \
		"EXEC:$SCRATCH/respond,nofork"
	await grep -qs 'listening on' "$SCRATCH/served"
}

# holds FILTER: the jq filter is true of the list of the latest label's records.
holds() { pinfold log --json | jq -se "$1"; }

# learns JOB CLEAN-UP LINE...: the learnt policy has these lines, and is all that the job needs.
learns() {
	job 'pinfold run --mode monitor --' "$1"
	((status == 0))
	holds 'any(.verdict == "would-deny" and (.quiet | not)) and all(.op != "alert")'
	pinfold learn | tee ~/learnt.yaml
	sed 's/^/# /' ~/learnt.yaml >&9
	(($(wc -l <~/learnt.yaml) < 30))
	for line in "${@:3}"; do
		grep -qF -- "- \"$line\"" ~/learnt.yaml
	done

	eval "$2"
	job 'pinfold run --policy ~/learnt.yaml --' "$1"
	((status == 0))
	printed job-done
	holds 'all(.op != "alert" and (.verdict == "allow" or .quiet))'
	not pinfold why --policy ~/learnt.yaml read ~/diary
}

c_build() {
	mkdir -p ~/sdk/{include,lib}
	for name in one two three; do
		echo "int $name(void);" >~/sdk/include/$name.h
	done
	echo 'int one(void) { return 1; }' | cc -xc -c -o one.o -
	ar rcs ~/sdk/lib/libone.a one.o
	printf '#include <%s.h>\n' stdio one two three >src/main.c
	echo 'int main(void) { return one() && puts("job-done") < 0; }' >>src/main.c
	printf '%s\n' 'app: src/main.c' '	cc -I$(HOME)/sdk/include -o $@ $< -L$(HOME)/sdk/lib -lone' \
		'install: app' '	install -D app $(HOME)/stage/bin/app' >Makefile
	learns 'make install && ~/stage/bin/app' 'rm -r app ~/stage' \
		\~/sdk/include \~/sdk/lib/libone.a \~/stage
}

npm_project() {
	mkdir -p ~/shared/greet "$SCRATCH/package"
	echo '{"name": "greet", "version": "1.0.0"}' >~/shared/greet/package.json
	echo 'module.exports = "job"' >~/shared/greet/index.js
	echo '{"name": "finish", "version": "1.0.0"}' >"$SCRATCH/package/package.json"
	echo 'module.exports = "-done"' >"$SCRATCH/package/index.js"
	echo 'How to use it' >"$SCRATCH/package/AGENTS.md"
	tar -czf "$SCRATCH/finish.tgz" -C "$SCRATCH" package
	echo 'console.log(require("greet") + require("finish"))' >test.js
	jq -n --arg url "http://127.0.0.1:$PORT/finish.tgz" '{scripts: {postinstall: "node test.js"},
		dependencies: {greet: "file:../shared/greet", finish: $url}}' >package.json
	serve
	learns 'npm install --no-audit --no-fund --no-update-notifier' \
		'rm -r node_modules package-lock.json ~/.cache/pinfold' "localhost:$PORT"
}

python_project() {
	mkdir -p ~/datasets/words finish-1.dist-info "$SCRATCH/simple/finish"
	echo job | tee ~/datasets/words/{a,b,c}.txt
	echo 'WORD = "-done"' >finish.py
	printf '%s\n' 'Metadata-Version: 2.1' 'Name: finish' 'Version: 1' >finish-1.dist-info/METADATA
	printf '%s\n' 'Wheel-Version: 1.0' 'Root-Is-Purelib: true' >finish-1.dist-info/WHEEL
	touch finish-1.dist-info/RECORD
	wheel=finish-1-py3-none-any.whl
	python3 -m zipfile -c "$SCRATCH/simple/finish/$wheel" finish*
	echo "<!DOCTYPE html><a href=$wheel>$wheel</a>" >"$SCRATCH/simple/finish/index.html"
	rm -r finish*
	cat >words.py <<-'END'
		import finish, pathlib, tempfile
		home = pathlib.Path.home()
		words = {path.read_text().strip() for path in (home / "datasets/words").iterdir()}
		(home / ".local/share/words").mkdir(exist_ok=True)
		tempfile.mkstemp(dir=home / ".local/share/words")
		print(*words, finish.WORD, sep="")
	END
	mkdir -p ~/.local/share
	serve
	learns "python3 -m venv --without-pip --system-site-packages .venv &&
		.venv/bin/python -m pip install -q --disable-pip-version-check \
			-i http://127.0.0.1:$PORT/simple finish && .venv/bin/python words.py" \
		'rm -r .venv ~/.cache/pinfold ~/.local/share/words' \
		\~/datasets/words \~/.local/share/words "localhost:$PORT"
}

exec 9>&1
check 'a C build' c_build
check 'an npm project' npm_project
check 'a Python project' python_project
finish
