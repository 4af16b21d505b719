// SPDX-License-Identifier: GPL-2.0-only
/* Both ends of tunnels through the proxy that https_proxy names, on loopback. */
#include <err.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char buffer[1 << 16];

static int open_socket(int port, int (*attach)(int, const struct sockaddr *, socklen_t))
{
	struct sockaddr_in address = {
		.sin_family = AF_INET,
		.sin_port = htons(port),
		.sin_addr.s_addr = htonl(INADDR_LOOPBACK),
	};
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	if (attach(fd, (void *)&address, sizeof(address)))
		err(1, "port %d", port);
	return fd;
}

/* Sends each client as many bytes as it asks for. */
static void serve(int port)
{
	int server = open_socket(port, (void *)bind);

	listen(server, 16);
	puts("ready");
	fflush(stdout);
	for (;;) {
		int fd = accept(server, NULL, NULL);
		long left = 0, sent = 1;

		if (recv(fd, &left, sizeof(left), MSG_WAITALL) != sizeof(left))
			left = 0;
		for (; left > 0 && sent > 0; left -= sent)
			sent = write(fd, buffer,
				     left < (long)sizeof(buffer) ? left : (long)sizeof(buffer));
		close(fd);
	}
}

static void fetch(int proxy_port, int port, long bytes)
{
	int fd = open_socket(proxy_port, (void *)connect);
	long len, got = 1;

	dprintf(fd, "CONNECT localhost:%d HTTP/1.1\r\nHost: localhost:%d\r\n\r\n", port, port);
	for (len = 0; got > 0 && !memmem(buffer, len, "\r\n\r\n", 4); len += got)
		got = read(fd, buffer + len, sizeof(buffer) - len);
	if (got <= 0 || !memmem(buffer, len, " 200 ", 5) || write(fd, &bytes, sizeof(bytes)) < 0)
		errx(1, "the proxy made no tunnel");
	while ((got = read(fd, buffer, sizeof(buffer))) > 0)
		bytes -= got;
	if (bytes)
		errx(1, "the tunnel lost %ld bytes", bytes);
	close(fd);
}

int main(int argc, char **argv)
{
	const char *proxy = strrchr(getenv("https_proxy") ?: "", ':');

	if (argc == 2)
		serve(atoi(argv[1]));
	if (argc != 4 || !proxy)
		errx(2, "usage: traffic PORT, or https_proxy=URL traffic PORT CONNECTIONS BYTES");
	for (int i = 0; i < atoi(argv[2]); i++)
		fetch(atoi(proxy + 1), atoi(argv[1]), atol(argv[3]));
	return 0;
}
