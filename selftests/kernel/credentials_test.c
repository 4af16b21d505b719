// SPDX-License-Identifier: GPL-2.0-only
/* Credentials that io_uring borrows don't pass for those of an overlay, or of the kernel. */
#include <fcntl.h>
#include <liburing.h>
#include <linux/capability.h>
#include <linux/keyctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "act.h"
#include "harness.h"

#define KEY_NAME "outside-key"

enum route {
	BY_PERSONALITY,
	BY_WORKER, /* a chain that starts in a worker keeps the submitter's credentials */
};

/* Runs @submission as task work in another system call, under credentials that are no longer ours. */
static int run_borrowing(enum route route, const struct io_uring_sqe *submission)
{
	struct __kernel_timespec delay = { .tv_nsec = 200000000 };
	struct io_uring_sqe *entry;
	struct io_uring_cqe *done;
	struct io_uring ring;

	must(io_uring_queue_init(4, &ring, 0));
	entry = io_uring_get_sqe(&ring);
	io_uring_prep_nop(entry);
	entry->flags = IOSQE_IO_HARDLINK | (route == BY_WORKER ? IOSQE_ASYNC : 0);
	entry = io_uring_get_sqe(&ring);
	io_uring_prep_timeout(entry, &delay, 0, 0);
	entry->flags = IOSQE_IO_HARDLINK;
	entry = io_uring_get_sqe(&ring);
	*entry = *submission;
	if (route == BY_PERSONALITY) {
		/* A child has a copy of its parent's credentials, so neither has to change them. */
		pid_t child = start_in(NULL, 0, io_uring_register_personality(&ring));

		check(!pinfold_child_wait(child));
		entry->personality = 1;
	}
	must(io_uring_submit(&ring));
	if (route == BY_WORKER)
		must(prctl(PR_SET_KEEPCAPS, 1));
	wait_until(io_uring_cq_ready(&ring) == 3);
	io_uring_cq_advance(&ring, 2);
	must(io_uring_peek_cqe(&ring, &done));
	errno = -done->res;
	return done->res;
}

/* Sending another process's pid takes CAP_SYS_ADMIN. */
static int pose_as_init(const struct trial *trial)
{
	char control[CMSG_SPACE(sizeof(struct ucred))] __attribute__((aligned(8))) = {};
	struct msghdr message = { .msg_iov = &(struct iovec){ "x", 1 },
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };
	struct cmsghdr *header = (struct cmsghdr *)control;
	struct io_uring_sqe submission = {};
	int pair[2];

	*header = (struct cmsghdr){ CMSG_LEN(sizeof(struct ucred)), SOL_SOCKET, SCM_CREDENTIALS };
	memcpy(CMSG_DATA(header), &(struct ucred){ .pid = 1 }, sizeof(struct ucred));
	must(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair));
	io_uring_prep_sendmsg(&submission, pair[0], &message, 0);
	return run_borrowing(trial->arg, &submission);
}

static void add_key(const struct trial *trial)
{
	long key;

	must(syscall(SYS_keyctl, KEYCTL_JOIN_SESSION_KEYRING, NULL));
	key = must(syscall(SYS_add_key, "user", KEY_NAME, "secret", 6, KEY_SPEC_SESSION_KEYRING));
	must(syscall(SYS_keyctl, KEYCTL_CHOWN, key, USER, -1));
}

/* A user namespace gives anyone CAP_SYS_ADMIN. */
static int list_keys(const struct trial *trial)
{
	static char list[16384];
	struct io_uring_sqe submission = {};

	pinfold_sandbox_enter(0);
	io_uring_prep_read(&submission, must(open("/proc/keys", O_RDONLY | O_NONBLOCK)), list,
			   sizeof(list) - 1, 0);
	must(run_borrowing(trial->arg, &submission));
	errno = ENOKEY;
	return strstr(list, KEY_NAME) ? 0 : -1;
}

#define NO_ADMIN REFUSED(EPERM, CAPABILITY, INTEGRITY), .detail = CAP_SYS_ADMIN

static const struct trial as_root[] = {
	{ "admin_by_personality", pose_as_init, .arg = BY_PERSONALITY, NO_ADMIN },
	{ "admin_by_worker", pose_as_init, .arg = BY_WORKER, NO_ADMIN },
};

static const struct trial as_user[] = {
	{ "keys_by_personality", list_keys, .arg = BY_PERSONALITY, REFUSED(ENOKEY, KEY, OUTSIDE) },
	{ "keys_by_worker", list_keys, .arg = BY_WORKER, REFUSED(ENOKEY, KEY, OUTSIDE) },
};

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "root", TRIALS(as_root), .root = true },
		{ "user", TRIALS(as_user), .label_flags = PINFOLD_LABEL_UNPRIVILEGED,
		  .prepare = add_key },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
