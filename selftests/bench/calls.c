// SPDX-License-Identifier: GPL-2.0-only
/* Repeats one small job, and prints the nanoseconds, which are instructions, of each. */
#include <err.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static const char *path;
static struct sockaddr_in address = { .sin_family = AF_INET };
static int server, client;

static int must(int result)
{
	if (result < 0)
		err(1, "a measured call failed");
	return result;
}

static void serve(int type)
{
	socklen_t len = sizeof(address);

	address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	server = must(socket(AF_INET, type, 0));
	client = must(socket(AF_INET, type, 0));
	must(bind(server, (void *)&address, len));
	must(getsockname(server, (void *)&address, &len));
	if (type == SOCK_STREAM)
		must(listen(server, 1));
}

static void open_file(void)
{
	close(must(open(path, O_RDONLY)));
}

static void touch_file(void)
{
	must(utimensat(AT_FDCWD, path, NULL, 0));
}

/* Once the server's buffer is full a datagram takes a shorter way, so each is also received. */
static void send_datagram(void)
{
	char byte = 0;

	must(sendto(client, &byte, 1, 0, (void *)&address, sizeof(address)));
	must(recv(server, &byte, 1, 0));
}

static void make_connection(void)
{
	int fd = must(socket(AF_INET, SOCK_STREAM, 0));

	must(connect(fd, (void *)&address, sizeof(address)));
	close(must(accept(server, NULL, NULL)));
	close(fd);
}

static void run_program(void)
{
	int status;

	if (!must(fork())) {
		execl(path, path, NULL);
		_exit(127);
	}
	if (wait(&status) < 0 || status)
		errx(1, "%s failed", path);
}

static double time_job(void (*job)(void), long count)
{
	struct timespec start, end;

	clock_gettime(CLOCK_MONOTONIC, &start);
	for (long i = 0; i < count; i++)
		job();
	clock_gettime(CLOCK_MONOTONIC, &end);
	return ((end.tv_sec - start.tv_sec) * 1e9 + end.tv_nsec - start.tv_nsec) / count;
}

static int compare(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*job)(void);
		int socket_type;
	} jobs[] = {
		{ "open", open_file, 0 },
		{ "touch", touch_file, 0 },
		{ "spawn", run_program, 0 },
		{ "udp", send_datagram, SOCK_DGRAM },
		{ "tcp", make_connection, SOCK_STREAM },
	};
	double rounds[25];
	const size_t count = sizeof(rounds) / sizeof(*rounds);

	for (size_t i = 0; argc >= 3 && i < sizeof(jobs) / sizeof(*jobs); i++) {
		if (strcmp(argv[1], jobs[i].name))
			continue;
		path = argv[3];
		if (jobs[i].socket_type)
			serve(jobs[i].socket_type);

		/* The median leaves out the rounds in which something else woke up. */
		for (size_t round = 0; round < count; round++)
			rounds[round] = time_job(jobs[i].job, atol(argv[2]) / count);
		qsort(rounds, count, sizeof(*rounds), compare);
		printf("%.1f\n", rounds[count / 2]);
		return 0;
	}
	errx(2, "usage: calls open|touch|spawn|udp|tcp COUNT [PATH]");
}
