// SPDX-License-Identifier: GPL-2.0-or-later
#include <ctype.h>
#include <getopt.h>
#include <malloc.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "loader/lifecycle.h"
#include "loader/relay.h"
#include "loader/server.h"
#include "loader/spawn.h"
#include "loader/state.h"
#include "util/clock.h"
#include "util/file.h"

#define EXIT_USAGE 2
#define BOUND_MAX (1 << 24)
#define TICK_MS 1000
#define PRUNE_EVERY_MS (24 * 60 * 60 * 1000)
#define USAGE "usage: pinfoldd [--file-size MIB] [--files N] [--user-size MIB] [--logs N] [--days N]\n"

/* The options bound the logs, and are passed on to the recorders. */
static void parse_options(int argc, char **argv)
{
	/* For a bound, getopt_long() returns the least number that it accepts: 1 or 2. */
	static const struct option options[] = { { "file-size", required_argument, NULL, 1 },
						 { "files", required_argument, NULL, 2 },
						 { "user-size", required_argument, NULL, 1 },
						 { "logs", required_argument, NULL, 1 },
						 { "days", required_argument, NULL, 1 },
						 { "help", no_argument, NULL, 'h' },
						 { "version", no_argument, NULL, 'V' },
						 {} };
	int option, index;

	pinfold_loader.bounds = json_object();
	while ((option = getopt_long(argc, argv, "h", options, &index)) == 1 || option == 2) {
		char *end;
		long value = strtol(optarg, &end, 10);

		if (*end || value < option || value > BOUND_MAX)
			errx(EXIT_USAGE, "--%s takes a number from %d to %d, not '%s'",
			     options[index].name, option, BOUND_MAX, optarg);
		json_object_set_new(pinfold_loader.bounds, options[index].name,
				    json_integer(value));
	}
	if (option == 'h' || option == 'V') {
		fputs(option == 'h' ? USAGE : "pinfoldd " PINFOLD_VERSION "\n", stdout);
		exit(EXIT_SUCCESS);
	}
	if (option != -1 || optind < argc) {
		fputs(USAGE, stderr);
		exit(EXIT_USAGE);
	}
}

