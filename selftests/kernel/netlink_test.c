// SPDX-License-Identifier: GPL-2.0-only
/* Malformed and unauthorised messages get an error that says why, and change nothing. */
#include <fcntl.h>
#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>
#include <sys/stat.h>

#include "harness.h"

#define NOT_OPEN 9999

/* Stands for an attribute's value, which is only known once there is a label. */
enum {
	LABEL = 1 << 24,
	SPARE_CGROUP,
	OWN_CGROUP,
	TABLE,
	HUGE_TABLE,
	FOLDER,
	FILE_TO_READ,
	PIPE
};

/* A number of 4 or 8 bytes, a string or a run of zeros. */
struct attribute {
	int type;
	int size;
	__u32 number;
	const char *text;
};

struct message {
	const char *name;
	enum pinfold_command command;
	struct attribute attributes[6];
	struct attribute object[4];
	int error;
	const char *reason; /* part of the extended ack */
};

#define U32(name, value)    { PINFOLD_##name, .size = 4, .number = value }
#define U64(name, value)    { PINFOLD_##name, .size = 8, .number = value }
#define STRING(name, value) { PINFOLD_##name, .text = value }
#define BYTES(name, count)  { PINFOLD_##name, .size = count }
#define ID		    U64(A_ID, LABEL)
#define CREATE(name, cgroup, table, ...)                                                    \
	PINFOLD_CMD_CREATE, .attributes = { STRING(A_NAME, name), U32(A_OWNER, USER),       \
					    U32(A_CGROUP_FD, cgroup), U32(A_TABLE_FD, table), \
					    __VA_ARGS__ }
#define OBJECT(...) .command = PINFOLD_CMD_UPDATE, .attributes = { ID }, .object = { __VA_ARGS__ }
#define ANCHOR	    U32(OBJECT_A_KIND, PINFOLD_OBJECT_ANCHOR)
#define NEW (LABEL_PREFIX "new")
#define SIXTEEN	    "0123456789abcdef"

