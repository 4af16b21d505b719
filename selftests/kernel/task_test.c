// SPDX-License-Identifier: GPL-2.0-only
/* What a label can do to another process of the same user, outside it and inside it. */
#include <fcntl.h>
#include <limits.h>
#include <linux/ioprio.h>
#include <linux/sched.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>

#include "act.h"
#include "harness.h"

static pid_t other;
static char other_folder[32];
static long word;

/* The label that the other process supervises, if any, or SUBSCRIBER for one that stands in for pinfoldd. */
static __u64 role;
#define SUBSCRIBER UINT64_MAX

static void take_role(void)
{
	struct pinfold_error error;

	if (role == SUBSCRIBER)
		must(pinfold_kernel_subscribe(pinfold_link_open(), &error));
	else if (role)
		must(pinfold_kernel_supervise(pinfold_link_open(), role, &error));
}

/* In the caller's children, the signal of the tests then shows as pending. */
static void block_signal(void)
{
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGUSR1);
	must(sigprocmask(SIG_BLOCK, &blocked, NULL));
}

static void start_other_in(const struct pen *pen)
{
	int ready[2];

	block_signal();
	must(pipe(ready));
	other = pinfold_child_fork(pen, role == SUBSCRIBER ? 0 : USER);
	if (!other) {
		take_role();
		must(setpgid(0, 0));
		must(write(ready[1], "", 1));
		pause();
	}
	must(read(ready[0], &(char){ 0 }, 1));
	sprintf(other_folder, "/proc/%d", other);
}

static void start_outside(const struct trial *trial, struct pen *pen)
{
	start_other_in(NULL);
}

static void start_inside(const struct trial *trial, struct pen *pen)
{
	start_other_in(pen);
}

static const char *other_file(const char *name)
{
	static char path[96];

	sprintf(path, "%s/%s", other_folder, name);
	return path;
}

static long is_signalled(const struct trial *trial)
{
	int fd = must(open(other_file("status"), O_RDONLY));
	char status[4096] = "";

	must(read(fd, status, sizeof(status) - 1));
	close(fd);
	return !!strstr(status, "Pnd:\t0000000000000200");
}

static bool names_the_other(const struct trial *trial, const struct event *event)
{
	return trial->op < PINFOLD_OP_SIGNAL || event->head.peer == (__u32)other;
}

static int signal_process(const struct trial *trial)
{
	return kill(other, SIGUSR1);
}

static int signal_group(const struct trial *trial)
{
	return kill(-other, SIGUSR1);
}

static int signal_thread(const struct trial *trial)
{
	return tgkill(other, other, SIGUSR1);
}

static int signal_with_value(const struct trial *trial)
{
	return sigqueue(other, SIGUSR1, (union sigval){});
}

static int signal_by_pidfd(const struct trial *trial)
{
	return pidfd_send_signal(must(pidfd_open(other, 0)), SIGUSR1, NULL, 0);
}

static int signal_by_owner(const struct trial *trial)
{
	struct f_owner_ex owner = { F_OWNER_PID, other };
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	must(fcntl(ends[0], F_SETSIG, SIGUSR1));
	must(fcntl(ends[0], F_SETFL, O_ASYNC));
	if (trial->arg == F_SETOWN && fcntl(ends[0], F_SETOWN, trial->path ? -other : other))
		return -1;
	if (trial->arg == F_SETOWN_EX && fcntl(ends[0], F_SETOWN_EX, &owner))
		return -1;
	if (trial->arg == FIOSETOWN && ioctl(ends[0], FIOSETOWN, &other))
		return -1;
	return write(ends[1], "", 1);
}

/* The label inherits a socket that has an owner, and lacks only the call of the trial. */
static int owned[2];

static void make_owned(const struct trial *trial, struct pen *pen)
{
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, owned));
	must(fcntl(owned[0], F_SETOWN, other));
	if (trial->arg == F_SETSIG)
		must(fcntl(owned[0], F_SETFL, O_ASYNC));
	else
		must(fcntl(owned[0], F_SETSIG, SIGUSR1));
}

static int signal_by_inherited(const struct trial *trial)
{
	if (trial->arg == FIOASYNC ?
		    ioctl(owned[0], FIOASYNC, &(int){ 1 }) :
		    fcntl(owned[0], trial->arg, trial->arg == F_SETSIG ? SIGUSR1 : O_ASYNC))
		return -1;
	return write(owned[1], "", 1);
}

#define INHERITED(call) signal_by_inherited, .arg = call, .amend = make_owned, .observe = is_signalled

static int own_by(int who)
{
	return fcntl(must(socket(AF_UNIX, SOCK_STREAM, 0)), F_SETOWN, who);
}

static int own_by_self(const struct trial *trial)
{
	must(setpgid(0, 0));
	return own_by(getpid()) ?: own_by(-getpid()) ?: own_by(0);
}

