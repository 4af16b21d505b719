# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
#
# Another machine for a root test to talk to: a network namespace of the guest, whose name server
# answers every name with its own address. Certificates for it are trusted until it is taken down.

REMOTE=/srv/remote
REMOTE_ADDRESS=192.0.2.2
export NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt

remotely() { ip netns exec remote "$@"; }
remote_listens() { [[ $(remotely ss -Hlntu "sport = $1") ]]; }

# remote_serve PORT COMMAND...
remote_serve() {
	(remotely "${@:2}" </dev/null >>$REMOTE/servers.log 2>&1 &)
	await remote_listens "$1" || { echo "Bail out! $(cat $REMOTE/servers.log)" && exit 1; }
}

certify() {
	local key=(req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -noenc -days 2)

	openssl "${key[@]}" -subj /CN=authority -addext keyUsage=keyCertSign \
		-keyout $REMOTE/ca.key -out "$NODE_EXTRA_CA_CERTS"
	openssl "${key[@]}" -subj /CN=remote -CA "$NODE_EXTRA_CA_CERTS" -CAkey $REMOTE/ca.key \
		-addext basicConstraints=CA:FALSE \
		-addext "subjectAltName=$(printf 'DNS:%s,' "$@")IP:$REMOTE_ADDRESS" \
		-keyout $REMOTE/tls.key -out $REMOTE/tls.crt
} 2>/dev/null

# remote_start NAME...: the names that its certificate is for.
remote_start() {
	mkdir -p $REMOTE
	touch /etc/resolv.conf
	mv /etc/resolv.conf "$NODE_EXTRA_CA_CERTS" $REMOTE
	echo "nameserver $REMOTE_ADDRESS" >/etc/resolv.conf
	certify "$@"

	ip netns add remote
	ip -batch - <<-END
		link add remote type veth peer name eth0 netns remote
		address add 192.0.2.1/24 dev remote
		link set remote up
	END
	ip -n remote -batch - <<-END
		address add $REMOTE_ADDRESS/24 dev eth0
		link set eth0 up
		link set lo up
	END
	remote_serve 53 dnsmasq --keep-in-foreground --conf-file=/dev/null --pid-file= --user=root \
		--no-resolv --no-hosts --log-queries --log-facility=$REMOTE/queries --local=/#/ \
		--address=/#/$REMOTE_ADDRESS --address=/loopback.test/127.0.0.1 \
		--address=/self.test/192.0.2.1
}

remote_stop() {
	ip netns pids remote | xargs -r kill
	ip link delete remote
	ip netns delete remote
	mv $REMOTE/resolv.conf /etc
	mv $REMOTE/ca-certificates.crt "$NODE_EXTRA_CA_CERTS"
	rm -rf $REMOTE
}

# logged JQ_CONDITION: the latest label's log has, or soon gets, such a record.
has_record() { as_dev pinfold log --json | jq -se "any($1)" >/dev/null; }
logged() { await has_record "$1"; }

# save FILE: standard input becomes a file of dev's.
save() { as_dev mkdir -p "$(dirname "$1")" && as_dev tee "$1" >/dev/null; }