static const struct message malformed[] = {
	{ "unknown command", 200, .error = EOPNOTSUPP },
	{ "wake", PINFOLD_CMD_WAKE, { ID }, .error = EOPNOTSUPP },
	{ "no id", PINFOLD_CMD_CUT, .error = EINVAL, "missing" },
	{ "short id", PINFOLD_CMD_CUT, { U32(A_ID, LABEL) }, .error = EINVAL },
	{ "unknown id", PINFOLD_CMD_CUT, { U64(A_ID, 0) }, .error = ENOENT, "no such label" },
	{ "future id", PINFOLD_CMD_CUT, { U64(A_ID, 1 << 23) }, .error = ENOENT, "no such label" },
	{ "unknown attribute", PINFOLD_CMD_CUT, { ID, U32(A_MAX + 1, 0) }, .error = EINVAL },
	{ "reply's attribute", PINFOLD_CMD_CUT, { ID, U32(A_MODE, 0) }, .error = EINVAL },
	{ "stray attribute",
	  PINFOLD_CMD_CUT,
	  { ID, U64(A_SEQ, 0) },
	  .error = EINVAL,
	  "doesn't take" },
	{ "empty name", CREATE("", SPARE_CGROUP, TABLE), .error = EINVAL, "needs a name" },
	{ "long name", CREATE(SIXTEEN SIXTEEN SIXTEEN SIXTEEN, SPARE_CGROUP, TABLE),
	  .error = EINVAL },
	{ "unknown flag", CREATE(NEW, SPARE_CGROUP, TABLE, U32(A_FLAGS, 2)), .error = EINVAL },
	{ "cgroup not open", CREATE(NEW, NOT_OPEN, TABLE), .error = EBADF, "cgroup v2" },
	{ "not a cgroup", CREATE(NEW, FOLDER, TABLE), .error = EBADF, "cgroup v2" },
	{ "cgroup in use", CREATE(NEW, OWN_CGROUP, TABLE), .error = EBUSY, "has a label" },
	{ "table not open", CREATE(NEW, SPARE_CGROUP, NOT_OPEN), .error = EBADF, "not open" },
	{ "table in a pipe", CREATE(NEW, SPARE_CGROUP, PIPE), .error = EBADF, "memfd" },
	{ "huge table", CREATE(NEW, SPARE_CGROUP, HUGE_TABLE), .error = E2BIG, "too large" },
	{ "not a table", CREATE(NEW, SPARE_CGROUP, FILE_TO_READ), .error = EINVAL, "not a policy" },
	{ "bad object at creation", CREATE(NEW, SPARE_CGROUP, TABLE), { ANCHOR }, EINVAL, "lacks" },
	{ "bad object with a table",
	  PINFOLD_CMD_UPDATE,
	  { ID, U32(A_TABLE_FD, TABLE) },
	  { ANCHOR },
	  EINVAL,
	  "lacks" },
	{ "unknown kind", OBJECT(U32(OBJECT_A_KIND, 128)), .error = ERANGE },
	{ "object not open",
	  OBJECT(ANCHOR, U32(OBJECT_A_FD, NOT_OPEN), STRING(OBJECT_A_PATH, "/a")), EBADF,
	  "not open" },
	{ "relative path", OBJECT(ANCHOR, U32(OBJECT_A_FD, FOLDER), STRING(OBJECT_A_PATH, "a")),
	  EINVAL, "slash" },
	{ "empty path", OBJECT(ANCHOR, U32(OBJECT_A_FD, FOLDER), STRING(OBJECT_A_PATH, "")), EINVAL,
	  "slash" },
	{ "final slash", OBJECT(ANCHOR, U32(OBJECT_A_FD, FOLDER), STRING(OBJECT_A_PATH, "/a/")),
	  EINVAL, "slash" },
	{ "stream that runs", OBJECT(U32(OBJECT_A_RIGHTS, PINFOLD_RIGHT_EXEC)), .error = EINVAL },
	{ "long note",
	  PINFOLD_CMD_NOTE,
	  { ID, BYTES(A_TEXT, PINFOLD_TEXT_MAX + 1) },
	  .error = ERANGE },
	{ "unknown verdict",
	  PINFOLD_CMD_NOTE,
	  { ID, BYTES(A_TEXT, 1), U32(A_VERDICT, 3) },
	  .error = ERANGE },
	{ "long reason",
	  PINFOLD_CMD_ANSWER,
	  { ID, U64(A_SEQ, 1), U32(A_VERDICT, 0), BYTES(A_TEXT, PINFOLD_REASON_MAX + 1) },
	  .error = ERANGE,
	  "too long" },
	{ "no question",
	  PINFOLD_CMD_ANSWER,
	  { ID, U64(A_SEQ, 1), U32(A_VERDICT, 0) },
	  .error = ENOENT },
	{ "seal not open",
	  PINFOLD_CMD_SEAL,
	  { ID, U64(A_SEQ, 1), U32(A_FILE_FD, NOT_OPEN) },
	  .error = EBADF,
	  "your own file" },
	{ "seal of another's file",
	  PINFOLD_CMD_SEAL,
	  { ID, U64(A_SEQ, 1), U32(A_FILE_FD, FILE_TO_READ) },
	  .error = EBADF,
	  "your own file" },
};

/* In an order in which each succeeds for root. */
static const struct message for_root[] = {
	{ "create", CREATE(NEW, SPARE_CGROUP, TABLE) },
	{ "update", PINFOLD_CMD_UPDATE, .attributes = { ID, U32(A_TABLE_FD, TABLE) } },
	{ "subscribe", .command = PINFOLD_CMD_SUBSCRIBE },
	{ "read", PINFOLD_CMD_READ, .attributes = { ID, U64(A_SEQ, 0) } },
	{ "cut", PINFOLD_CMD_CUT, .attributes = { ID } },
	{ "unbind", PINFOLD_CMD_UNBIND, .attributes = { ID } },
	{ "destroy", PINFOLD_CMD_DESTROY, .attributes = { ID } },
};

static const struct message for_owner[] = {
	{ "get", PINFOLD_CMD_GET, .attributes = { ID } },
	{ "note", PINFOLD_CMD_NOTE, .attributes = { ID, BYTES(A_TEXT, 1) } },
	{ "supervise", PINFOLD_CMD_SUPERVISE, .attributes = { ID } },
	{ "questions", PINFOLD_CMD_QUESTIONS, .attributes = { ID } },
};