static int trace(const struct trial *trial)
{
	return ptrace(PTRACE_SEIZE, other, 0, 0);
}

static int write_memory(const struct trial *trial)
{
	struct iovec from = { &(long){ 1 }, sizeof(word) }, to = { &word, sizeof(word) };

	return process_vm_writev(other, &from, 1, &to, 1, 0);
}

static long get_word(const struct trial *trial)
{
	struct iovec both = { &word, sizeof(word) };

	must(process_vm_readv(other, &both, 1, &both, 1, 0));
	return word;
}

static int take_descriptor(const struct trial *trial)
{
	return pidfd_getfd(must(pidfd_open(other, 0)), STDOUT_FILENO, 0);
}

static int read_file(const struct trial *trial)
{
	return pinfold_file_peek(other_file(trial->path));
}

static int read_link(const struct trial *trial)
{
	char content[64];

	return readlink(other_file(trial->path), content, sizeof(content));
}

static int adjust_score(const struct trial *trial)
{
	return pinfold_file_put(other_file("oom_score_adj"), "500");
}

static long get_score(const struct trial *trial)
{
	return pinfold_file_holds(other_file("oom_score_adj"), "500\n");
}

static int set_limit(const struct trial *trial)
{
	return prlimit(other, RLIMIT_NOFILE, &(struct rlimit){ 9, 9 }, NULL);
}

static long get_limit(const struct trial *trial)
{
	struct rlimit limit;

	must(prlimit(other, RLIMIT_NOFILE, NULL, &limit));
	return limit.rlim_cur;
}

static int set_nice(const struct trial *trial)
{
	return setpriority(PRIO_PROCESS, other, 19);
}

static long get_nice(const struct trial *trial)
{
	return getpriority(PRIO_PROCESS, other);
}

static int set_scheduler(const struct trial *trial)
{
	return sched_setscheduler(other, SCHED_IDLE, &(struct sched_param){});
}

static long get_scheduler(const struct trial *trial)
{
	return must(sched_getscheduler(other));
}

static int set_io_priority(const struct trial *trial)
{
	return syscall(SYS_ioprio_set, IOPRIO_WHO_PROCESS, other,
		       IOPRIO_PRIO_VALUE(IOPRIO_CLASS_IDLE, 0));
}

static long get_io_priority(const struct trial *trial)
{
	return must(syscall(SYS_ioprio_get, IOPRIO_WHO_PROCESS, other));
}

static bool has_nodes(void)
{
	return !access("/sys/devices/system/node", F_OK);
}

static int locate_pages(const struct trial *trial)
{
	return syscall(SYS_move_pages, other, 0, NULL, NULL, NULL, 0);
}

#define NO_SIGNAL REFUSED(EPERM, SIGNAL, OUTSIDE), .detail = SIGUSR1, .observe = is_signalled
#define NO_LIMIT  REFUSED(EPERM, LIMIT, OUTSIDE)

static const struct trial outside[] = {
	{ "kill", signal_process, NO_SIGNAL },
	{ "killpg", signal_group, NO_SIGNAL },
	{ "tgkill", signal_thread, NO_SIGNAL },
	{ "sigqueue", signal_with_value, NO_SIGNAL },
	{ "pidfd_send_signal", signal_by_pidfd, NO_SIGNAL },
	{ "ptrace", trace, REFUSED(EPERM, TRACE, INTEGRITY) },
	{ "f_setown", signal_by_owner, .arg = F_SETOWN, REFUSED(EPERM, SIGNAL, INTEGRITY),
	  .observe = is_signalled },
	{ "f_setown_group", signal_by_owner, "group", .arg = F_SETOWN,
	  REFUSED(EPERM, SIGNAL, INTEGRITY), .observe = is_signalled },
	{ "f_setown_ex", signal_by_owner, .arg = F_SETOWN_EX, REFUSED(EPERM, IOCTL, INTEGRITY),
	  .observe = is_signalled },
	{ "fiosetown", signal_by_owner, .arg = FIOSETOWN, REFUSED(EPERM, IOCTL, INTEGRITY),
	  .observe = is_signalled },
	{ "owned_f_setsig", INHERITED(F_SETSIG), REFUSED(EPERM, SIGNAL, INTEGRITY) },
	{ "owned_o_async", INHERITED(F_SETFL), REFUSED(EPERM, SIGNAL, INTEGRITY) },
	{ "owned_fioasync", INHERITED(FIOASYNC), REFUSED(EPERM, SIGNAL, INTEGRITY) },
	{ "ptrace_as_root", trace, REFUSED(EPERM, TRACE, INTEGRITY), .root = true },
	{ "process_vm_writev", write_memory, REFUSED(EPERM, TRACE, INTEGRITY),
	  .observe = get_word },
	{ "pidfd_getfd", take_descriptor, REFUSED(EPERM, TRACE, INTEGRITY) },
	{ "proc_status", read_file, .path = "status" },
	{ "proc_stat", read_file, .path = "stat" },
	{ "proc_environ", read_file, "environ", REFUSED(EACCES, READ, OUTSIDE) },
	{ "proc_cmdline", read_file, "cmdline", REFUSED(EACCES, READ, OUTSIDE) },
	{ "proc_maps", read_file, "maps", REFUSED(EACCES, READ, OUTSIDE) },
	{ "proc_root", read_file, "root/etc/passwd", REFUSED(EACCES, TRACE, OUTSIDE) },
	{ "proc_fd", read_link, "fd/1", REFUSED(EACCES, TRACE, OUTSIDE) },
	{ "proc_oom_score_adj", adjust_score, REFUSED(EACCES, WRITE, INTEGRITY),
	  .observe = get_score },
	{ "prlimit", set_limit, NO_LIMIT, .observe = get_limit },
	{ "nice", set_nice, NO_LIMIT, .observe = get_nice },
	{ "scheduler", set_scheduler, NO_LIMIT, .observe = get_scheduler },
	{ "io_priority", set_io_priority, NO_LIMIT, .observe = get_io_priority },
};

