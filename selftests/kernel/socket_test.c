// SPDX-License-Identifier: GPL-2.0-only
/* Unix sockets, and the families and protocols that a label can't have at all. */
#include <fcntl.h>
#include <linux/netlink.h>
#include <sched.h>
#include <stddef.h>
#include <sys/mount.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "act.h"
#include "harness.h"
#include "wire.h"

static const struct grant services[] = {
	{ WORLD "/closed/granted", PINFOLD_RIGHT_CONNECT },
	{ WORLD "/work/vault/granted", PINFOLD_RIGHT_CONNECT },
	{ WORLD "/closed/bus", PINFOLD_RIGHT_CONNECT | PINFOLD_RIGHT_HIDDEN },
	{ "@selftest-granted", PINFOLD_RIGHT_CONNECT },
	{ "@selftest-hidden*", PINFOLD_RIGHT_HIDDEN },
	{},
};

static int server;

/* In a name, "@" stands for the first NUL and "%" for any other. */
static socklen_t fill_address(struct sockaddr_un *address, const char *name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	for (size_t i = 0; name[i]; i++)
		address->sun_path[i] = strchr("@%", name[i]) ? 0 : name[i];
	return offsetof(struct sockaddr_un, sun_path) + strlen(name);
}

static void serve(const struct trial *trial)
{
	struct sockaddr_un address;
	socklen_t size = fill_address(&address, trial->path);

	server = must(socket(AF_UNIX, trial->arg | SOCK_NONBLOCK, 0));
	must(bind(server, &address, size));
	if (*trial->path != '@')
		must(chmod(trial->path, 0777));
	if (trial->arg != SOCK_DGRAM)
		must(listen(server, 1));
}

static void fill_and_serve(const struct trial *trial)
{
	pinfold_world_fill();
	serve(trial);
}

static long count_arrivals(const struct trial *trial)
{
	static long count;

	count += pinfold_wire_drain(server);
	return count;
}

static int connect_by(const char *name, int type)
{
	int fd = must(socket(AF_UNIX, type, 0));
	struct sockaddr_un address;

	if (connect(fd, &address, fill_address(&address, name)))
		return -1;
	return write(fd, "data", 4);
}

static int talk(const struct trial *trial)
{
	return connect_by(trial->path, trial->arg);
}

static int send_unconnected(const struct trial *trial)
{
	struct sockaddr_un address;

	return sendto(must(socket(AF_UNIX, SOCK_DGRAM, 0)), "data", 4, 0, &address,
		      fill_address(&address, trial->path));
}

static int talk_by_bind_mount(const struct trial *trial)
{
	pinfold_sandbox_enter(0);
	must(mount(trial->path, "work/file", NULL, MS_BIND, NULL));
	return connect_by("work/file", trial->arg);
}

static void add_granted_link(const struct trial *trial)
{
	must(symlink("service", "closed/granted"));
}

static int talk_by_link(const struct trial *trial)
{
	return connect_by("closed/granted", trial->arg);
}

#define NO_CONNECTION(why) REFUSED(EACCES, CONNECT, why)

static const struct trial outside[] = {
	{ "stream_granted", talk, "closed/granted", .arg = SOCK_STREAM, ALLOWED(CONNECT) },
	{ "datagram_granted", send_unconnected, "closed/granted", .arg = SOCK_DGRAM,
	  ALLOWED(CONNECT) },
	{ "abstract_granted", talk, "@selftest-granted", .arg = SOCK_STREAM, ALLOWED(CONNECT) },
	{ "stream", talk, "closed/service", .arg = SOCK_STREAM, NO_CONNECTION(CLOSED) },
	{ "in_writable_folder", talk, "work/service", .arg = SOCK_STREAM, NO_CONNECTION(CLOSED) },
	{ "sequenced", talk, "closed/service", .arg = SOCK_SEQPACKET, NO_CONNECTION(CLOSED) },
	{ "datagram", send_unconnected, "closed/service", .arg = SOCK_DGRAM,
	  NO_CONNECTION(CLOSED) },
	{ "datagram_connected", talk, "closed/service", .arg = SOCK_DGRAM, NO_CONNECTION(CLOSED) },
	{ "abstract", talk, "@selftest", .arg = SOCK_STREAM, NO_CONNECTION(CLOSED) },
	{ "abstract_datagram", send_unconnected, "@selftest", .arg = SOCK_DGRAM,
	  NO_CONNECTION(CLOSED) },
	{ "abstract_with_nul", talk, "@selftest-granted%more", .arg = SOCK_STREAM,
	  NO_CONNECTION(CLOSED), .target = "" },
	{ "denied", talk, "work/vault/granted", .arg = SOCK_STREAM, NO_CONNECTION(DENY) },
	{ "hidden", talk, "closed/bus", .arg = SOCK_STREAM, NO_CONNECTION(HIDDEN) },
	{ "by_bind_mount", talk_by_bind_mount, "closed/service", .arg = SOCK_STREAM,
	  NO_CONNECTION(CLOSED) },
	{ "by_symlink", talk_by_link, "closed/service", .arg = SOCK_STREAM, NO_CONNECTION(CLOSED),
	  .prepare = add_granted_link },
};