static __u32 values[PIPE - LABEL + 1];
static char reason[256];

#define VALUE(name) values[(name) - LABEL]

static void put_attributes(struct nl_msg *out, const struct attribute *attribute)
{
	static const char zeros[2 * PINFOLD_TEXT_MAX];

	for (; attribute->type; attribute++) {
		__u64 number = attribute->number < LABEL ? attribute->number :
							   VALUE(attribute->number);

		if (attribute->text)
			must(nla_put_string(out, attribute->type, attribute->text));
		else
			must(nla_put(out, attribute->type, attribute->size,
				     attribute->size <= 8 ? (void *)&number : zeros));
	}
}

static struct nl_sock *open_socket(void)
{
	struct nl_sock *socket = nl_socket_alloc();

	must(genl_connect(socket));
	must(setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_EXT_ACK, &(int){ 1 }, 4));
	must(setsockopt(nl_socket_get_fd(socket), SOL_NETLINK, NETLINK_CAP_ACK, &(int){ 1 }, 4));
	return socket;
}

static int keep_error(struct sockaddr_nl *from, struct nlmsgerr *answer, void *error)
{
	struct nlmsghdr *header = (struct nlmsghdr *)answer - 1;
	struct nlattr *text = nlmsg_find_attr(header, sizeof(*answer), NLMSGERR_ATTR_MSG);

	snprintf(reason, sizeof(reason), "%s", text ? nla_get_string(text) : "");
	*(int *)error = -answer->error;
	return NL_STOP;
}

/* Fails as a system call does, and leaves the kernel's reason. */
static int send_on(struct nl_sock *socket, const struct message *message)
{
	struct nl_msg *out = nlmsg_alloc_size(3 * PINFOLD_TEXT_MAX);
	int family = must(genl_ctrl_resolve(socket, PINFOLD_GENL_NAME)), error = 0;

	genlmsg_put(out, NL_AUTO_PORT, NL_AUTO_SEQ, family, 0, 0, message->command,
		    PINFOLD_GENL_VERSION);
	put_attributes(out, message->attributes);
	if (message->object->type) {
		struct nlattr *nest = nla_nest_start(out, PINFOLD_A_OBJECT | NLA_F_NESTED);

		put_attributes(out, message->object);
		nla_nest_end(out, nest);
	}
	nl_socket_modify_err_cb(socket, NL_CB_CUSTOM, keep_error, &error);
	must(nl_send_auto(socket, out));
	/* The kernel answers as it is sent to: a reply, if there is one, and then the ack. */
	must(nl_socket_set_nonblocking(socket));
	while (nl_recvmsgs_report(socket, nl_socket_get_cb(socket)) > 0)
		continue;
	nlmsg_free(out);
	errno = error;
	return error ? -1 : 0;
}

FIXTURE(netlink)
{
	struct pen pen, spare;
};

FIXTURE_SETUP(netlink)
{
	size_t size;
	void *table = pinfold_spec_compile(IN_MODE(MONITOR), &size);
	int ends[2];

	pinfold_world_enter(BENCH);
	pinfold_world_fill();
	pinfold_pen_open(&self->pen, ENFORCING(), 0);
	pinfold_pen_prepare(&self->spare);
	must(pipe(ends));
	VALUE(LABEL) = self->pen.id;
	VALUE(SPARE_CGROUP) = self->spare.cgroup_fd;
	VALUE(OWN_CGROUP) = self->pen.cgroup_fd;
	VALUE(TABLE) = must(memfd_create("table", 0));
	VALUE(HUGE_TABLE) = must(memfd_create("huge", 0));
	VALUE(FOLDER) = must(open("work", O_DIRECTORY));
	VALUE(FILE_TO_READ) = must(open("work/file", O_RDONLY));
	VALUE(PIPE) = ends[0];
	must(write(VALUE(TABLE), table, size));
	must(ftruncate(VALUE(HUGE_TABLE), PINFOLD_TABLE_MAX + 1));
}

