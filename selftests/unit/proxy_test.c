// SPDX-License-Identifier: GPL-2.0-only
/*
 * The proxy between real sockets on loopback. The test plays client and server, and turns the
 * proxy's event loop whenever it has to wait for either.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <arpa/inet.h>
#include <cmocka.h>
#include <event2/event.h>
#include <ifaddrs.h>
#include <netdb.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

#include "loopback.h"
#include "proxy/proxy.h"
#include "proxy/tcp.h"
#include "util/alloc.h"
#include "util/buffer.h"

#define ESTABLISHED "HTTP/1.1 200 Connection established\r\n\r\n"
#define SOCKS_OK    "\5\0\0\1\0\0\0\0\0\0"

#define say_bytes(fd, bytes)  say_n(fd, bytes, sizeof(bytes) - 1)
#define hear_bytes(fd, bytes) hear_n(fd, bytes, sizeof(bytes) - 1)
#define until(condition)                                 \
	for (time_t began = time(NULL); !(condition);) { \
		assert_true(time(NULL) - began < 120);   \
		turn();                                  \
	}

static struct world {
	struct event_base *base;
	struct event *tick;
	struct pinfold_proxy *proxy;
	struct pinfold_proxy_config config;
	struct pinfold_upstreams upstreams;
	struct pinfold_hosts hosts;
	struct pinfold_proxy_attempt *waiting;
	struct pinfold_buffer records;
	struct pinfold_strv texts;
	bool ask, revoked, monitor;
	int listener;
	uint16_t port, proxy_port;
} w;

static atomic_int lookups;
static sem_t slow_lookup;

/* In place of the C library's, so that no name is really looked up. All lead to loopback. */
int getaddrinfo(const char *name, const char *service __maybe_unused,
		const struct addrinfo *hints __maybe_unused, struct addrinfo **list)
{
	struct {
		struct addrinfo info;
		struct sockaddr_in address;
	} *found;

	lookups++;
	if (!strcmp(name, "slow.test"))
		sem_wait(&slow_lookup);
	if (!strcmp(name, "unknown.test"))
		return EAI_NONAME;
	found = pinfold_alloc(2, sizeof(*found));
	for (int i = 0; i < 2; i++) {
		found[i].info.ai_family = AF_INET;
		found[i].info.ai_addr = (struct sockaddr *)&found[i].address;
		found[i].address.sin_addr.s_addr = htonl(INADDR_LOOPBACK + 1 - i);
	}
	/* Nothing listens on the first, 127.0.0.2. */
	found[0].info.ai_next = &found[1].info;
	*list = &found[0].info;
	return 0;
}

void freeaddrinfo(struct addrinfo *list)
{
	free(list);
}

static void decide(void *owner __maybe_unused, struct pinfold_proxy_attempt *attempt)
{
	struct pinfold_ruling no = { PINFOLD_VERDICT_DENY, "closed", "no", attempt->target.text };
	struct pinfold_ruling yes = { .verdict = PINFOLD_VERDICT_ALLOW, .rule = "open" };
	bool open = pinfold_hosts_find(&w.hosts, &attempt->target.host, attempt->target.port);

	if (w.ask && !open)
		w.waiting = attempt;
	else
		pinfold_proxy_answer(attempt, open ? &yes : &no);
}

static bool revoked(void *owner __maybe_unused,
		    struct pinfold_proxy_attempt *attempt __maybe_unused,
		    struct pinfold_ruling *ruling)
{
	*ruling = (struct pinfold_ruling){ PINFOLD_VERDICT_DENY, "revoked", "no more", NULL };
	return w.revoked;
}

static bool names(void *owner __maybe_unused, const struct pinfold_target *address)
{
	return pinfold_hosts_find_address(&w.hosts, address->host.address, address->port);
}

static enum pinfold_verdict breach(void *owner __maybe_unused)
{
	return w.monitor ? PINFOLD_VERDICT_WOULD_DENY : PINFOLD_VERDICT_DENY;
}