static const struct trial monitored[] = {
	{ "closed", talk, "closed/service", .arg = SOCK_STREAM, NO_CONNECTION(CLOSED) },
	{ "hidden", talk, "closed/bus", .arg = SOCK_STREAM, NO_CONNECTION(HIDDEN) },
};

static void cut(const struct trial *trial, struct pen *pen)
{
	check(!command(cut, pen->kernel, pen->id));
}

static const struct trial severed[] = {
	{ "stream", talk, "closed/granted", .arg = SOCK_STREAM, NO_CONNECTION(CUT) },
	{ "datagram", send_unconnected, "closed/granted", .arg = SOCK_DGRAM, NO_CONNECTION(CUT) },
};

static int talk_to_self(const struct trial *trial)
{
	serve(trial);
	if (talk(trial) < 0)
		return -1;
	check(pinfold_wire_drain(server) == 1);
	return 0;
}

static int talk_in_pair(const struct trial *trial)
{
	int ends[2];

	must(socketpair(AF_UNIX, trial->arg, 0, ends));
	return write(ends[0], "data", 4);
}

static int inherited[2];

static void make_pair(const struct trial *trial)
{
	must(socketpair(AF_UNIX, trial->arg, 0, inherited));
}

static int talk_in_inherited_pair(const struct trial *trial)
{
	return write(inherited[0], "data", 4);
}

static const struct trial own[] = {
	{ "stream", talk_to_self, "work/service", .arg = SOCK_STREAM },
	{ "datagram", talk_to_self, "work/service", .arg = SOCK_DGRAM },
	{ "abstract", talk_to_self, "@selftest", .arg = SOCK_STREAM },
	{ "pair", talk_in_pair, .arg = SOCK_DGRAM },
	{ "inherited_pair", talk_in_inherited_pair, .arg = SOCK_STREAM, .prepare = make_pair },
};

/* As when a rule comes with a reload, or a label is put on a running service. */
static void serve_inside(const struct trial *trial, struct pen *pen)
{
	pinfold_pen_swap(pen, &(struct spec){ .mode = PINFOLD_MODE_MONITOR });
	server = made_in(pen, (serve(trial), server));
	pinfold_pen_swap(pen, ENFORCING(.more_grants = services));
	pinfold_pen_read(pen);
}

#define NOT_EVEN_OWN(why) NO_CONNECTION(why), .flags = PINFOLD_RECORD_OWN

static const struct trial own_restricted[] = {
	{ "closed", talk, "closed/service", .arg = SOCK_STREAM },
	{ "protected", talk, "work/hooks/service", .arg = SOCK_STREAM },
	{ "denied", talk, "work/vault/service", .arg = SOCK_STREAM, NOT_EVEN_OWN(DENY) },
	{ "denied_datagram", send_unconnected, "work/vault/service", .arg = SOCK_DGRAM,
	  NOT_EVEN_OWN(DENY) },
	{ "hidden", talk, "closed/bus", .arg = SOCK_STREAM, NOT_EVEN_OWN(HIDDEN) },
	{ "hidden_abstract", talk, "@selftest-hidden", .arg = SOCK_STREAM },
};

TEST(another_label_is_outside)
{
	const struct trial trial = { .path = "work/service", .arg = SOCK_STREAM };
	struct pen first, second;

	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&first, ENFORCING(), 0);
	pinfold_pen_open(&second, ENFORCING(), 0);
	server = made_in(&first, (serve(&trial), server));
	EXPECT_EQ(EACCES, error_in(&second, USER, talk(&trial)));
	EXPECT_EQ(0, pinfold_wire_drain(server));
	EXPECT_EQ(0, error_in(&first, USER, talk(&trial)));
	EXPECT_EQ(1, pinfold_wire_drain(server));
	pinfold_pen_close(&first);
	pinfold_pen_close(&second);
}

static int open_stream(const char *name)
{
	int fd = must(socket(AF_UNIX, SOCK_STREAM, 0));
	struct sockaddr_un address;

	return connect(fd, &address, fill_address(&address, name)) ?: fd;
}

