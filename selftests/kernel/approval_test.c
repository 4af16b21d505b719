// SPDX-License-Identifier: GPL-2.0-only
/* How far the supervisor's yes to one connect() reaches. */
#include <linux/filter.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include "harness.h"
#include "kernel/record.h"
#include "wire.h"

#define PORT 7100

FIXTURE(once)
{
	struct pen pen;
	struct pollfd wake;
	struct endpoint peer;
	int server;
};

FIXTURE_VARIANT(once)
{
	const char *address;
	bool far;
};

FIXTURE_VARIANT_ADD(once, far){ FAR4, true };
FIXTURE_VARIANT_ADD(once, loopback6){ .address = "::1" };

FIXTURE_SETUP(once)
{
	struct pinfold_error error;

	pinfold_world_enter(BENCH);
	pinfold_pen_open(&self->pen, ENFORCING(.flags = PINFOLD_TABLE_ASK), 0);
	self->wake = (struct pollfd){
		.fd = must(pinfold_kernel_supervise(self->pen.kernel, self->pen.id, &error)),
		.events = POLLIN,
	};
	self->peer = pinfold_wire_endpoint(variant->address, PORT);
	self->server = pinfold_wire_serve(variant->far, SOCK_STREAM, PORT);
}

FIXTURE_TEARDOWN(once)
{
	close(self->server);
	pinfold_pen_close(&self->pen);
}

static int new_socket(FIXTURE_DATA(once) * self, int flags)
{
	return made_in(&self->pen, socket(self->peer.any.sa_family, SOCK_STREAM | flags, 0));
}

static void set_option(int fd, int option, int value)
{
	must(setsockopt(fd, IPPROTO_TCP, option, &value, sizeof(value)));
}

static void disconnect(int fd)
{
	must(connect(fd, &(struct sockaddr){ .sa_family = AF_UNSPEC }, sizeof(struct sockaddr)));
}

/* Its connect() sends nothing. The first write sends the SYN. */
static int new_deferring_socket(FIXTURE_DATA(once) * self)
{
	int fd = new_socket(self, 0);

	set_option(fd, TCP_FASTOPEN_CONNECT, 1);
	set_option(fd, TCP_FASTOPEN_NO_COOKIE, 1);
	return fd;
}

static int connect_approved(FIXTURE_DATA(once) * self, int fd)
{
	pid_t child = start_in(&self->pen, USER, connect(fd, &self->peer.any, self->peer.size));
	struct pinfold_event question;
	struct pinfold_batch batch;

	do {
		must(poll(&self->wake, 1, -1));
		pinfold_kernel_wakes(self->pen.kernel, NULL, NULL);
		check(!command(questions, self->pen.kernel, self->pen.id, &batch,
			       &(struct pinfold_unfinished){}));
	} while (!pinfold_batch_next(&batch, &question));
	check(!command(answer, self->pen.kernel, self->pen.id, question.record.seq,
		       PINFOLD_VERDICT_ALLOW, NULL));
	return pinfold_child_wait(child);
}

static int fast_open(FIXTURE_DATA(once) * self, int fd)
{
	return error_of(sendto(fd, "data", 4, MSG_FASTOPEN, &self->peer.any, self->peer.size));
}

static void await_client(FIXTURE_DATA(once) * self)
{
	wait_until(accept(self->server, NULL, NULL) >= 0);
}

static bool refuses_fast_open(FIXTURE_DATA(once) * self, int fd)
{
	int error = fast_open(self, fd);

	pinfold_pen_read(&self->pen);
	return error == ECONNREFUSED && !pinfold_wire_drain(self->server) &&
	       pinfold_pen_find(&self->pen, PINFOLD_OP_CONNECT, PINFOLD_VERDICT_DENY,
				PINFOLD_CAUSE_CLOSED);
}

TEST_F(once, opens_no_other_socket)
{
	ASSERT_EQ(0, connect_approved(self, new_socket(self, 0)));
	await_client(self);
	EXPECT_TRUE(refuses_fast_open(self, new_socket(self, 0)));
	ASSERT_EQ(0, fast_open(self, must(socket(self->peer.any.sa_family, SOCK_STREAM, 0))));
	await_client(self);
}

