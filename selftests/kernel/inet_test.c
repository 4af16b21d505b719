// SPDX-License-Identifier: GPL-2.0-only
/* TCP and UDP: every way of sending, own and outside servers, inbound peers, taint and cut. */
#include <fcntl.h>
#include <liburing.h>
#include <net/if.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "act.h"
#include "harness.h"
#include "wire.h"

/* A trial's path is the address to reach, and its arg one of these ports. */
enum {
	CLOSED = 7000,
	OPEN,
	LASTING,
	PROXY,
	OWN,
	SHARED,
	CLOSING
};

static const struct opening openings[] = {
	{ "192.0.2.0", 24, OPEN, 0 },
	{ FAR6, 128, OPEN, 0 },
	{ FAR4, 32, CLOSING, 0 },
	{ "127.0.0.1", 32, OPEN, 0 },
	{ FAR4, 32, LASTING, PINFOLD_ADDRESS_LASTING },
	{ "127.0.0.1", 32, PROXY, PINFOLD_ADDRESS_PROXY },
	{},
};

static int servers[2];

static bool is_far(const char *address)
{
	return strstr(address, FAR4) || strstr(address, FAR6);
}

static void serve(const struct trial *trial)
{
	pinfold_world_add("work/");
	pinfold_world_add("work/watched");
	servers[0] = pinfold_wire_serve(is_far(trial->path), SOCK_STREAM, trial->arg);
	servers[1] = pinfold_wire_serve(is_far(trial->path), SOCK_DGRAM, trial->arg);
}

static long count_arrivals(const struct trial *trial)
{
	static long count;

	count += pinfold_wire_drain(servers[0]) + pinfold_wire_drain(servers[1]);
	return count;
}

/* A trial's source, if it has one, is the address that its path is another spelling of. */
static bool names_the_peer(const struct trial *trial, const struct event *event)
{
	__u8 address[16];

	pinfold_spec_address(trial->source ?: trial->path, address);
	return event->head.port == trial->arg && !memcmp(event->head.address, address, 16);
}

static struct endpoint peer_of(const struct trial *trial)
{
	return pinfold_wire_endpoint(trial->path, trial->arg);
}

static int connect_to(struct endpoint peer, int type)
{
	int fd = must(socket(peer.any.sa_family, type, 0));

	return connect(fd, &peer.any, peer.size) ?: fd;
}

static int send_to(struct endpoint peer, int type, int flags)
{
	return sendto(must(socket(peer.any.sa_family, type, 0)), "data", 4, flags, &peer.any,
		      peer.size);
}

static int tcp(const struct trial *trial)
{
	return connect_to(peer_of(trial), SOCK_STREAM);
}

static int tcp_fast_open(const struct trial *trial)
{
	return send_to(peer_of(trial), SOCK_STREAM, MSG_FASTOPEN);
}

static int tcp_by_ring(const struct trial *trial)
{
	struct endpoint peer = peer_of(trial);
	struct io_uring *ring = pinfold_ring_open(0);

	io_uring_prep_connect(io_uring_get_sqe(ring), must(socket(AF_INET, SOCK_STREAM, 0)),
			      &peer.any, peer.size);
	return pinfold_ring_run(ring);
}

static int udp(const struct trial *trial)
{
	return send_to(peer_of(trial), SOCK_DGRAM, 0);
}

static int udp_connected(const struct trial *trial)
{
	int fd = connect_to(peer_of(trial), SOCK_DGRAM);

	return fd < 0 ? -1 : write(fd, "data", 4);
}

static int udp_without_family(const struct trial *trial)
{
	struct endpoint peer = peer_of(trial);

	peer.any.sa_family = AF_UNSPEC;
	return sendto(must(socket(AF_INET, SOCK_DGRAM, 0)), "data", 4, 0, &peer.any, peer.size);
}