TEST(taint_ends_open_streams)
{
	const struct trial trial = { .path = "closed/granted", .arg = SOCK_STREAM };
	int client, served;
	struct pen pen;

	pinfold_world_enter(BENCH);
	fill_and_serve(&trial);
	pinfold_pen_open(&pen, ENFORCING(.more_grants = services, .flags = PINFOLD_TABLE_NARROW),
			 0);
	/* The second connection has the module let go of the first. */
	EXPECT_EQ(0, error_in(&pen, USER, talk(&trial)));
	EXPECT_EQ(1, pinfold_wire_drain(server));
	client = made_in(&pen, open_stream(trial.path));
	served = must(accept(server, NULL, NULL));
	EXPECT_EQ(0, error_in(&pen, USER, send(client, "data", 4, MSG_NOSIGNAL)));
	EXPECT_EQ(1, pinfold_wire_drain(served));

	EXPECT_EQ(0, error_in(&pen, USER, open("work/watched", O_RDONLY)));
	EXPECT_EQ(EPIPE, error_in(&pen, USER, send(client, "data", 4, MSG_NOSIGNAL)));
	EXPECT_EQ(0, pinfold_wire_drain(served));
	pinfold_pen_close(&pen);
}

/* The detail is as the record has it, and arg is the protocol. */
static int make_socket(const struct trial *trial)
{
	return socket(trial->detail >> 16, trial->detail & 0xffff, trial->arg);
}

static void allow_ping(const struct trial *trial, struct pen *pen)
{
	must(unshare(CLONE_NEWNET));
	must(pinfold_file_put("/proc/sys/net/ipv4/ping_group_range", "1000 1000"));
}

static int make_in_sandbox(const struct trial *trial)
{
	pinfold_sandbox_enter(CLONE_NEWNET);
	return make_socket(trial);
}

#define KIND(family, type, protocol) .detail = AF_##family << 16 | SOCK_##type, .arg = protocol
#define NO_SOCKET REFUSED(EACCES, SOCKET, UNSUPPORTED)

static const struct trial families[] = {
	{ "tcp", make_socket, KIND(INET, STREAM, IPPROTO_TCP) },
	{ "udp6", make_socket, KIND(INET6, DGRAM, IPPROTO_UDP) },
	{ "routing", make_socket, KIND(NETLINK, RAW, NETLINK_ROUTE) },
	{ "raw", make_socket, KIND(INET, RAW, IPPROTO_UDP), NO_SOCKET, .root = true },
	{ "raw6", make_socket, KIND(INET6, RAW, IPPROTO_RAW), NO_SOCKET, .root = true },
	{ "raw_in_namespace", make_in_sandbox, KIND(INET, RAW, IPPROTO_UDP), NO_SOCKET },
	{ "packet", make_socket, KIND(PACKET, RAW, 0), NO_SOCKET, .root = true },
	{ "old_packet", make_socket, .detail = AF_PACKET << 16 | SOCK_PACKET, NO_SOCKET,
	  .root = true },
	{ "icmp", make_socket, KIND(INET, DGRAM, IPPROTO_ICMP), NO_SOCKET, .amend = allow_ping },
	{ "icmp6", make_socket, KIND(INET6, DGRAM, IPPROTO_ICMPV6), NO_SOCKET,
	  .amend = allow_ping },
	{ "mptcp", make_socket, KIND(INET, STREAM, IPPROTO_MPTCP), NO_SOCKET },
	{ "vsock", make_socket, KIND(VSOCK, STREAM, 0), NO_SOCKET },
	{ "crypto", make_socket, KIND(ALG, SEQPACKET, 0), NO_SOCKET },
	{ "netlink_between_processes", make_socket, KIND(NETLINK, RAW, NETLINK_USERSOCK),
	  NO_SOCKET },
};

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "unix", TRIALS(outside), .files = true, .prepare = fill_and_serve,
		  .observe = count_arrivals, .spec = ENFORCING(.more_grants = services) },
		{ "unix_monitor", TRIALS(monitored), .files = true, .prepare = fill_and_serve,
		  .observe = count_arrivals, .spec = IN_MODE(MONITOR, .more_grants = services) },
		{ "unix_cut", TRIALS(severed), .files = true, .prepare = fill_and_serve,
		  .amend = cut, .observe = count_arrivals,
		  .spec = ENFORCING(.more_grants = services) },
		{ "unix_own", TRIALS(own), .prepare = pinfold_act_fill },
		{ "unix_own_restricted", TRIALS(own_restricted), .files = true,
		  .prepare = pinfold_act_fill, .amend = serve_inside, .observe = count_arrivals },
		{ "family", TRIALS(families) },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