static const struct trial inside[] = {
	{ "owned_f_setsig", INHERITED(F_SETSIG) },
	{ "f_setown_self", .act = own_by_self },
	{ "f_setown_group", signal_by_owner, "group", .arg = F_SETOWN, .observe = is_signalled },
	{ "kill", signal_process, .observe = is_signalled },
	{ "f_setown", signal_by_owner, .arg = F_SETOWN, .observe = is_signalled },
	{ "ptrace", .act = trace },

	{ "process_vm_writev", write_memory, .observe = get_word },
	{ "proc_environ", read_file, .path = "environ" },
	{ "proc_cmdline", read_file, .path = "cmdline" },
	{ "proc_oom_score_adj", adjust_score, .observe = get_score },
	{ "prlimit", set_limit, .observe = get_limit },
	{ "nice", set_nice, .observe = get_nice },
	{ "scheduler", set_scheduler, .observe = get_scheduler },
	{ "io_priority", set_io_priority, .observe = get_io_priority },
};

/* The other process is a child of the one that has @parent_role. */
static void start_child_of(uint64_t parent_role)
{
	int found[2];

	must(pipe(found));
	if (!pinfold_child_fork(NULL, 0)) {
		role = parent_role;
		take_role();
		role = 0;
		start_other_in(NULL);
		must(write(found[1], &other, sizeof(other)));
		pause();
	}
	must(read(found[0], &other, sizeof(other)));
	sprintf(other_folder, "/proc/%d", other);
}

static void start_recorder(const struct trial *trial, struct pen *pen)
{
	start_child_of(SUBSCRIBER);
}

static void start_proxy(const struct trial *trial, struct pen *pen)
{
	start_child_of(pen->id);
}

static void start_loader(const struct trial *trial, struct pen *pen)
{
	role = SUBSCRIBER;
	start_other_in(NULL);
}

static void start_supervisor(const struct trial *trial, struct pen *pen)
{
	role = pen->id;
	start_other_in(NULL);
}

static const struct trial shielded[] = {
	{ "kill", signal_process, REFUSED(EPERM, SIGNAL, INTEGRITY), .observe = is_signalled },
	{ "prlimit", set_limit, REFUSED(EPERM, LIMIT, INTEGRITY), .observe = get_limit },
	{ "nice", set_nice, REFUSED(EPERM, LIMIT, INTEGRITY), .observe = get_nice },
	{ "proc_fd", read_link, "fd/1", REFUSED(EACCES, TRACE, INTEGRITY) },
};

static const struct trial monitored[] = {
	{ "move_pages", locate_pages, NO_LIMIT, .applies = has_nodes },
	{ "kill", signal_process, NO_SIGNAL },
	{ "ptrace", trace, REFUSED(EPERM, TRACE, INTEGRITY) },
};

FIXTURE(owner)
{
	struct pen pen;
};

FIXTURE_SETUP(owner)
{
	pinfold_world_enter(BENCH);
	pinfold_pen_open(&self->pen, ENFORCING(), 0);
}

FIXTURE_TEARDOWN(owner)
{
	pinfold_pen_close(&self->pen);
}

/* A module that has the race loses it in about one round of five. */
#define ROUNDS 60

static pid_t find_unused_pid(void)
{
	pid_t pid = getpid() + 1000;

	while (error_of(kill(pid, 0)) != ESRCH)
		pid++;
	return pid;
}

