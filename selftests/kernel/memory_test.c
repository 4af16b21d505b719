// SPDX-License-Identifier: GPL-2.0-only
/* Whose cgroup pays for a label's kernel memory, and what a label at its limit gains by that. */
#include <fcntl.h>
#include <sys/socket.h>

#include "harness.h"
#include "wire.h"

/* The kernel charges each processor's share in batches, so a test must spend far more than that. */
#define SPENT (2 << 20)
/* What a note or an object costs with a long_path() in it. */
#define PIECE 4096
#define PIECES (SPENT / PIECE)

FIXTURE(memory)
{
	struct pen pen;
};

FIXTURE_SETUP(memory)
{
	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(), 0);
	/* Only now, as when systemd gives a running service its first limit. */
	must(pinfold_file_put(CGROUPS "/cgroup.subtree_control", "+memory"));
}

FIXTURE_TEARDOWN(memory)
{
	pinfold_pen_close(&self->pen);
	must(pinfold_file_put(CGROUPS "/cgroup.subtree_control", "-memory"));
}

static long charged(const struct pen *pen)
{
	int fd = must(openat(pen->cgroup_fd, "memory.current", O_RDONLY));
	char text[32] = "";

	must(read(fd, text, sizeof(text) - 1));
	close(fd);
	return atol(text);
}

static void leave_no_room(const struct pen *pen)
{
	int fd = must(openat(pen->cgroup_fd, "memory.max", O_WRONLY));

	must(write(fd, "0", 1));
	close(fd);
}

static const char *long_path(void)
{
	static char path[PIECE - 512] = "/";

	memset(path + 1, 'x', sizeof(path) - 2);
	return path;
}

/* A table of SPENT bytes that grants nothing. */
static struct pinfold_contents large_table(void)
{
	struct pinfold_table header = { .magic = PINFOLD_TABLE_MAGIC,
					.version = PINFOLD_TABLE_VERSION,
					.mode = PINFOLD_MODE_ENFORCE,
					.states = SPENT / 256,
					.classes = 127 };
	void *table = calloc(1, sizeof(header) + SPENT);

	check(table);
	return (struct pinfold_contents){ .table = memcpy(table, &header, sizeof(header)),
					  .table_size = sizeof(header) + SPENT };
}

static int swap_in_large_table(struct pen *pen)
{
	struct pinfold_contents contents = large_table();

	return command(update, pen->kernel, pen->id, &contents);
}

static void add_notes(struct pen *pen, enum pinfold_verdict verdict)
{
	for (int i = 0; i < PIECES; i++)
		check(!command(note, pen->kernel, pen->id, long_path(), verdict));
}

TEST_F(memory, first_table_is_charged)
{
	struct pinfold_contents contents = large_table();
	struct pen pen;

	pinfold_pen_prepare(&pen);
	ASSERT_EQ(0, command(create, pen.kernel, pen.name, USER, pen.cgroup_fd, 0, &contents,
			     &pen.id));
	EXPECT_LE(SPENT, charged(&pen));
	pinfold_pen_close(&pen);
}

TEST_F(memory, table_takes_no_more_than_its_quota)
{
	long before = charged(&self->pen);

	ASSERT_EQ(0, swap_in_large_table(&self->pen));
	EXPECT_GT(pinfold_pen_get(&self->pen).bytes + SPENT / 2, charged(&self->pen) - before);
}

TEST_F(memory, later_table_is_charged_until_it_goes)
{
	ASSERT_EQ(0, swap_in_large_table(&self->pen));
	ASSERT_LE(SPENT, charged(&self->pen));
	pinfold_pen_swap(&self->pen, ENFORCING());
	wait_until(charged(&self->pen) < SPENT / 2);
}

TEST_F(memory, records_are_charged_until_they_are_stored)
{
	add_notes(&self->pen, PINFOLD_VERDICT_ALLOW);
	ASSERT_LE(SPENT, charged(&self->pen));
	pinfold_pen_read(&self->pen);
	wait_until(charged(&self->pen) < SPENT / 2);
}

TEST_F(memory, objects_are_charged)
{
	char name[PIECE];

	for (int i = 0; i < PIECES; i++) {
		sprintf(name, "%s/%d", long_path(), i);
		pinfold_pen_add(&self->pen, PINFOLD_OBJECT_ALIAS, "work/file", name, 0);
	}
	EXPECT_LE(SPENT, charged(&self->pen));
}

TEST_F(memory, limit_keeps_no_old_policy)
{
	leave_no_room(&self->pen);
	ASSERT_EQ(0, swap_in_large_table(&self->pen));
	EXPECT_LE(SPENT, charged(&self->pen));
	must(write(must(openat(self->pen.cgroup_fd, "memory.max", O_WRONLY)), "max", 3));
	EXPECT_EQ(EACCES, error_in(&self->pen, USER, open("work/file", O_RDONLY)));
}

TEST_F(memory, limit_loses_no_record)
{
	struct sockaddr_in closed = { AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
	int server = must(socket(AF_INET, SOCK_DGRAM, 0));
	int client = made_in(&self->pen, socket(AF_INET, SOCK_DGRAM, 0));
	struct pen *pen = &self->pen;

	must(bind(server, &closed, sizeof(closed)));
	must(getsockname(server, &closed, &(socklen_t){ sizeof(closed) }));
	leave_no_room(pen);
	add_notes(pen, PINFOLD_VERDICT_ALLOW);
	for (int i = 0; i < PIECES; i++)
		ASSERT_EQ(EPERM, error_of(sendto(client, "data", 4, 0, &closed, sizeof(closed))));
	EXPECT_LE(SPENT, charged(pen));
	EXPECT_EQ(0, pinfold_wire_drain(server));

	pinfold_pen_read(pen);
	EXPECT_EQ(2 * PIECES, pen->seq);
	EXPECT_EQ(2 * PIECES, pen->count);
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	must(pinfold_file_put(CGROUPS "/../cgroup.subtree_control", "+memory"));
	return test_harness_run(argc, argv);
}
