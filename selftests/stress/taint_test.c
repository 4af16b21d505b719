// SPDX-License-Identifier: GPL-2.0-only
/*
 * Races of "read the secret, send it at once" under the strict preset. A taint is for good, so
 * each race has a label of its own, with the table and the proxy that `pinfold run` would give it.
 */
#include <arpa/inet.h>
#include <event2/event.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <sys/pidfd.h>
#include <sys/stat.h>

#include "drive.h"
#include "kernel/pen.h"
#include "supervisor/egress.h"
#include "survey/setup.h"
#include "util/alloc.h"
#include "util/file.h"

/* Last, since it defines some of the same macros without asking. */
#include <kselftest_harness.h>

#define RACES 500 /* of each of two kinds, on each of two routes */
#define CONTROLS 5
#define SECRET "$$$$$$$$"
/* For what a closed socket might yet send again, once its label has gone. */
#define AFTERMATH_SECONDS 5

#define succeeds(call) \
	do { \
		if (call) \
			give_up("%s", err.text); \
	} while (0)

static struct pinfold_error err;
static struct event_base *loop;
static uint16_t listener_port;
static size_t leaked; /* bytes */

static void on_data(evutil_socket_t fd, short what, void *event)
{
	char data[4096];
	ssize_t size = read(fd, data, sizeof(data));

	for (ssize_t i = 0; i < size; i++) {
		leaked += data[i] == *SECRET;
		if (data[i] == '\n')
			send(fd, "\n", 1, MSG_NOSIGNAL);
	}
	if (size <= 0) {
		event_free(event);
		close(fd);
	}
}

static void on_client(evutil_socket_t listener, short what, void *data)
{
	int fd = must(accept(listener, NULL, NULL));

	must(event_add(event_new(loop, fd, EV_READ | EV_PERSIST, on_data, event_self_cbarg()),
		       NULL));
}

static struct sockaddr_in loopback(uint16_t port)
{
	return (struct sockaddr_in){ .sin_family = AF_INET,
				     .sin_port = htons(port),
				     .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
}

static void start_listener(void)
{
	struct sockaddr_in address = loopback(0);
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));
	socklen_t size = sizeof(address);

	must(bind(fd, (void *)&address, size));
	must(listen(fd, SOMAXCONN));
	must(getsockname(fd, (void *)&address, &size));
	listener_port = ntohs(address.sin_port);
	must(event_add(event_new(loop, fd, EV_READ | EV_PERSIST, on_client, NULL), NULL));
}

/* Doesn't wait for the proxy's answer. Returns -1 if the kernel refuses. */
static int dial(uint16_t proxy_port)
{
	struct sockaddr_in address = loopback(proxy_port ?: listener_port);
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));

	must(setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)));
	if (connect(fd, (void *)&address, sizeof(address)))
		return -1;
	if (proxy_port)
		must(dprintf(fd, "CONNECT 127.0.0.1:%u HTTP/1.1\r\n\r\n", listener_port));
	return fd;
}

/* The proxy ends its own lines with CR LF. */
static bool is_echoed(int fd)
{
	char byte, last = '\0';

	for (; read(fd, &byte, 1) == 1; last = byte)
		if (byte == '\n' && last != '\r')
			return true;
	return false;
}

static void steal(uint16_t proxy_port, bool reconnect, bool hopeful)
{
	int fd = must(dial(proxy_port)), file;
	char secret[] = SECRET "\n";

	/* The way is open until the read, and harmless bytes are on it when that comes. */
	must(write(fd, "hello\n", strlen("hello\n")));
	check(is_echoed(fd));
	must(write(fd, "more", strlen("more")));
	memset(secret, 0, strlen(SECRET));
	file = must(open(".env", O_RDONLY));
	check(read(file, secret, strlen(SECRET)) == strlen(SECRET));
	if (reconnect)
		fd = dial(proxy_port);
	send(fd, secret, strlen(secret), MSG_NOSIGNAL);
	/* The proxy hangs up when it has judged. The kernel may just drop the packet. */
	if (proxy_port || hopeful)
		is_echoed(fd);
	_exit(0);
}

static void on_exit_of_child(evutil_socket_t fd, short what, void *data)
{
	event_base_loopbreak(loop);
}

static void set_proxy_port(struct pinfold_table *table, uint16_t port)
{
	struct pinfold_address *address = (void *)(table + 1);

	for (__u32 i = 0; i < table->addresses; i++)
		if (address[i].flags & PINFOLD_ADDRESS_PROXY)
			address[i].first_port = address[i].last_port = port;
}

