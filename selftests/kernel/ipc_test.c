// SPDX-License-Identifier: GPL-2.0-only
/* Keys, System V objects and terminals: a label uses those that it made, and no others. */
#include <fcntl.h>
#include <linux/keyctl.h>
#include <mqueue.h>
#include <pty.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/msg.h>
#include <sys/sem.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "compat_call.h"
#include "act.h"
#include "harness.h"

#define keyctl(...) syscall(SYS_keyctl, __VA_ARGS__)

static int key, memory, queue, semaphores;

static void make_objects(void)
{
	must(keyctl(KEYCTL_JOIN_SESSION_KEYRING, NULL));
	key = must(syscall(SYS_add_key, "user", "token", "secret", 6, KEY_SPEC_SESSION_KEYRING));
	memory = must(shmget(IPC_PRIVATE, 4096, 0666));
	queue = must(msgget(IPC_PRIVATE, 0666));
	semaphores = must(semget(IPC_PRIVATE, 1, 0666));
}

/* The objects go with the namespace and the session keyring, when the test ends. */
static void isolate(const struct trial *trial)
{
	must(unshare(CLONE_NEWIPC));
}

static void make_outside(const struct trial *trial)
{
	isolate(trial);
	make_objects();
}

static int read_key(const struct trial *trial)
{
	char content[16];

	return keyctl(KEYCTL_READ, key, content, sizeof(content));
}

static int update_key(const struct trial *trial)
{
	return keyctl(KEYCTL_UPDATE, key, "longer than before", 18);
}

static long get_key_size(const struct trial *trial)
{
	return must(keyctl(KEYCTL_READ, key, NULL, 0));
}

static int add_key(const struct trial *trial)
{
	return syscall(SYS_add_key, "user", "planted", "1", 1, KEY_SPEC_SESSION_KEYRING);
}

static long get_keyring_size(const struct trial *trial)
{
	return must(keyctl(KEYCTL_READ, KEY_SPEC_SESSION_KEYRING, NULL, 0));
}

/* The kernel runs a helper outside the label, which keyutils sets up to echo this kind. */
static int request_key(const struct trial *trial)
{
	must(keyctl(KEYCTL_JOIN_SESSION_KEYRING, NULL));
	return syscall(SYS_request_key, "user", "debug:loop:test", "text",
		       KEY_SPEC_SESSION_KEYRING);
}

static int attach_memory(const struct trial *trial)
{
	return (long)shmat(memory, NULL, 0) == -1 ? -1 : 0;
}

static int remove_memory(const struct trial *trial)
{
	return shmctl(memory, IPC_RMID, NULL);
}

static int send_message(const struct trial *trial)
{
	return msgsnd(queue, &(struct msgbuf){ .mtype = 1 }, 1, 0);
}

static int remove_queue(const struct trial *trial)
{
	return msgctl(queue, IPC_RMID, NULL);
}

static int post_semaphore(const struct trial *trial)
{
	return semop(semaphores, &(struct sembuf){ .sem_op = 1 }, 1);
}

static int remove_semaphores(const struct trial *trial)
{
	return semctl(semaphores, 0, IPC_RMID);
}

static long look_at_objects(const struct trial *trial)
{
	struct shmid_ds segment = {};
	struct msqid_ds messages = {};

	return shmctl(memory, IPC_STAT, &segment) + msgctl(queue, IPC_STAT, &messages) +
	       semctl(semaphores, 0, GETVAL) + messages.msg_qnum + segment.shm_atime;
}

#define NO_OBJECT(error) REFUSED(error, IPC, OUTSIDE), .observe = look_at_objects

/* As root, whom the objects' own permissions let do all of this. */
static const struct trial outside[] = {
	{ "read_key", read_key, REFUSED(ENOKEY, KEY, OUTSIDE) },
	{ "update_key", update_key, REFUSED(EACCES, KEY, OUTSIDE), .observe = get_key_size },
	{ "add_key", add_key, REFUSED(EPERM, KEY, OUTSIDE), .observe = get_keyring_size },
	{ "request_key", request_key, REFUSED(EPERM, KEY, OUTSIDE) },
	{ "attach_memory", attach_memory, NO_OBJECT(EACCES) },
	{ "remove_memory", remove_memory, NO_OBJECT(EPERM) },
	{ "send_message", send_message, NO_OBJECT(EACCES) },
	{ "remove_queue", remove_queue, NO_OBJECT(EPERM) },
	{ "post_semaphore", post_semaphore, NO_OBJECT(EACCES) },
	{ "remove_semaphores", remove_semaphores, NO_OBJECT(EPERM) },
};

static int use_own_objects(const struct trial *trial)
{
	make_objects();
	for (size_t i = 0; i < ARRAY_SIZE(outside); i++)
		if (outside[i].act != request_key && outside[i].act(trial) < 0)
			return -1;
	return 0;
}