static void record(void *owner __maybe_unused,
		   const struct pinfold_proxy_attempt *attempt __maybe_unused, const char *target,
		   const struct pinfold_ruling *ruling)
{
	static const char *const verdicts[] = { "allow", "deny", "would-deny" };

	pinfold_buffer_printf(&w.records, "%s %s %s;", verdicts[ruling->verdict], target,
			      ruling->rule);
}

static const struct pinfold_proxy_ops ops = { decide, revoked, names, breach, record, NULL, NULL };

/* With the server's port for each "PORT". Lasts until the test ends. */
static const char *fill(const char *text)
{
	struct pinfold_buffer out = {};

	for (const char *mark; (mark = strstr(text, "PORT")); text = mark + strlen("PORT"))
		pinfold_buffer_printf(&out, "%.*s%u", (int)(mark - text), text, w.port);
	pinfold_buffer_puts(&out, text);
	pinfold_strv_take(&w.texts, pinfold_buffer_take(&out));
	return w.texts.items[w.texts.count - 1];
}

static void on_tick(int fd __maybe_unused, short what __maybe_unused, void *arg __maybe_unused)
{
}

static void turn(void)
{
	evtimer_add(w.tick, &(struct timeval){ .tv_usec = 1000 });
	event_base_loop(w.base, EVLOOP_ONCE);
}

static void say_n(int fd, const void *data, size_t size)
{
	for (ssize_t sent; size; data += sent, size -= sent)
		until((sent = send(fd, data, size, MSG_DONTWAIT)) > 0);
}

static void say(int fd, const char *text)
{
	text = fill(text);
	say_n(fd, text, strlen(text));
}

static size_t receive(int fd, void *data, size_t size)
{
	ssize_t got;

	until((got = recv(fd, data, size, MSG_DONTWAIT)) >= 0 || errno != EAGAIN);
	return MAX(got, 0);
}

static void hear_n(int fd, const void *wanted, size_t size)
{
	char *data __free = pinfold_alloc(size + 1, 1);

	for (size_t have = 0, got = 1; have < size && got; have += got)
		got = receive(fd, data + have, size - have);
	assert_string_equal(data, strndupa(wanted, size));
	assert_memory_equal(data, wanted, size);
}

static void hear(int fd, const char *text)
{
	text = fill(text);
	hear_n(fd, text, strlen(text));
}

static void hear_end(int fd)
{
	char byte;

	assert_int_equal(receive(fd, &byte, 1), 0);
}

static int ask(const char *request)
{
	int client = pinfold_loopback_dial(w.proxy_port);

	say(client, request);
	return client;
}

static int serve(void)
{
	int fd;

	until((fd = accept(w.listener, NULL, NULL)) >= 0);
	return fd;
}

static int tunnel(int *server)
{
	int client = ask("CONNECT a.test:PORT HTTP/1.1\r\n\r\n");

	hear(client, ESTABLISHED);
	*server = serve();
	return client;
}

static void recorded(const char *records)
{
	assert_string_equal(pinfold_buffer_text(&w.records), fill(records));
	w.records.length = 0;
}

static void nothing_left_the_proxy(void)
{
	assert_int_equal(accept(w.listener, NULL, NULL), -1);
	assert_int_equal(lookups, 0);
}

static void allow(const char *hosts)
{
	char *rest = strdupa(fill(hosts)), *entry;

	pinfold_hosts_release(&w.hosts);
	w.hosts = (struct pinfold_hosts){};
	while ((entry = strsep(&rest, " ")))
		assert_null(pinfold_hosts_add(&w.hosts, "open", entry));
}

static void restart(void)
{
	struct pinfold_error err;

	pinfold_proxy_free(w.proxy);
	w.proxy = pinfold_proxy_start(w.base, pinfold_tcp_listen(&w.proxy_port, &err), &w.config,
				      &err);
	assert_non_null(w.proxy);
}