TEST_F(once, opens_no_second_connection)
{
	int fd = new_socket(self, 0);

	ASSERT_EQ(0, connect_approved(self, fd));
	await_client(self);
	disconnect(fd);
	EXPECT_TRUE(refuses_fast_open(self, fd));
}

/* A label would wrap the number around by sending. Repair mode is the quick way there. */
TEST_F(once, opens_none_with_the_same_sequence_number)
{
	int fd = new_socket(self, 0);
	unsigned int next;

	ASSERT_EQ(0, connect_approved(self, fd));
	await_client(self);
	set_option(fd, TCP_REPAIR, TCP_REPAIR_ON);
	set_option(fd, TCP_REPAIR_QUEUE, TCP_SEND_QUEUE);
	must(getsockopt(fd, IPPROTO_TCP, TCP_QUEUE_SEQ, &next, &(socklen_t){ sizeof(next) }));
	disconnect(fd);
	set_option(fd, TCP_QUEUE_SEQ, next - 1);
	set_option(fd, TCP_REPAIR, TCP_REPAIR_OFF);
	usleep(2000);
	EXPECT_TRUE(refuses_fast_open(self, fd));
}

TEST_F(once, waits_for_the_socket_that_asked)
{
	int fd = new_deferring_socket(self);

	ASSERT_EQ(0, connect_approved(self, fd));
	EXPECT_TRUE(refuses_fast_open(self, new_socket(self, 0)));
	ASSERT_EQ(4, write(fd, "data", 4));
	await_client(self);
}

/* The allocator gives the next socket the memory of the last. */
TEST_F(once, ends_with_its_socket)
{
	int fd = new_deferring_socket(self);

	ASSERT_EQ(0, connect_approved(self, fd));
	close(fd);
	for (int i = 0; i < 4; i++)
		EXPECT_TRUE(refuses_fast_open(self, new_socket(self, 0)));
}

TEST_F(once, holds_for_each_of_many)
{
	int fds[PINFOLD_QUESTIONS_MAX / 4];

	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		fds[i] = new_deferring_socket(self);
		ASSERT_EQ(0, connect_approved(self, fds[i]));
	}
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++) {
		ASSERT_EQ(4, write(fds[i], "data", 4));
		await_client(self);
	}
}

TEST_F(once, is_asked_and_recorded_once)
{
	int fd = new_socket(self, 0);
	const struct event *event;

	ASSERT_EQ(0, connect_approved(self, fd));
	EXPECT_EQ(EISCONN,
		  error_in(&self->pen, USER, connect(fd, &self->peer.any, self->peer.size)));
	pinfold_pen_read(&self->pen);
	ASSERT_EQ(1, self->pen.count);
	event = &self->pen.events[0];
	EXPECT_EQ(PINFOLD_VERDICT_ALLOW, event->head.verdict);
	EXPECT_EQ(PINFOLD_RECORD_ANSWERED, event->head.flags);
	EXPECT_EQ(PORT, event->head.port);
}

TEST_F(once, can_be_given_again)
{
	int fd = new_socket(self, 0);

	for (int i = 0; i < 2; i++) {
		ASSERT_EQ(0, connect_approved(self, fd));
		await_client(self);
		disconnect(fd);
	}
}

TEST_F(once, lets_a_lost_syn_be_sent_again)
{
	struct sock_filter drop = BPF_STMT(BPF_RET | BPF_K, 0);
	struct sock_fprog filter = { 1, &drop };
	int fd = new_socket(self, SOCK_NONBLOCK);
	struct tcp_info info;

	must(setsockopt(self->server, SOL_SOCKET, SO_ATTACH_FILTER, &filter, sizeof(filter)));
	ASSERT_EQ(EINPROGRESS, connect_approved(self, fd));
	wait_until(!getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) }) &&
		   info.tcpi_total_retrans);
	must(setsockopt(self->server, SOL_SOCKET, SO_DETACH_FILTER, &(int){ 0 }, sizeof(int)));
	await_client(self);
	pinfold_pen_read(&self->pen);
	EXPECT_EQ(1, self->pen.count);
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	pinfold_wire_open();
	return test_harness_run(argc, argv);
}