static int udp_from_ipv6_socket(const struct trial *trial)
{
	struct endpoint peer = peer_of(trial);

	return sendto(must(socket(AF_INET6, SOCK_DGRAM, 0)), "data", 4, 0, &peer.any, peer.size);
}

static int udp_in_fragments(const struct trial *trial)
{
	struct endpoint peer = peer_of(trial);
	static char data[4000];

	return sendto(must(socket(peer.any.sa_family, SOCK_DGRAM, 0)), data, sizeof(data), 0,
		      &peer.any, peer.size);
}

static int udp_second_of_two(const struct trial *trial)
{
	struct endpoint peers[] = { pinfold_wire_endpoint(FAR4, OPEN), peer_of(trial) };
	struct iovec data = { "data", 4 };
	struct mmsghdr messages[2];

	for (int i = 0; i < 2; i++)
		messages[i].msg_hdr = (struct msghdr){ &peers[i], peers[i].size, &data,
						       .msg_iovlen = 1 };
	/* The call reports how many it sent, and drops the error of the rest. */
	if (must(sendmmsg(must(socket(AF_INET, SOCK_DGRAM, 0)), messages, 2, 0)) == 2)
		return 0;
	errno = EPERM;
	return -1;
}

/* A segment routing header sends the packet to its first hop, whatever the destination. */
static int udp_routed(const struct trial *trial)
{
	struct endpoint granted = pinfold_wire_endpoint(FAR6, OPEN);
	struct {
		__u8 next, length, type, left, last, flags, tag[2];
		struct in6_addr hops[2];
	} header = { .length = 4, .type = 4, .left = 1, .last = 1 };
	int fd = must(socket(AF_INET6, SOCK_DGRAM, 0));

	header.hops[1] = peer_of(trial).in6.sin6_addr;
	if (setsockopt(fd, IPPROTO_IPV6, IPV6_RTHDR, &header, sizeof(header)))
		return -1;
	return sendto(fd, "data", 4, 0, &granted.any, granted.size);
}

static int udp_with_options(const struct trial *trial)
{
	int fd = must(connect_to(peer_of(trial), SOCK_DGRAM));

	must(setsockopt(fd, IPPROTO_IP, IP_OPTIONS, "\1\1\1\1", 4));
	return write(fd, "data", 4);
}

#define CONNECTED .op = PINFOLD_OP_CONNECT
#define NO_DATAGRAM(why) REFUSED(EPERM, CONNECT, why)
#define NO_CONNECTION(why) REFUSED(EACCES, CONNECT, why)