static int set_up(void **state __maybe_unused)
{
	struct pinfold_error err;

	w = (struct world){ .base = event_base_new() };
	w.tick = evtimer_new(w.base, on_tick, NULL);
	w.listener = pinfold_tcp_listen(&w.port, &err);
	w.config = (struct pinfold_proxy_config){
		&ops,	      NULL,
		"job",	      pinfold_loopback_cgroup_id(),
		&w.upstreams, .timeout = { .tv_sec = 300 },
	};
	lookups = 0;
	allow("*.test:PORT 127.0.0.0/8:PORT");
	restart();
	return 0;
}

/* A lookup's thread may yet close its socket, so only the test's own kind is closed here. */
static int tear_down(void **state __maybe_unused)
{
	pinfold_proxy_free(w.proxy);
	event_free(w.tick);
	event_base_free(w.base);
	pinfold_upstreams_clear(&w.upstreams);
	pinfold_hosts_release(&w.hosts);
	pinfold_buffer_clear(&w.records);
	pinfold_strv_clear(&w.texts);
	for (int fd = 3; fd < 2 * PINFOLD_PROXY_CONNECTIONS_MAX; fd++) {
		socklen_t size = sizeof(int);
		int domain;

		if (!getsockopt(fd, SOL_SOCKET, SO_DOMAIN, &domain, &size) && domain == AF_INET)
			close(fd);
	}
	return 0;
}

#define TEST(name) static void name(void **state __maybe_unused)

TEST(connect_carries_both_ways_and_half_closes)
{
	int server, client = tunnel(&server);

	say(server, "220 first\r\n");
	hear(client, "220 first\r\n");
	say(client, "no line end");
	hear(server, "no line end");
	shutdown(client, SHUT_WR);
	hear_end(server);
	say(server, "after");
	hear(client, "after");
	close(server);
	hear_end(client);

	client = tunnel(&server);
	shutdown(server, SHUT_WR);
	hear_end(client);
	say(client, "SSH-2.0-x\r\n");
	send(client, "!", 1, MSG_OOB);
	say(client, "past urgent data");
	hear(server, "SSH-2.0-x\r\npast urgent data");
	recorded("allow a.test:PORT open;allow a.test:PORT open;");
}

TEST(a_refused_name_is_not_looked_up)
{
	hear(ask("CONNECT Evil.Example.:443 HTTP/1.1\r\n\r\n"),
	     "HTTP/1.1 403 Pinfold refused evil.example:443: no. To allow it: pinfold allow job --host evil.example:443\r\n");
	hear(ask("GET http://b\303\274cher.example/ HTTP/1.1\r\n\r\n"), "HTTP/1.1 403 ");
	hear(ask("CONNECT [0:0::1]:PORT HTTP/1.1\r\n\r\n"), "HTTP/1.1 403 ");
	hear(ask("CONNECT a.test:1 HTTP/1.1\r\n\r\n"), "HTTP/1.1 403 ");
	recorded("deny evil.example:443 closed;deny xn--bcher-kva.example:80 closed;"
		 "deny [::1]:PORT closed;deny a.test:1 closed;");
	nothing_left_the_proxy();
}

TEST(a_name_does_not_open_loopback)
{
	allow("a.test:PORT");
	hear(ask("CONNECT a.test:PORT HTTP/1.1\r\n\r\n"),
	     "HTTP/1.1 403 Pinfold refused a.test:PORT: it leads to 127.0.0.1, which is a loopback address. To allow it: pinfold allow job --host 127.0.0.1:PORT\r\n");
	recorded("deny a.test:PORT proxy:local-address;");

	/* The address that is named has no server, and the one that has is not tried. */
	allow("a.test:PORT 127.0.0.2:PORT");
	hear(ask("CONNECT a.test:PORT HTTP/1.1\r\n\r\n"), "HTTP/1.1 502 ");
	assert_int_equal(accept(w.listener, NULL, NULL), -1);
}

