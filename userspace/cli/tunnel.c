// SPDX-License-Identifier: GPL-2.0-or-later
/* pinfold tunnel: ssh's ProxyCommand inside a label. It connects, hands ssh the socket and exits. */
#include <netdb.h>
#include <string.h>

#include "cli/commands.h"
#include "http/http.h"
#include "proxy/upstream.h"
#include "util/alloc.h"
#include "util/buffer.h"

PINFOLD_DEFINE_CLEANUP(struct addrinfo *, freeaddrinfo)

static int connect_to(const struct pinfold_target *target, struct pinfold_error *err)
{
	static const struct addrinfo hints = { .ai_socktype = SOCK_STREAM };
	char *port __free = pinfold_format("%u", target->port);
	struct addrinfo *list __cleanup(freeaddrinfop) = NULL;
	int ret = getaddrinfo(target->host.name, port, &hints, &list);

	if (ret)
		return pinfold_error_set(err, "%s: %s", target->host.name, gai_strerror(ret));
	for (struct addrinfo *at = list; at; at = at->ai_next) {
		int fd __close = socket(at->ai_family, SOCK_STREAM, 0);

		if (fd >= 0 && !connect(fd, at->ai_addr, at->ai_addrlen))
			return pinfold_take_fd(&fd);
	}
	return pinfold_error_errno(err, "can't connect to %s", target->text);
}

/* A byte at a time, because what follows the answer is for ssh to read. */
static int ask_for_tunnel(int fd, const struct pinfold_target *target, struct pinfold_error *err)
{
	struct pinfold_buffer answer __buffer = {};
	struct pinfold_http_response response;
	int length = PINFOLD_PARSE_MORE;
	char byte;

	dprintf(fd, "CONNECT %s HTTP/1.1\r\nHost: %s\r\n\r\n", target->text, target->text);
	while (!length && read(fd, &byte, 1) == 1) {
		pinfold_buffer_add(&answer, &byte, 1);
		length = pinfold_http_parse_response(answer.data, answer.length, &response);
	}
	if (length <= 0)
		return pinfold_error_set(err, "the proxy gave no answer for %s", target->text);
	if (response.status != 200)
		return pinfold_error_set(err, "%.*s", (int)response.line.length, response.line.at);
	return 0;
}

static int hand_over(int fd, struct pinfold_error *err)
{
	char control[CMSG_SPACE(sizeof(fd))] __attribute__((aligned(sizeof(size_t)))) = {};
	struct iovec byte = { "", 1 };
	struct msghdr message = { .msg_iov = &byte,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);

	*header = (struct cmsghdr){ CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	if (sendmsg(STDOUT_FILENO, &message, 0) < 0)
		return pinfold_error_errno(err, "ssh must run this with ProxyUseFdpass=yes");
	return 0;
}

static int tunnel(const char *host, const char *port, struct pinfold_error *err)
{
	struct pinfold_upstreams proxies __cleanup(pinfold_upstreams_clear) = {};
	const struct pinfold_upstream *proxy;
	struct pinfold_target target;
	int fd __close = -1;
	char *end;

	if (!pinfold_target_set(&target, host, MIN(strtoul(port, &end, 10), UINT_MAX)) || *end)
		return pinfold_error_set(err, "'%s' and '%s' are not a host and a port", host,
					 port);
	if (pinfold_upstreams_read(&proxies, err))
		return -1;
	proxy = pinfold_upstreams_pick(&proxies, &target, false);
	fd = connect_to(proxy ? &proxy->server : &target, err);
	if (fd < 0 || (proxy && ask_for_tunnel(fd, &target, err)))
		return -1;
	return hand_over(fd, err);
}

int pinfold_cmd_tunnel(int argc, char **argv)
{
	struct pinfold_error err;

	if (argc != 3)
		return pinfold_cmd_usage(PINFOLD_EXIT_USAGE);
	return tunnel(argv[1], argv[2], &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;
}