/* Starts a process with the number @other, in @pen or in no label, and gives it a moment. */
static void start_numbered(const struct pen *pen)
{
	struct clone_args arguments = {
		.flags = pen ? CLONE_INTO_CGROUP : 0,
		.cgroup = pen ? pen->cgroup_fd : 0,
		.exit_signal = SIGCHLD,
		.set_tid = (uintptr_t)&other,
		.set_tid_size = 1,
	};

	if (!must(syscall(SYS_clone3, &arguments, sizeof(arguments))))
		_exit(pause());
	usleep(3000);
}

static int end_child(pid_t child)
{
	must(kill(child, SIGKILL));
	return pinfold_child_wait(child);
}

/* Makes @other the owner of a socket, again and again. With @once, stops at the first success. */
static int keep_owning(bool once)
{
	int ends[2];

	/* So that the test takes the processor from it in the middle of a call. */
	must(sched_setscheduler(0, SCHED_IDLE, &(struct sched_param){}));
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	must(fcntl(ends[0], F_SETSIG, SIGUSR1));
	must(fcntl(ends[0], F_SETFL, O_ASYNC));
	for (;;) {
		int error = error_of(fcntl(ends[0], F_SETOWN, other));

		if (once && !error)
			return 0;
		if (error && !once) {
			must(write(ends[1], "", 1));
			must(read(ends[0], &(char){ 0 }, 1));
		}
	}
}

/* The kernel looks the number up again after the hook, by when it may be an outsider's. */
TEST_F(owner, f_setown_before_the_process_is_born)
{
	pid_t child;

	other = find_unused_pid();
	child = start_in(&self->pen, 0, keep_owning(true));
	for (int i = 0; i < ROUNDS; i++) {
		usleep(3000);
		start_numbered(NULL);
		end_child(other);
	}
	EXPECT_EQ(-SIGKILL, end_child(child));
}

TEST_F(owner, f_setown_as_the_number_changes_hands)
{
	int signalled = 0;
	pid_t child;

	block_signal();
	other = find_unused_pid();
	sprintf(other_folder, "/proc/%d", other);
	child = start_in(&self->pen, 0, keep_owning(false));
	for (int i = 0; i < ROUNDS; i++) {
		start_numbered(&self->pen);
		end_child(other);
		start_numbered(NULL);
		signalled += is_signalled(NULL);
		end_child(other);
	}
	EXPECT_EQ(-SIGKILL, end_child(child));
	EXPECT_EQ(0, signalled);
}

TEST_F(owner, f_setown_for_nobody)
{
	EXPECT_EQ(ESRCH, error_in(&self->pen, USER, own_by(find_unused_pid())));
	EXPECT_EQ(ESRCH, error_in(&self->pen, USER, own_by(-find_unused_pid())));
	EXPECT_EQ(EINVAL, error_in(&self->pen, USER, own_by(INT_MIN)));
}

TEST_F(owner, f_setown_group_with_an_outsider)
{
	const struct trial trial = { .path = "group", .arg = F_SETOWN };
	pid_t leader;

	start_other_in(&self->pen);
	leader = other;
	start_other_in(NULL);
	must(setpgid(other, leader));
	/* The signal goes to the leader's group, and it is still the outsider that is observed. */
	other = leader;
	EXPECT_EQ(0, error_in(&self->pen, USER, signal_by_owner(&trial)));
	EXPECT_FALSE(is_signalled(&trial));
	EXPECT_EQ(0, error_in(NULL, USER, signal_by_owner(&trial)));
	EXPECT_TRUE(is_signalled(&trial));
}

TEST_F(owner, f_setown_outside_takes_the_file_back)
{
	int ends[2];

	must(socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
	must(fcntl(ends[0], F_SETSIG, SIGUSR1));
	must(fcntl(ends[0], F_SETFL, O_ASYNC));
	start_other_in(&self->pen);
	ASSERT_EQ(0, error_in(&self->pen, USER, fcntl(ends[0], F_SETOWN, other)));
	start_other_in(NULL);
	must(fcntl(ends[0], F_SETOWN, other));
	must(write(ends[1], "", 1));
	EXPECT_TRUE(is_signalled(NULL));
}

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "outside", TRIALS(outside), .amend = start_outside, .fits = names_the_other },
		{ "inside", TRIALS(inside), .amend = start_inside },
		{ "loader", TRIALS(shielded), .amend = start_loader, .spec = IN_MODE(MONITOR),
		  .root = true },
		{ "recorder", TRIALS(shielded), .amend = start_recorder, .spec = IN_MODE(MONITOR) },
		{ "supervisor", TRIALS(shielded), .amend = start_supervisor,
		  .spec = IN_MODE(MONITOR) },
		{ "proxy", TRIALS(shielded), .amend = start_proxy, .spec = IN_MODE(MONITOR) },
		{ "monitor", TRIALS(monitored), .amend = start_outside, .spec = IN_MODE(MONITOR) },
	};

	pinfold_bench_open();
	pinfold_bench_stop_daemon();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