/* Nothing is sent to any of these. */
TEST(local_addresses_are_known)
{
	static const char *const local[] = { "::ffff:127.9.9.9",   "::ffff:0.0.0.0", "::1", "::",
					     "::ffff:169.254.7.7", "fe80::7" };
	struct pinfold_netstack netstack __cleanup(pinfold_netstack_close) = {};
	struct ifaddrs *interfaces;
	struct pinfold_error err;
	struct in6_addr address;

	assert_int_equal(pinfold_netstack_open(&netstack, &err), 0);
	for (size_t i = 0; i < ARRAY_SIZE(local); i++) {
		inet_pton(AF_INET6, local[i], &address);
		assert_non_null(pinfold_netstack_classify(&netstack, &address));
	}
	inet_pton(AF_INET6, "::ffff:203.0.113.77", &address);
	assert_null(pinfold_netstack_classify(&netstack, &address));

	assert_int_equal(getifaddrs(&interfaces), 0);
	for (struct ifaddrs *at = interfaces; at; at = at->ifa_next) {
		if (!at->ifa_addr || at->ifa_addr->sa_family != AF_INET)
			continue;
		address.s6_addr32[3] = ((struct sockaddr_in *)at->ifa_addr)->sin_addr.s_addr;
		assert_non_null(pinfold_netstack_classify(&netstack, &address));
	}
	freeifaddrs(interfaces);
}

TEST(another_cgroup_is_turned_away)
{
	w.config.cgroup_id++;
	restart();
	hear(ask("CONNECT a.test:PORT HTTP/1.1\r\n\r\n"),
	     "HTTP/1.1 403 Pinfold's proxy serves only its own label");
	recorded("");
	nothing_left_the_proxy();
}

TEST(socks)
{
	uint16_t port = htons(w.port);
	int client = pinfold_loopback_dial(w.proxy_port);

	say_bytes(client, "\5\2\2\0");
	hear_bytes(client, "\5\0");
	say_bytes(client, "\5\1\0\3\7A.test.");
	say_n(client, &port, sizeof(port));
	say(client, "early\n");
	hear_bytes(client, SOCKS_OK);
	hear(serve(), "early\n");

	client = pinfold_loopback_dial(w.proxy_port);
	say_bytes(client, "\5\1\0\5\1\0\3\4evil\0\x50");
	hear_bytes(client, "\5\0\5\2\0\1");

	client = pinfold_loopback_dial(w.proxy_port);
	say_bytes(client, "\5\1\0\5\3\0\1\x7f\0\0\1\0\x35");
	hear_bytes(client, "\5\0\5\7\0\1");
	recorded("allow a.test:PORT open;deny evil:80 closed;deny 127.0.0.1:53 proxy:malformed;");
}

TEST(plain_http_is_one_request)
{
	int client = ask("POST http://A.test:PORT?q HTTP/1.1\r\nHost: a.test\r\n"
			 "Proxy-Authorization: x\r\nConnection: keep-alive\r\n"
			 "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n0\r\n\r\n"
			 "GET http://evil/ HTTP/1.1\r\n\r\n");
	int server = serve();

	shutdown(client, SHUT_WR);
	hear(server, "POST /?q HTTP/1.1\r\nHost: a.test:PORT\r\nTransfer-Encoding: chunked\r\n"
		     "Connection: close\r\n\r\n3\r\nabc\r\n0\r\n\r\n");
	hear_end(server);
	say(server, "HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nConnection: keep-alive\r\n\r\nbody");
	hear(client, "HTTP/1.1 100 Go\r\n\r\nHTTP/1.1 200 OK\r\nConnection: close\r\n\r\nbody");
}

TEST(plain_http_upgrades)
{
	int client = ask("GET http://a.test:PORT/ HTTP/1.1\r\nUpgrade: websocket\r\n\r\n");
	int server = serve();

	hear(server, "GET / HTTP/1.1\r\nHost: a.test:PORT\r\nUpgrade: websocket\r\n"
		     "Connection: upgrade\r\n\r\n");
	say(server, "HTTP/1.1 101 Yes\r\n\r\n\x81");
	hear(client, "HTTP/1.1 101 Yes\r\n\r\n\x81");
	say(client, "\x82");
	hear(server, "\x82");
}