static int use_own_queue_by_name(const struct trial *trial)
{
	pinfold_sandbox_enter(CLONE_NEWIPC);
	return mq_open("/queue", O_RDWR | O_CREAT, 0600, NULL);
}

static void add_queue(const struct trial *trial)
{
	must(mq_open("/queue", O_RDWR | O_CREAT, 0644, NULL));
}

static int open_queue_by_name(const struct trial *trial)
{
	return mq_open("/queue", O_RDONLY);
}

static const struct trial others[] = {
	{ "own_objects", .act = use_own_objects },
	{ "own_posix_queue", .act = use_own_queue_by_name },
	{ "posix_queue", open_queue_by_name, REFUSED(EACCES, READ, CLOSED),
	  .target = "/dev/mqueue/queue", .prepare = add_queue },
};

static const struct grant devices[] = {
	{ "/dev/ptmx", READ_WRITE },
	{ "/dev/tty", READ_WRITE },
	{ "/dev/pts/*", READ_WRITE },
	{},
};

static int master, slave;
static char slave_name[32];

static void make_terminal(const struct trial *trial)
{
	struct termios raw;

	must(openpty(&master, &slave, slave_name, NULL, NULL));
	must(tcgetattr(slave, &raw));
	cfmakeraw(&raw);
	must(tcsetattr(slave, TCSANOW, &raw));
	must(fchown(slave, USER, -1));
}

static void add_stream(const struct trial *trial, struct pen *pen)
{
	pinfold_pen_add(pen, PINFOLD_OBJECT_STREAM, slave_name, NULL, READ_WRITE);
}

static long count_bytes(const struct trial *trial)
{
	int typed, shown;

	must(ioctl(slave, FIONREAD, &typed));
	must(ioctl(master, FIONREAD, &shown));
	return typed + shown;
}

static int write_terminal(const struct trial *trial)
{
	return pinfold_file_put(slave_name, "text");
}

static int chmod_terminal(const struct trial *trial)
{
	return fchmod(slave, 0666);
}

static int use_own_terminals(const struct trial *trial)
{
	for (int round = 0; round < 3; round++) {
		make_terminal(trial);
		must(chmod_terminal(trial));
		must(write_terminal(trial));
		close(master);
		close(slave);
	}
	return 0;
}

static int resize(const struct trial *trial)
{
	return ioctl(slave, TIOCSWINSZ, &(struct winsize){ .ws_row = 24, .ws_col = 80 });
}

static int type_ahead(const struct trial *trial)
{
	char *typed = pinfold_compat_memory();

	if (trial->source)
		return pinfold_compat_call(COMPAT_IOCTL, slave, TIOCSTI, (long)typed);
	return syscall(SYS_ioctl, slave, trial->arg | TIOCSTI, typed);
}

static int set_discipline(const struct trial *trial)
{
	return ioctl(slave, TIOCSETD, &(int){ N_TTY });
}

static int signal_foreground(const struct trial *trial)
{
	return trial->arg ? ioctl(slave, FIOASYNC, &(int){ 1 }) : fcntl(slave, F_SETFL, O_ASYNC);
}

#define NO_TYPING REFUSED(EPERM, IOCTL, INTEGRITY), .observe = count_bytes, .root = true

static const struct trial terminals[] = {
	{ "own", .act = use_own_terminals },
	{ "inherited", write_terminal, .amend = add_stream, .observe = count_bytes },
	{ "resize", .act = resize },
	{ "other", write_terminal, REFUSED(EACCES, WRITE, OUTSIDE), .observe = count_bytes },
	{ "chmod", chmod_terminal, REFUSED(EACCES, SETATTR, OUTSIDE) },
	{ "tiocsti", type_ahead, NO_TYPING },
	{ "tiocsti_high_bits", type_ahead, .arg = 1L << 32, NO_TYPING },
	{ "tiocsti_compat", type_ahead, .source = "32-bit", NO_TYPING },
	{ "line_discipline", set_discipline, REFUSED(EPERM, IOCTL, INTEGRITY) },
	{ "async_flag", signal_foreground, REFUSED(EPERM, IOCTL, IOCTL) },
	{ "async_ioctl", signal_foreground, .arg = true, REFUSED(EPERM, IOCTL, IOCTL) },
};

int main(int argc, char **argv)
{
	const struct suite suites[] = {
		{ "outside", TRIALS(outside), .prepare = make_outside, .root = true },
		{ "ipc", TRIALS(others), .prepare = isolate },
		{ "terminal", TRIALS(terminals), .prepare = make_terminal,
		  .spec = ENFORCING(.more_grants = devices) },
	};

	pinfold_bench_open();
	return run_suites(suites, ARRAY_SIZE(suites), argc, argv);
}