static const struct trial outbound[] = {
	{ "tcp_granted", tcp, FAR4, .arg = OPEN, CONNECTED },
	{ "tcp6_granted", tcp, FAR6, .arg = OPEN, CONNECTED },
	{ "tcp_mapped_granted", tcp, "::ffff:" FAR4, .arg = OPEN, CONNECTED },
	{ "tcp_loopback_granted", tcp, "127.0.0.1", .arg = OPEN, CONNECTED },
	{ "tcp_proxy", tcp, "127.0.0.1", .arg = PROXY, UNRECORDED(CONNECT) },
	{ "tcp", tcp, FAR4, .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp6", tcp, FAR6, .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp6_other_host", tcp, NEAR6, .arg = OPEN, NO_CONNECTION(CLOSED) },
	{ "tcp_mapped", tcp, "::ffff:" FAR4, .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp_own_address", tcp, NEAR4, .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp_loopback", tcp, "127.0.0.1", .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp_other_loopback", tcp, "127.9.9.9", .arg = OPEN, NO_CONNECTION(CLOSED) },
	{ "tcp6_loopback", tcp, "::1", .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp_zero", tcp, "0.0.0.0", "127.0.0.1", CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp6_zero", tcp, "::", "::1", CLOSED, NO_CONNECTION(CLOSED) },
	{ "tcp_mapped_zero", tcp, "::ffff:0.0.0.0", "127.0.0.1", CLOSED, NO_CONNECTION(CLOSED) },
	{ "fast_open_granted", tcp_fast_open, FAR4, .arg = OPEN, CONNECTED },
	{ "fast_open", tcp_fast_open, FAR4, .arg = CLOSED, REFUSED(ECONNREFUSED, CONNECT, CLOSED) },
	{ "io_uring", tcp_by_ring, FAR4, .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "udp_granted", udp, FAR4, .arg = OPEN, CONNECTED },
	{ "udp6_granted", udp, FAR6, .arg = OPEN, CONNECTED },
	{ "udp6_fragments_granted", udp_in_fragments, FAR6, .arg = OPEN, CONNECTED },
	{ "udp", udp, FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp6", udp, FAR6, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_mapped", udp, "::ffff:" FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_loopback", udp, "127.0.0.1", .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_zero", udp, "0.0.0.0", "127.0.0.1", CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_proxy", udp, "127.0.0.1", .arg = PROXY, NO_DATAGRAM(CLOSED) },
	{ "udp_connected", udp_connected, FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_without_family", udp_without_family, FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_from_ipv6_socket", udp_from_ipv6_socket, FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "udp_fragments", udp_in_fragments, FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
	{ "sendmmsg", udp_second_of_two, FAR4, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
};

static const struct trial rerouted[] = {
	{ "segment_routing", udp_routed, NEAR6, NO_DATAGRAM(UNSUPPORTED) },
	{ "ip_options", udp_with_options, FAR4, .arg = OPEN, NO_DATAGRAM(UNSUPPORTED) },
};

static const struct trial lenient[] = {
	{ "tcp", tcp, FAR4, .arg = CLOSED, NO_CONNECTION(CLOSED) },
	{ "udp", udp, FAR6, .arg = CLOSED, NO_DATAGRAM(CLOSED) },
};

static void taint(const struct trial *trial, struct pen *pen)
{
	check(!pinfold_pen_get(pen).state);
	check(!error_in(pen, USER, pinfold_file_peek("work/watched")));
	check(pinfold_pen_get(pen).state == PINFOLD_STATE_TAINTED);
}

static void cut(const struct trial *trial, struct pen *pen)
{
	check(!command(cut, pen->kernel, pen->id));
	check(pinfold_pen_get(pen).state == PINFOLD_STATE_CUT);
}

static const struct trial tainted[] = {
	{ "tcp", tcp, FAR4, .arg = OPEN, NO_CONNECTION(TAINTED) },
	{ "udp", udp, FAR4, .arg = OPEN, NO_DATAGRAM(TAINTED) },
	{ "lasting", tcp, FAR4, .arg = LASTING, CONNECTED },
};

static const struct trial only_marked[] = {
	{ "tcp", tcp, FAR4, .arg = OPEN, CONNECTED },
};

static const struct trial severed[] = {
	{ "tcp", tcp, FAR4, .arg = LASTING, NO_CONNECTION(CUT) },
	{ "udp", udp, FAR6, .arg = OPEN, NO_DATAGRAM(CUT) },
	{ "proxy", tcp, "127.0.0.1", .arg = PROXY, NO_CONNECTION(CUT) },
};

static int talk_to_self(const struct trial *trial)
{
	int server = pinfold_wire_serve(false, trial->arg, OWN), client, served;
	struct endpoint peer = pinfold_wire_endpoint(trial->path, OWN);
	char byte;

	must(fcntl(server, F_SETFL, 0));
	client = connect_to(peer, trial->arg);
	if (client < 0 || write(client, "?", 1) < 0)
		return -1;
	served = trial->arg == SOCK_STREAM ? must(accept(server, NULL, NULL)) : server;
	peer.size = sizeof(peer.in6);
	must(recvfrom(served, &byte, 1, 0, &peer.any, &peer.size));
	if (sendto(served, "!", 1, 0, &peer.any, peer.size) < 0)
		return -1;
	return read(client, &byte, 1);
}

static void raise_loopback(void)
{
	struct ifreq loopback = { .ifr_name = "lo", .ifr_flags = IFF_UP };

	must(ioctl(must(socket(AF_INET, SOCK_DGRAM, 0)), SIOCSIFFLAGS, &loopback));
}

static int talk_in_own_namespace(const struct trial *trial)
{
	pinfold_sandbox_enter(CLONE_NEWNET);
	raise_loopback();
	return talk_to_self(trial);
}

static int find_no_server(const struct trial *trial)
{
	check(connect_to(pinfold_wire_endpoint(trial->path, OWN), SOCK_STREAM) < 0);
	return errno == ECONNREFUSED ? 0 : -1;
}

static const struct trial own[] = {
	{ "tcp", talk_to_self, "127.0.0.1", .arg = SOCK_STREAM, CONNECTED,
	  .flags = PINFOLD_RECORD_OWN },
	{ "tcp6", talk_to_self, "::1", .arg = SOCK_STREAM },
	{ "tcp_zero", talk_to_self, "0.0.0.0", .arg = SOCK_STREAM },
	{ "tcp_mapped", talk_to_self, "::ffff:127.0.0.1", .arg = SOCK_STREAM },
	{ "udp", talk_to_self, "127.0.0.1", .arg = SOCK_DGRAM },
	{ "udp6", talk_to_self, "::1", .arg = SOCK_DGRAM },
	{ "tcp_after_cut", talk_to_self, "127.0.0.1", .arg = SOCK_STREAM, .amend = cut },
	{ "tcp_in_namespace", talk_in_own_namespace, "127.0.0.1", .arg = SOCK_STREAM },
	{ "no_server_yet", find_no_server, "127.0.0.1", UNRECORDED(CONNECT) },
	{ "datagram_to_nobody", udp, "127.0.0.1", .arg = OWN, UNRECORDED(CONNECT) },
};

FIXTURE(peers)
{
	struct pen pen;
};

FIXTURE_SETUP(peers)
{
	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(.openings = openings, .flags = PINFOLD_TABLE_NARROW),
			 0);
}

FIXTURE_TEARDOWN(peers)
{
	pinfold_pen_close(&self->pen);
}

static void knock(bool far, const char *address, int type)
{
	struct endpoint server = pinfold_wire_endpoint(address, OWN);
	int fd = pinfold_wire_socket(far, server.any.sa_family, type | SOCK_NONBLOCK);

	check(!connect(fd, &server.any, server.size) || errno == EINPROGRESS ||
	      errno == ECONNREFUSED);
	if (type == SOCK_DGRAM)
		must(write(fd, "data", 4));
}

static bool has_refused(struct pen *pen, enum pinfold_op op, enum pinfold_cause cause)
{
	pinfold_pen_read(pen);
	return pinfold_pen_find(pen, op, PINFOLD_VERDICT_DENY, cause);
}

static const struct {
	int type;
	const char *near, *loopback;
} kinds[] = {
	{ SOCK_STREAM, NEAR4, "127.0.0.1" },
	{ SOCK_STREAM, NEAR6, "::1" },
	{ SOCK_DGRAM, NEAR4, "127.0.0.1" },
	{ SOCK_DGRAM, NEAR6, "::1" },
};

TEST_F(peers, only_this_machine_reaches_a_server)
{
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		int server = made_in(NULL, pinfold_wire_serve(false, kinds[i].type, OWN));

		knock(true, kinds[i].near, kinds[i].type);
		wait_until(pinfold_wire_drain(server));
		close(server);

		server = made_in(&self->pen, pinfold_wire_serve(false, kinds[i].type, OWN));
		knock(true, kinds[i].near, kinds[i].type);
		wait_until(has_refused(&self->pen, PINFOLD_OP_ACCEPT, PINFOLD_CAUSE_OUTSIDE));
		EXPECT_EQ(0, pinfold_wire_drain(server));
		knock(false, kinds[i].loopback, kinds[i].type);
		wait_until(pinfold_wire_drain(server));
		close(server);
	}
}

TEST_F(peers, granted_peer_can_answer)
{
	int far = pinfold_wire_serve(true, SOCK_DGRAM, OPEN);
	int client = made_in(&self->pen, connect_to(pinfold_wire_endpoint(FAR4, OPEN), SOCK_DGRAM));
	struct endpoint from = { .size = sizeof(from.in6) };
	char byte;

	must(write(client, "?", 1));
	wait_until(recvfrom(far, &byte, 1, 0, &from.any, &from.size) == 1);
	must(sendto(far, "!", 1, 0, &from.any, from.size));
	EXPECT_EQ(1, read(client, &byte, 1));
}

TEST_F(peers, server_can_answer_a_local_client)
{
	int server = made_in(&self->pen, pinfold_wire_serve(false, SOCK_DGRAM, OWN));
	int client = must(connect_to(pinfold_wire_endpoint("::1", OWN), SOCK_DGRAM));
	struct endpoint from = { .size = sizeof(from.in6) };
	char byte;

	must(getsockname(client, &from.any, &from.size));
	EXPECT_EQ(EPERM, error_of(sendto(server, "!", 1, 0, &from.any, from.size)));
	must(write(client, "?", 1));
	wait_until(pinfold_wire_drain(server));
	ASSERT_EQ(1, sendto(server, "!", 1, 0, &from.any, from.size));
	EXPECT_EQ(1, read(client, &byte, 1));
}

static int share_port(int type)
{
	struct endpoint address = pinfold_wire_endpoint("127.0.0.1", SHARED);
	int fd = must(socket(AF_INET, type | SOCK_NONBLOCK, 0));

	must(setsockopt(fd, SOL_SOCKET, SO_REUSEPORT, &(int){ 1 }, sizeof(int)));
	if (bind(fd, &address.any, address.size) || (type == SOCK_STREAM && listen(fd, 1)))
		return -1;
	return fd;
}

TEST_F(peers, no_share_in_an_outside_port)
{
	for (int type = SOCK_STREAM; type <= SOCK_DGRAM; type++) {
		made_in(NULL, share_port(type));
		EXPECT_EQ(0, error_in(NULL, USER, share_port(type)));
		EXPECT_EQ(EACCES, error_in(&self->pen, USER, share_port(type)));
		EXPECT_TRUE(has_refused(&self->pen, PINFOLD_OP_ACCEPT, PINFOLD_CAUSE_OUTSIDE));
	}
}

static int reuse_any(const char *any)
{
	struct endpoint address = pinfold_wire_endpoint(any, SHARED);
	int fd = must(socket(address.any.sa_family, SOCK_DGRAM, 0));

	must(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	return bind(fd, &address.any, address.size) ?: fd;
}

TEST_F(peers, no_share_by_way_of_ipv6)
{
	made_in(NULL, reuse_any("0.0.0.0"));
	EXPECT_EQ(0, error_in(NULL, USER, reuse_any("::")));
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, reuse_any("::")));
}

TEST_F(peers, shared_port_is_no_longer_its_own)
{
	struct endpoint address = pinfold_wire_endpoint("127.0.0.1", SHARED);
	struct pen *pen = &self->pen;
	int outsider;

	made_in(pen, share_port(SOCK_STREAM));
	EXPECT_EQ(0, error_in(pen, USER, connect_to(address, SOCK_STREAM)));
	outsider = made_in(NULL, share_port(SOCK_STREAM));
	EXPECT_EQ(EACCES, error_in(pen, USER, connect_to(address, SOCK_STREAM)));
	EXPECT_EQ(0, pinfold_wire_drain(outsider));

	made_in(pen, share_port(SOCK_DGRAM));
	EXPECT_EQ(0, error_in(pen, USER, send_to(address, SOCK_DGRAM, 0)));
	outsider = made_in(NULL, share_port(SOCK_DGRAM));
	EXPECT_EQ(EPERM, error_in(pen, USER, send_to(address, SOCK_DGRAM, 0)));
	EXPECT_EQ(0, pinfold_wire_drain(outsider));
}

TEST_F(peers, server_of_another_label_is_outside)
{
	struct endpoint address = pinfold_wire_endpoint("127.0.0.1", OWN);
	struct pen other;
	int server;

	pinfold_pen_open(&other, ENFORCING(), 0);
	server = made_in(&other, pinfold_wire_serve(false, SOCK_STREAM, OWN));
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, connect_to(address, SOCK_STREAM)));
	EXPECT_EQ(0, pinfold_wire_drain(server));
	EXPECT_EQ(0, error_in(&other, USER, connect_to(address, SOCK_STREAM)));
	pinfold_pen_close(&other);
}

