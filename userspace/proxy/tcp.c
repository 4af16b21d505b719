// SPDX-License-Identifier: GPL-2.0-or-later
#include "proxy/tcp.h"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "util/cleanup.h"

int pinfold_tcp_listen(uint16_t *port, struct pinfold_error *err)
{
	struct sockaddr_in address = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int fd __close = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	socklen_t size = sizeof(address);

	if (fd < 0 || bind(fd, &address, size) || listen(fd, SOMAXCONN) ||
	    getsockname(fd, &address, &size))
		return pinfold_error_errno(err, "the proxy can't listen on 127.0.0.1");
	pinfold_tcp_tune(fd);
	*port = ntohs(address.sin_port);
	return pinfold_take_fd(&fd);
}

void pinfold_tcp_tune(int fd)
{
	static const int on = 1, idle_seconds = 120;

	setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
	setsockopt(fd, IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof(idle_seconds));
	setsockopt(fd, SOL_SOCKET, SO_KEEPALIVE, &on, sizeof(on));
}