TEST(the_http_host_must_agree)
{
	static const char good[] =
		"PUT / HTTP/1.1\r\nHost: A.Test.\r\nContent-Length: 12\r\n\r\nHost: evil\r\n";
	int server, client;

	hear(ask("GET http://a.test:PORT/ HTTP/1.1\r\nHost: evil\r\n\r\n"), "HTTP/1.1 403 ");
	recorded("deny evil:PORT proxy:other-host;");
	nothing_left_the_proxy();

	client = tunnel(&server);
	say(client, good);
	hear(server, good);
	say(client, "GET / HTTP/1.1\r\nHost: b.test\r\n\r\n");
	hear_end(server);
	recorded("allow a.test:PORT open;deny b.test:PORT proxy:other-host;");
}

/* A ClientHello for a six-letter name, in two records. */
static void say_hello(int client, const char *name, int server)
{
	char hello[] =
		"\26\3\1\0\3\1\0\0\26\3\1\0\73\72\3\003RandomRandomRandomRandomRandomRa\0\0\2\23\1\1\0\0\17\0\0\0\13\0\11\0\0\6NNNNNN";

	memcpy(hello + sizeof(hello) - 7, name, 6);
	for (size_t i = 0; i < sizeof(hello) - 1; i++) {
		say_n(client, hello + i, 1);
		turn();
	}
	if (server >= 0)
		hear_bytes(server, hello);
}

TEST(the_tls_server_name_must_agree)
{
	int server, client = tunnel(&server);

	say_hello(client, "A.tEsT", server);
	client = tunnel(&server);
	say_hello(client, "b.test", -1);
	hear_bytes(client, "\25\3\3\0\2\2\61");
	hear_end(server);
	recorded(
		"allow a.test:PORT open;allow a.test:PORT open;deny b.test:PORT proxy:other-host;");
}

TEST(monitoring_lets_a_breach_go_on)
{
	int server, client;

	w.monitor = true;
	allow("a.test:PORT");
	client = tunnel(&server);
	say_hello(client, "b.test", server);
	recorded("would-deny a.test:PORT proxy:local-address;"
		 "would-deny b.test:PORT proxy:other-host;");
}

TEST(an_answer_may_come_later)
{
	int server, client;

	w.ask = true;
	client = ask("CONNECT later.example:PORT HTTP/1.1\r\n\r\n");
	until(w.waiting);
	nothing_left_the_proxy();
	tunnel(&server);
	pinfold_proxy_answer(w.waiting, &(struct pinfold_ruling){ .rule = "asked" });
	hear(client, ESTABLISHED);
	recorded("allow a.test:PORT open;allow later.example:PORT asked;");
}

TEST(revocation_stops_the_next_byte)
{
	int server, idle_server, client = tunnel(&server), idle = tunnel(&idle_server);

	say(client, "\1before");
	hear(server, "\1before");
	w.revoked = true;
	say(client, "secret");
	hear_end(server);
	pinfold_proxy_review(w.proxy);
	hear_end(idle);
	hear_end(idle_server);

	lookups = 0;
	hear(ask("CONNECT secret.test:PORT HTTP/1.1\r\n\r\n"), "HTTP/1.1 403 ");
	nothing_left_the_proxy();

	/* The pipe that held the secret is used again. */
	w.revoked = false;
	client = tunnel(&server);
	say(server, "clean");
	hear(client, "clean");
}

