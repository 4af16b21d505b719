// SPDX-License-Identifier: GPL-2.0-only
#include <arpa/inet.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#include "bench.h"
#include "must.h"
#include "wire.h"

static int near_end, far_end;

static void configure(const char *ipv4, const char *ipv6)
{
	pinfold_bench_shell("ip -batch - <<END\n"
			    "link set lo up\n"
			    "link set wire%1$d up\n"
			    "address add %2$s/24 dev wire%1$d\n"
			    "address add %3$s/64 dev wire%1$d nodad\n"
			    "END\n",
			    getpid(), ipv4, ipv6);
}

/* The kernel would take its time over the pair, and the next program needs the addresses. */
static void close_wire(void)
{
	pinfold_bench_shell("ip link delete wire%d", getpid());
}

void pinfold_wire_open(void)
{
	near_end = must(open("/proc/self/ns/net", O_RDONLY));
	must(unshare(CLONE_NEWNET));
	far_end = must(open("/proc/self/ns/net", O_RDONLY));
	pinfold_bench_shell("ip link add far type veth peer wire%1$d netns /proc/self/fd/%2$d &&\n"
			    "ip link set far name wire%1$d",
			    getpid(), near_end);
	configure(FAR4, FAR6);
	must(setns(near_end, CLONE_NEWNET));
	check(!atexit(close_wire));
	configure(NEAR4, NEAR6);
}

struct endpoint pinfold_wire_endpoint(const char *address, int port)
{
	struct endpoint end = { .in6 = { .sin6_port = htons(port) } };
	bool ipv6 = strchr(address, ':');

	end.any.sa_family = ipv6 ? AF_INET6 : AF_INET;
	end.size = ipv6 ? sizeof(end.in6) : sizeof(end.in);
	check(inet_pton(end.any.sa_family, address,
			ipv6 ? (void *)&end.in6.sin6_addr : &end.in.sin_addr) == 1);
	return end;
}

int pinfold_wire_socket(bool far, int family, int type)
{
	int fd;

	if (!far)
		return must(socket(family, type, 0));
	must(setns(far_end, CLONE_NEWNET));
	fd = must(socket(family, type, 0));
	must(setns(near_end, CLONE_NEWNET));
	return fd;
}

int pinfold_wire_serve(bool far, int type, int port)
{
	int fd = pinfold_wire_socket(far, AF_INET6, type | SOCK_NONBLOCK);
	struct endpoint all = pinfold_wire_endpoint("::", port);

	must(setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){ 1 }, sizeof(int)));
	must(bind(fd, &all.any, all.size));
	if (type == SOCK_STREAM)
		must(listen(fd, 8));
	return fd;
}

int pinfold_wire_drain(int fd)
{
	char data[256];
	int count = 0;

	while (accept(fd, NULL, NULL) >= 0 || recv(fd, data, sizeof(data), MSG_DONTWAIT) > 0)
		count++;
	return count;
}