/* The lock is never released: it goes with the process. */
static int claim_folders(struct pinfold_error *err)
{
	static const char *const folders[] = { PINFOLD_RUN_DIR, PINFOLD_STATE_DIR,
					       PINFOLD_LOG_DIR };
	int lock;

	if (geteuid())
		return pinfold_error_set(err, "must run as root: sudo systemctl start pinfoldd");
	umask(022);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (mkdir(folders[i], i ? 0700 : 0755) && errno != EEXIST)
			return pinfold_error_errno(err, "can't make %s", folders[i]);
	lock = open(PINFOLD_RUN_DIR "/lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB))
		return errno == EAGAIN ? pinfold_error_set(err, "already running") :
					 pinfold_error_errno(err, "can't lock " PINFOLD_RUN_DIR);
	return 0;
}

static void find_processes(struct pinfold_label *label)
{
	struct pinfold_process_status status;
	struct pinfold_error ignored;
	char *cgroup __free = NULL;

	/* If the process with the command's pid is outside the cgroup, the pid was reused. */
	label->command = pinfold_process_open(label->command.pid);
	cgroup = pinfold_process_cgroup(&label->command);
	if (!cgroup || !pinfold_cgroup_holds(&label->cgroup, cgroup))
		pinfold_process_close(&label->command);
	/* A supervisor outlives its command. A reused pid here only delays the log's end. */
	if (label->command.pidfd < 0 || pinfold_label_is_supervised(label))
		label->supervisor = pinfold_process_open(label->supervisor.pid);
	if (pinfold_process_status(&label->supervisor, &status) ||
	    status.uids[1] != label->owner->uid)
		pinfold_process_close(&label->supervisor);
	/* A stopped job may have been continued while there was no loader to tell. */
	if (label->supervisor.pidfd < 0 || !status.stopped)
		pinfold_label_resume(label, &ignored);
}

/* Takes up the labels that an earlier loader left. The state of those that are gone is removed. */
static int restore_labels(struct pinfold_error *err)
{
	DIR *folders __closedir = opendir(PINFOLD_STATE_DIR);
	struct pinfold_label_info *infos __free = NULL;
	struct dirent *folder;
	size_t count;

	if (pinfold_kernel_list(pinfold_loader.kernel, &infos, &count, err))
		return -1;
	while (folders && (folder = readdir(folders))) {
		struct pinfold_label *label;
		size_t i = 0;

		while (i < count && strcmp(infos[i].name, folder->d_name))
			i++;
		label = i < count ? pinfold_state_load(folder->d_name) : NULL;
		if (label) {
			label->id = infos[i].id;
			find_processes(label);
			pinfold_label_start(label);
		} else if (i == count && *folder->d_name != '.') {
			pinfold_state_remove(folder->d_name);
		}
	}
	pinfold_cgroup_unmake(NULL);
	return 0;
}

/* Every recorder prunes its owner's logs. Once a day, this starts one for each owner in turn. */
static void prune_next(void)
{
	static uint64_t due;
	static DIR *folders;
	struct dirent *folder;

	if (pinfold_clock_ms() < due)
		return;
	folders = folders ?: opendir(PINFOLD_LOG_DIR);
	folder = folders ? readdir(folders) : NULL;
	if (folder && isdigit(*folder->d_name)) {
		pinfold_relay_start(pinfold_owner_get(atol(folder->d_name)));
		due = pinfold_clock_ms() + TICK_MS;
	} else if (folders && !folder) {
		closedir(pinfold_take(folders));
		due = pinfold_clock_ms() + PRUNE_EVERY_MS;
	}
}

static void wake(uint64_t id, void *data __maybe_unused)
{
	pinfold_label_for_each(label)
		if (label->id && (id == label->id || id == PINFOLD_WAKE_ALL))
			pinfold_label_wake(label);
}

/* Only a command's exit sets an event's data. Other ends, such as a service's, are polled for. */
static void serve(int listener, int signals)
{
	struct epoll_event event = { .events = EPOLLIN };
	struct signalfd_siginfo termination;
	struct pinfold_label *label, *next;
	uint64_t settled = 0;

	epoll_ctl(pinfold_loader.epoll, EPOLL_CTL_ADD, listener, &event);
	epoll_ctl(pinfold_loader.epoll, EPOLL_CTL_ADD, signals, &event);
	while (read(signals, &termination, sizeof(termination)) < 0) {
		prune_next();
		if (event.data.u64 || pinfold_clock_ms() >= settled + TICK_MS) {
			for (label = TAILQ_FIRST(&pinfold_loader.labels); label; label = next) {
				next = TAILQ_NEXT(label, link);
				pinfold_relay_start(label->owner);
				pinfold_label_settle(label);
			}
			settled = pinfold_clock_ms();
		}
		event.data.u64 = 0;
		pthread_mutex_unlock(&pinfold_lock);
		epoll_wait(pinfold_loader.epoll, &event, 1, TICK_MS);
		pthread_mutex_lock(&pinfold_lock);
		if (pinfold_loader.kernel)
			pinfold_kernel_wakes(pinfold_loader.kernel, wake, NULL);
		pinfold_server_accept(listener);
	}
}

int main(int argc, char **argv)
{
	struct pinfold_error err;
	sigset_t stopping;
	int listener;

	parse_options(argc, argv);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&stopping);
	sigaddset(&stopping, SIGTERM);
	sigaddset(&stopping, SIGINT);
	sigprocmask(SIG_BLOCK, &stopping, NULL);
	pinfold_file_raise_limit();
	mallopt(M_ARENA_MAX, 1); /* one lock serialises the threads anyway */
	mallopt(M_MMAP_THRESHOLD, 128 << 10); /* or the heap keeps large requests' memory */

	pthread_mutex_lock(&pinfold_lock);
	pinfold_loader.epoll = epoll_create1(EPOLL_CLOEXEC);
	if (claim_folders(&err) || pinfold_spawn_init(&err) || pinfold_loader_connect(&err) ||
	    restore_labels(&err) || pinfold_server_listen(&listener, &err))
		errx(EXIT_FAILURE, "%s", err.text);
	sd_notify(0, "READY=1");
	serve(listener, signalfd(-1, &stopping, SFD_NONBLOCK | SFD_CLOEXEC));
	/* Labels stay in force. A socket that is left tells clients to wait for the next loader. */
	if (TAILQ_EMPTY(&pinfold_loader.labels))
		unlink(PINFOLD_SOCKET_PATH);
	return EXIT_SUCCESS;
}