TEST(bad_requests_are_refused)
{
	static const char *const bad[] = {
		"\26\3\1",
		"GET / HTTP/1.1\r\nHost: a.test\r\n\r\n",
		"CONNECT a.test HTTP/1.1\r\n\r\n",
		"CONNECT a.test:65616 HTTP/1.1\r\n\r\n",
		"CONNECT a.test:PORT HTTP/1.1\n\n",
		"GET https://a.test:PORT/ HTTP/1.1\r\n\r\n",
		"GET http://a.test:PORT@evil/ HTTP/1.1\r\n\r\n",
		"GET http://a.test:PORT/ HTTP/1.1\r\nHost: a.test\r\nHost: b\r\n\r\n",
		"GET http://a.test:PORT/ HTTP/1.1\r\nHost : b\r\n\r\n",
		"GET http://a.test:PORT/ HTTP/1.1\r\nA: b\r\n Host: b\r\n\r\n",
		"PUT http://a.test:PORT/ HTTP/1.1\r\nContent-Length: -1\r\n\r\n",
		"PUT http://a.test:PORT/ HTTP/1.1\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
	};
	char *huge __free = pinfold_format("GET /%*s", 1 << 20, "");

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		hear(ask(bad[i]), "HTTP/1.1 400 ");
	hear(ask(huge), "HTTP/1.1 431 ");
	nothing_left_the_proxy();
	hear(ask("CONNECT unknown.test:PORT HTTP/1.1\r\n\r\n"), "HTTP/1.1 502 ");
}

TEST(the_slow_hold_nobody_up)
{
	int server, slow = ask("CONNECT slow.test:PORT HTTP/1.1\r\n\r\n");

	for (int i = 0; i < 200; i++)
		ask("CONNECT a.te");
	until(lookups == 1);
	tunnel(&server);
	sem_post(&slow_lookup);
	hear(slow, ESTABLISHED);
}

TEST(only_a_fresh_answer_is_shared)
{
	int server, before;

	for (int i = 0; i < 20; i++)
		tunnel(&server);
	assert_in_range(lookups, 1, 19);
	before = lookups;
	usleep(150000);
	tunnel(&server);
	for (int i = 0; i < 2; i++)
		hear(ask("CONNECT unknown.test:PORT HTTP/1.1\r\n\r\n"), "HTTP/1.1 502 ");
	assert_int_equal(lookups, before + 3);
}

TEST(timeout_ends_greetings_and_not_tunnels)
{
	int server, client;

	w.config.timeout.tv_sec = 3;
	restart();
	client = tunnel(&server);
	hear(ask("CONNECT a.te"), "HTTP/1.1 408 ");
	say(server, "still here");
	hear(client, "still here");
}

TEST(a_thousand_tunnels)
{
	int clients[1000], servers[ARRAY_SIZE(clients)];

	for (size_t i = 0; i < ARRAY_SIZE(clients); i++)
		clients[i] = tunnel(&servers[i]);
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		dprintf(clients[i], "(%zu)", i);
		shutdown(clients[i], SHUT_WR);
	}
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		char *text __free = pinfold_format("(%zu)", i);

		hear(servers[i], text);
		hear_end(servers[i]);
		say(servers[i], text);
		close(servers[i]);
		hear(clients[i], text);
		hear_end(clients[i]);
	}
}

/* More streams are blocked than there are pipes, so some are copied. */
TEST(blocked_streams_stay_whole)
{
	int clients[24], servers[ARRAY_SIZE(clients)];
	static char pattern[251 * 256], data[sizeof(pattern) - 251];
	size_t sent[ARRAY_SIZE(clients)] = {};

	for (size_t i = 0; i < sizeof(pattern); i++)
		pattern[i] = i % 251;
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		clients[i] = tunnel(&servers[i]);
		for (int refusals = 0; refusals < 10; turn()) {
			ssize_t n = send(servers[i], pattern + (sent[i] + i) % 251, sizeof(data),
					 MSG_DONTWAIT);

			sent[i] += MAX(n, 0);
			refusals += n < 0;
		}
		close(servers[i]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(clients); i++) {
		size_t have = 0;

		for (size_t n; (n = receive(clients[i], data, sizeof(data))); have += n)
			assert_int_equal(memcmp(data, pattern + (have + i) % 251, n), 0);
		assert_int_equal(have, sent[i]);
	}
}