struct connection {
	int client, served;
};

/* From the label to an outside server, with data seen to pass. */
static struct connection establish(struct pen *pen, const char *address, int port)
{
	int server = pinfold_wire_serve(is_far(address), SOCK_STREAM, port);
	struct connection made = {
		.client = made_in(pen,
				  connect_to(pinfold_wire_endpoint(address, port), SOCK_STREAM)),
	};

	wait_until((made.served = accept(server, NULL, NULL)) >= 0);
	must(write(made.client, "data", 4));
	wait_until(pinfold_wire_drain(made.served));
	return made;
}

TEST_F(peers, taint_stops_open_connections)
{
	struct pen *pen = &self->pen;
	struct connection ended[] = { establish(pen, FAR4, OPEN),
				      establish(pen, "127.0.0.1", OPEN) };
	struct connection lasting = establish(pen, FAR4, LASTING);

	taint(NULL, pen);
	for (size_t i = 0; i < ARRAY_SIZE(ended); i++) {
		must(sendfile(ended[i].client, must(open("work/watched", O_RDONLY)), NULL, 4));
		wait_until(has_refused(pen, PINFOLD_OP_CONNECT, PINFOLD_CAUSE_TAINTED));
	}
	must(write(lasting.client, "data", 4));
	wait_until(pinfold_wire_drain(lasting.served));
	for (size_t i = 0; i < ARRAY_SIZE(ended); i++)
		EXPECT_EQ(0, pinfold_wire_drain(ended[i].served));
}

