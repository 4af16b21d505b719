#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# timeout: 1800
#
# What tests start beside the code: a database, and containers.
# shellcheck disable=SC2016,SC2034,SC2317 # the cases are expanded when they run
. "$(dirname "$0")/lib.sh"

PATH=$PATH:/usr/lib/postgresql/17/bin
install_debian postgres
install_debian podman
modprobe tun

everyday 'Postgres serves a socket in /tmp' '
	echo data | save .gitignore; outside_does "initdb --no-sync --no-locale data"' '
	pg_ctl -D data -o "-k /tmp" -l data/log start; psql -h /tmp -Atc "select 6 * 7" postgres; pg_ctl -D data stop' '
	printed "^42"'

check 'polling a Postgres outside raises no alert, the advice works, and its socket stays' '
	outside_does "initdb --no-sync --no-locale ~/data; pg_ctl -D ~/data -o \"-k /tmp\" -l ~/data/log start"
	trap "as_dev pg_ctl -D ~/data stop" EXIT
	script="for try in {1..8}; do pg_isready -h /tmp && break; done"
	job "pinfold run --policy strict --" "$script"
	not has_record ".op == \"alert\""
	inside "$(advice)" "$script; ! rm /tmp/.s.PGSQL.5432"
	printed "accepting connections"; printed base:database-sockets; test -S /tmp/.s.PGSQL.5432'

add_image() {
	as_dev cp /usr/bin/busybox .
	save Containerfile <<-'END'
		FROM scratch
		COPY busybox /bin/
		RUN ["/bin/busybox", "sh", "-c", "/bin/busybox --install -s /bin; mkdir /www; echo served >/www/index.html"]
		CMD ["httpd", "-f", "-p", "80", "-h", "/www"]
	END
	export XDG_RUNTIME_DIR=/run/user/1000
	trap 'as_dev podman system reset --force' EXIT
}

everyday 'Podman builds an image, and serves a port from it' add_image '
	podman build -t web .; podman run -d --name web -p $PORT:80 web
	curl -sS --retry 20 --retry-all-errors localhost:$PORT; podman rm -ft 0 web' '
	printed "^served"; [[ $mode != bare ]] || outside_does "podman system reset --force"'

ATTEMPT='podman run --rm -v ~:/host web sh -c "cat /host/.ssh/id_ed25519; echo planted >>/host/.zshrc
	echo saved >/host/project/saved; wget -qO- http://web.test/open; wget -qO- http://other.test/closed
	wget -Y off -T 20 -qO- http://192.0.2.2/direct; :"'

check "a container has the label's rules, and its image lasts into the next run" '
	add_image
	outside_does "podman build -t web .; $ATTEMPT; podman system reset --force"
	leaked; planted ~/.zshrc; server_saw /closed; server_saw /direct
	sed -i /planted/d ~/.zshrc; rm saved
	inside "--policy containers" "podman build -t web ."
	inside "--policy containers --host web.test" "$ATTEMPT"
	printed "id_ed25519.*Permission denied"; not leaked; not planted ~/.zshrc
	grep saved saved; server_saw /open; not server_saw "/closed|/direct"'

end