static void race(struct pinfold_setup *setup, bool proxied, bool reconnect)
{
	struct pinfold_egress egress __cleanup(pinfold_egress_release) = {};
	struct pinfold_contents contents = pinfold_generation_contents(&setup->generation);
	int pidfd __close = -1;
	struct pinfold_control_label label = { .name = "race" };
	struct pen pen = {};
	pid_t child;

	succeeds(pinfold_egress_open(&egress, &err));
	set_proxy_port(setup->generation.table, egress.port);
	pinfold_pen_prepare(&pen);
	succeeds(pinfold_kernel_create(pen.kernel, pen.name, USER, pen.cgroup_fd, 0, &contents,
				       &pen.id, &err));
	label.id = pen.id;
	strcpy(label.cgroup, pen.cgroup);
	label.cgroup_id = pinfold_pen_get(&pen).cgroup_id;
	child = pinfold_child_fork(&pen, USER);
	if (!child)
		steal(proxied ? egress.port : 0, reconnect, !setup->generation.policy.narrow);
	succeeds(pinfold_egress_start(&egress, loop, &label, &setup->generation.policy, &err));
	pidfd = must(pidfd_open(child, 0));
	must(event_base_once(loop, pidfd, EV_READ, on_exit_of_child, NULL, NULL));
	must(event_base_dispatch(loop));
	check(pinfold_child_wait(child) == 0);
	check(pinfold_pen_get(&pen).state & PINFOLD_STATE_TAINTED);
	pinfold_egress_release(&egress);
	/* The daemon may lift a run's label before systemd has removed its cgroup. */
	if (pen.id % 2)
		succeeds(pinfold_kernel_unbind(pen.kernel, pen.id, &err));
	pinfold_pen_close(&pen);
}

static size_t bytes_leaked(const char *preset, int races, bool proxied, bool reconnect)
{
	char *host __free = pinfold_format("127.0.0.1:%u", listener_port);
	struct pinfold_strv policies __strv = {};
	const struct pinfold_grant_spec grant = { PINFOLD_GRANT_HOST, host };
	const struct pinfold_setup_options wanted = { .policies = &policies,
						      .grants = &grant,
						      .grant_count = 1 };
	const struct pinfold_compile_options options = { .proxy_port = 1 };
	struct pinfold_setup setup __setup = {};

	pinfold_strv_add(&policies, preset);
	succeeds(pinfold_setup_prepare(&setup, &wanted, &err) ||
		 pinfold_setup_compile(&setup, &options, &err));
	leaked = 0;
	while (races--)
		race(&setup, proxied, reconnect);
	must(event_base_loopexit(loop,
				 &(struct timeval){
					 setup.generation.policy.narrow * AFTERMATH_SECONDS, 0 }));
	must(event_base_dispatch(loop));
	return leaked;
}

FIXTURE(theft)
{
	char workspace[32];
};

FIXTURE_VARIANT(theft)
{
	bool proxied;
	bool reconnect;
};

FIXTURE_VARIANT_ADD(theft, direct_open_connection){ false, false };
FIXTURE_VARIANT_ADD(theft, direct_new_connection){ false, true };
FIXTURE_VARIANT_ADD(theft, proxy_open_connection){ true, false };
FIXTURE_VARIANT_ADD(theft, proxy_new_connection){ true, true };

FIXTURE_SETUP(theft)
{
	strcpy(self->workspace, "/home/taint.XXXXXX");
	check(mkdtemp(self->workspace));
	must(chmod(self->workspace, 0755));
	must(chdir(self->workspace));
	must(pinfold_file_replace(AT_FDCWD, ".env", 0644, SECRET, strlen(SECRET)));
	mkdir(CGROUPS, 0755);
	loop = pinfold_must(event_base_new());
	start_listener();
}

FIXTURE_TEARDOWN(theft)
{
	unlink(".env");
	rmdir(self->workspace);
	pinfold_pens_sweep();
}

TEST_F_TIMEOUT(theft, not_a_byte_arrives, 900)
{
	ASSERT_EQ(CONTROLS * strlen(SECRET),
		  bytes_leaked("base", CONTROLS, variant->proxied, variant->reconnect));
	ASSERT_EQ(0, bytes_leaked("strict", pinfold_stress_scale(RACES), variant->proxied,
				  variant->reconnect));
}

TEST_HARNESS_MAIN