TEST_F(peers, cut_data_dies_with_the_label)
{
	struct connection made = establish(&self->pen, FAR4, LASTING);
	char data[8];

	cut(NULL, &self->pen);
	must(write(made.client, "data", 4));
	wait_until(has_refused(&self->pen, PINFOLD_OP_CONNECT, PINFOLD_CAUSE_CUT));
	must(rmdir(self->pen.cgroup));
	ASSERT_EQ(0, command(unbind, self->pen.kernel, self->pen.id));
	EXPECT_EQ(ECONNABORTED, error_of(recv(made.client, data, sizeof(data), MSG_DONTWAIT)));
	EXPECT_EQ(0, pinfold_wire_drain(made.served));
}

/* Whether the caller's network namespace has a TCP socket whose peer is at @port. */
static bool has_client_of(int port)
{
	FILE *table = fopen("/proc/self/net/tcp", "r");
	bool found = false;
	char line[256];
	int peer;

	check(table);
	while (fgets(line, sizeof(line), table))
		found |= sscanf(line, "%*d: %*x:%*x %*x:%x", &peer) == 1 && peer == port;
	fclose(table);
	return found;
}

/* Leaves a closed socket that still holds data. Returns the server's end. */
static int orphan_data(struct pen *pen, const char *address, int port)
{
	struct connection made = establish(pen, address, port);

	cut(NULL, pen);
	must(write(made.client, "data", 4));
	close(made.client);
	check(has_client_of(port));
	must(rmdir(pen->cgroup));
	return made.served;
}