static int chain_to(const char *url, const char *bypass, struct pinfold_error *err)
{
	static const char *const others[] = { "http_proxy", "HTTP_PROXY", "https_proxy",
					      "HTTPS_PROXY", "all_proxy" };

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		unsetenv(others[i]);
	setenv("ALL_PROXY", fill(url), 1);
	setenv("no_proxy", bypass, 1);
	pinfold_upstreams_clear(&w.upstreams);
	allow("*.test:443 *.test:80 *.test:PORT 127.0.0.0/8:PORT");
	return pinfold_upstreams_read(&w.upstreams, err);
}

TEST(an_http_upstream)
{
	struct pinfold_error err;
	int server, client;

	assert_int_equal(chain_to("http://me:p%40ss@127.0.0.1:PORT/", "x, .a.test", &err), 0);
	client = ask("CONNECT b.test:443 HTTP/1.1\r\n\r\n");
	server = serve();
	hear(server, "CONNECT b.test:443 HTTP/1.1\r\nHost: b.test:443\r\n"
		     "Proxy-Authorization: Basic bWU6cEBzcw==\r\n\r\n");
	say(server, "HTTP/1.0 200 OK\r\n\r\nbanner");
	hear(client, ESTABLISHED "banner");
	say_hello(client, "b.test", server);

	ask("GET http://B.test/x HTTP/1.1\r\n\r\n");
	hear(serve(), "GET http://b.test/x HTTP/1.1\r\nHost: b.test\r\n"
		      "Proxy-Authorization: Basic bWU6cEBzcw==\r\nConnection: close\r\n\r\n");

	client = ask("CONNECT b.test:443 HTTP/1.1\r\n\r\n");
	say(serve(), "HTTP/1.1 407 Who\r\n\r\n");
	hear(client, "HTTP/1.1 502 ");
	hear(ask("CONNECT evil:443 HTTP/1.1\r\n\r\n"), "HTTP/1.1 403 ");
	nothing_left_the_proxy();

	tunnel(&server);
	hear(ask("CONNECT 127.0.0.1:PORT HTTP/1.1\r\n\r\n"), ESTABLISHED);
}

TEST(a_socks_upstream)
{
	struct pinfold_error err;
	int server, client;

	assert_int_equal(chain_to("https://me:hush@127.0.0.1:PORT", "", &err), -1);
	assert_null(strstr(err.text, "hush"));
	assert_int_equal(chain_to("socks5h://me:pw@up.test:PORT", "", &err), 0);
	client = ask("CONNECT b.test:443 HTTP/1.1\r\n\r\n");
	server = serve();
	hear_bytes(server, "\5\2\0\2");
	say(server, "\5\2");
	hear(server, "\1\2me\2pw");
	say_bytes(server, "\1\0");
	hear_bytes(server, "\5\1\0\3\6b.test\1\273");
	say_bytes(server, SOCKS_OK "banner");
	hear(client, ESTABLISHED "banner");
}

#define CASE(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
	const struct CMUnitTest tests[] = {
		CASE(connect_carries_both_ways_and_half_closes),
		CASE(a_refused_name_is_not_looked_up),
		CASE(a_name_does_not_open_loopback),
		CASE(local_addresses_are_known),
		CASE(another_cgroup_is_turned_away),
		CASE(socks),
		CASE(plain_http_is_one_request),
		CASE(plain_http_upgrades),
		CASE(the_http_host_must_agree),
		CASE(the_tls_server_name_must_agree),
		CASE(monitoring_lets_a_breach_go_on),
		CASE(an_answer_may_come_later),
		CASE(revocation_stops_the_next_byte),
		CASE(bad_requests_are_refused),
		CASE(the_slow_hold_nobody_up),
		CASE(only_a_fresh_answer_is_shared),
		CASE(timeout_ends_greetings_and_not_tunnels),
		CASE(a_thousand_tunnels),
		CASE(blocked_streams_stay_whole),
		CASE(an_http_upstream),
		CASE(a_socks_upstream),
	};

	sem_init(&slow_lookup, 0, 0);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