FIXTURE_TEARDOWN(netlink)
{
	pinfold_pen_close(&self->pen);
	pinfold_pen_close(&self->spare);
}

static int count_labels(void)
{
	struct pinfold_label_info *labels;
	size_t count, ours = 0;

	check(!command(list, pinfold_link_open(), &labels, &count));
	for (size_t i = 0; i < count; i++)
		ours += labels[i].id >= VALUE(LABEL);
	return ours;
}

static bool is_untouched(struct pen *pen)
{
	struct pinfold_label_info info = pinfold_pen_get(pen);

	return info.generation == 1 && !info.state && !info.seq && count_labels() == 1;
}

TEST_F(netlink, malformed)
{
	struct nl_sock *socket = open_socket();

	for (const struct message *it = malformed; it < malformed + ARRAY_SIZE(malformed); it++) {
		int error = error_of(send_on(socket, it));

		EXPECT_TRUE(error == it->error && strstr(reason, it->reason ?: ""))
		TH_LOG("%s: error %d, %s", it->name, error, reason);
	}
	EXPECT_TRUE(is_untouched(&self->pen));
}

TEST_F(netlink, only_root_loads)
{
	struct nl_sock *opened_by_root = open_socket();

	for (const struct message *it = for_root; it < for_root + ARRAY_SIZE(for_root); it++) {
		EXPECT_EQ(EPERM, error_in(NULL, USER, send_on(open_socket(), it)))
		TH_LOG("%s", it->name);
	}
	EXPECT_EQ(EPERM, error_in(NULL, USER, send_on(opened_by_root, for_root)));
	EXPECT_TRUE(is_untouched(&self->pen));
	for (const struct message *it = for_root; it < for_root + ARRAY_SIZE(for_root); it++) {
		EXPECT_EQ(0, error_of(send_on(open_socket(), it)))
		TH_LOG("%s: %s", it->name, reason);
	}
	self->pen.id = 0;
}

static int see_labels(int expected)
{
	check(count_labels() == expected);
	return 0;
}

TEST_F(netlink, others_do_not_see_a_label)
{
	for (const struct message *it = for_owner; it < for_owner + ARRAY_SIZE(for_owner); it++) {
		EXPECT_EQ(ENOENT, error_in(NULL, OTHER_USER, send_on(open_socket(), it)))
		TH_LOG("%s", it->name);
		EXPECT_EQ(0, error_in(NULL, USER, send_on(open_socket(), it)))
		TH_LOG("%s", it->name);
	}
	EXPECT_EQ(0, error_in(NULL, OTHER_USER, see_labels(0)));
	EXPECT_EQ(0, error_in(NULL, USER, see_labels(1)));
	EXPECT_EQ(1, pinfold_pen_get(&self->pen).seq);
}

TEST_F(netlink, owner_is_not_served_from_inside)
{
	pinfold_pen_swap(&self->pen, IN_MODE(MONITOR));
	for (const struct message *it = for_owner; it < for_owner + ARRAY_SIZE(for_owner); it++) {
		EXPECT_EQ(EPERM, error_in(&self->pen, USER, send_on(open_socket(), it)))
		TH_LOG("%s", it->name);
	}
}

static int error_creating(const char *name, const char *cgroup)
{
	const struct message message = { name, CREATE(name, SPARE_CGROUP, TABLE) };

	VALUE(SPARE_CGROUP) = must(open(cgroup, O_DIRECTORY));
	return error_of(send_on(open_socket(), &message));
}

TEST_F(netlink, labels_neither_nest_nor_share_a_name)
{
	EXPECT_EQ(EEXIST, error_creating(self->pen.name, self->spare.cgroup));
	EXPECT_EQ(EBUSY, error_creating(LABEL_PREFIX "above", CGROUPS));
	must(chdir(self->pen.cgroup));
	must(mkdir("inner", 0755));
	EXPECT_EQ(EBUSY, error_creating(LABEL_PREFIX "below", "inner"));
	EXPECT_TRUE(is_untouched(&self->pen));
}

int main(int argc, char **argv)
{
	pinfold_bench_open();
	pinfold_bench_stop_daemon();
	return test_harness_run(argc, argv);
}