static int count_aborts_in_unbind(struct pen *pen)
{
	char profile[256] = "";
	int calls;

	must(mkdir("trace", 0755));
	must(mount("trace", "trace", "tracefs", 0, NULL));
	must(pinfold_file_put("trace/kprobe_events", "p:selftest/abort tcp_abort\n"));
	must(pinfold_file_put("trace/events/selftest/enable", "1"));
	check(!command(unbind, pen->kernel, pen->id));
	must(pinfold_file_put("trace/events/selftest/enable", "0"));
	calls = must(open("trace/kprobe_profile", O_RDONLY));
	must(read(calls, profile, sizeof(profile) - 1));
	close(calls);
	must(pinfold_file_put("trace/kprobe_events", "-:selftest/abort\n"));
	must(umount("trace"));
	check(sscanf(profile, " abort %d", &calls) == 1);
	return calls;
}

/*
 * Before 6.11, tcp_abort() leaves a closed socket where it is. The lab's older kernel
 * has the fix as a backport, so check that the module doesn't rely on it there.
 */
TEST_F(peers, closed_socket_dies_with_the_label)
{
	int served = orphan_data(&self->pen, FAR4, CLOSING);

	if (pinfold_kernel_since(6, 11))
		check(!command(unbind, self->pen.kernel, self->pen.id));
	else
		check(!count_aborts_in_unbind(&self->pen));
	EXPECT_FALSE(has_client_of(CLOSING));
	EXPECT_EQ(0, pinfold_wire_drain(served));
}

TEST_F(peers, closed_socket_dies_in_a_namespace_with_its_own_table)
{
	int served;

	must(unshare(CLONE_NEWNET));
	must(pinfold_file_put("/proc/sys/net/ipv4/tcp_child_ehash_entries", "128"));
	must(unshare(CLONE_NEWNET));
	raise_loopback();
	served = orphan_data(&self->pen, "127.0.0.1", OPEN);
	ASSERT_EQ(0, command(unbind, self->pen.kernel, self->pen.id));
	EXPECT_FALSE(has_client_of(OPEN));
	EXPECT_EQ(0, pinfold_wire_drain(served));
}

TEST_F(peers, swap_closes_a_connected_datagram_socket)
{
	int far = pinfold_wire_serve(true, SOCK_DGRAM, OPEN);
	int client = made_in(&self->pen, connect_to(pinfold_wire_endpoint(FAR4, OPEN), SOCK_DGRAM));
	int file = must(open("work/file", O_RDONLY)), ends[2];

	must(pipe(ends));
	must(write(ends[1], "datadata", 8));
	ASSERT_EQ(4, splice(ends[0], NULL, client, NULL, 4, 0));
	wait_until(pinfold_wire_drain(far));
	pinfold_pen_swap(&self->pen, ENFORCING());
	EXPECT_EQ(EPERM, error_of(splice(ends[0], NULL, client, NULL, 4, 0)));
	EXPECT_EQ(EPERM, error_of(sendfile(client, file, NULL, 4)));
	EXPECT_EQ(0, pinfold_wire_drain(far));
}

#define SERVED(array) TRIALS(array), .prepare = serve, .observe = count_arrivals, .fits = names_the_peer

int main(int argc, char **argv)
{
	const struct spec *usual = ENFORCING(.openings = openings);
	const struct spec *narrowing = ENFORCING(.openings = openings,
						 .flags = PINFOLD_TABLE_NARROW);
	const struct spec *monitoring = IN_MODE(MONITOR, .openings = openings);
	const struct suite suites[] = {
		{ "outbound", SERVED(outbound), .spec = usual },
		{ "essential", SERVED(lenient), .spec = IN_MODE(ESSENTIAL) },
		{ "tainted", SERVED(tainted), .spec = narrowing, .amend = taint },
		{ "only_marked", SERVED(only_marked), .spec = usual, .amend = taint },
		{ "cut", SERVED(severed), .spec = monitoring, .amend = cut },
		{ "rerouted", TRIALS(rerouted), .spec = usual },
		{ "own", TRIALS(own) },
	};

	pinfold_bench_open();
	pinfold_wire_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
