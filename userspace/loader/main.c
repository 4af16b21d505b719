// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>

#include "loader/drain.h"
#include "loader/prune.h"
#include "loader/requests.h"
#include "loader/state.h"
#include "util/alloc.h"
#include "util/cgroupfs.h"
#include "util/file.h"
#include "util/places.h"

#define EXIT_USAGE 2
#define MIB	   (1 << 20)
#define DAY	   (24 * 60 * 60)

static int print_help(int status)
{
	fputs("usage: pinfoldd [--file-size MIB] [--files N] [--user-size MIB] [--logs N] [--days N]\n",
	      status ? stderr : stdout);
	return status;
}

static long parse_count(const char *option, long least)
{
	const long most = 1 << 24;
	char *end;
	long value = strtol(optarg, &end, 10);

	if (!*end && value >= least && value <= most)
		return value;
	pinfold_warn("--%s takes a number from %ld to %ld, not '%s'", option, least, most, optarg);
	exit(EXIT_USAGE);
}

static void parse_options(struct pinfold_daemon *daemon, int argc, char **argv)
{
	static const struct option options[] = { { "file-size", required_argument, NULL, 's' },
						 { "files", required_argument, NULL, 'f' },
						 { "user-size", required_argument, NULL, 'u' },
						 { "logs", required_argument, NULL, 'l' },
						 { "days", required_argument, NULL, 'd' },
						 { "help", no_argument, NULL, 'h' },
						 { "version", no_argument, NULL, 'V' },
						 {} };
	int option;

	while ((option = getopt_long(argc, argv, "h", options, NULL)) != -1) {
		switch (option) {
		case 's':
			daemon->rotation.file_size = parse_count("file-size", 1) * MIB;
			break;
		case 'f':
			daemon->rotation.files = parse_count("files", 2);
			break;
		case 'u':
			daemon->retention.size = parse_count("user-size", 1) * MIB;
			break;
		case 'l':
			daemon->retention.logs = parse_count("logs", 1);
			break;
		case 'd':
			daemon->retention.seconds = parse_count("days", 1) * DAY;
			break;
		case 'V':
			puts("pinfoldd " PINFOLD_VERSION);
			exit(EXIT_SUCCESS);
		default:
			exit(print_help(option == 'h' ? EXIT_SUCCESS : EXIT_USAGE));
		}
	}
	if (optind < argc)
		exit(print_help(EXIT_USAGE));
}

/* The lock is never released: it goes with the process. */
static int claim_folders(struct pinfold_error *err)
{
	static const char *const folders[] = { PINFOLD_RUN_DIR, PINFOLD_LOG_DIR };
	int lock;

	if (geteuid())
		return pinfold_error_set(err, "must run as root: sudo systemctl start pinfoldd");
	umask(022);
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
		if (mkdir(folders[i], 0755) && errno != EEXIST)
			return pinfold_error_errno(err, "can't make %s", folders[i]);
	lock = open(PINFOLD_RUN_DIR "/lock", O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB))
		return errno == EWOULDBLOCK ?
			       pinfold_error_set(err, "already running") :
			       pinfold_error_errno(err, "can't lock " PINFOLD_RUN_DIR);
	return 0;
}

static void on_stop(evutil_socket_t signal __maybe_unused, short what __maybe_unused, void *base)
{
	event_base_loopbreak(base);
}

static int serve(struct pinfold_daemon *daemon, struct pinfold_error *err)
{
	struct event *terminate __cleanup(pinfold_event_drop) =
		pinfold_must(evsignal_new(daemon->base, SIGTERM, on_stop, daemon->base));
	struct event *interrupt __cleanup(pinfold_event_drop) =
		pinfold_must(evsignal_new(daemon->base, SIGINT, on_stop, daemon->base));

	evsignal_add(terminate, NULL);
	evsignal_add(interrupt, NULL);
	if (claim_folders(err) || pinfold_cgroupfs_check(err) ||
	    pinfold_drain_connect(daemon, err) || pinfold_state_restore(daemon, err) ||
	    pinfold_server_start(daemon, pinfold_requests_handle, err))
		return -1;
	pinfold_prune_soon(daemon);
	sd_notify(0, "READY=1");
	if (event_base_dispatch(daemon->base) < 0)
		return pinfold_error_errno(err, "the event loop failed");
	/* A socket that is left behind tells clients to wait for the next daemon. */
	if (TAILQ_EMPTY(&daemon->labels))
		unlink(PINFOLD_SOCKET_PATH);
	return 0;
}

/* The coarse clock would stretch a wait of one millisecond to a whole tick. */
static struct event_base *new_base(void)
{
	struct event_config *config = pinfold_must(event_config_new());
	struct event_base *base;

	event_config_set_flag(config, EVENT_BASE_FLAG_PRECISE_TIMER);
	base = pinfold_must(event_base_new_with_config(config));
	event_config_free(config);
	return base;
}

int main(int argc, char **argv)
{
	struct pinfold_daemon daemon = {
		.labels = TAILQ_HEAD_INITIALIZER(daemon.labels),
		.rotation = { .file_size = 32 * MIB, .files = 15 },
		.retention = { .size = 2048L * MIB, .logs = 10000, .seconds = 90 * DAY },
	};
	struct pinfold_error err;
	int status;

	parse_options(&daemon, argc, argv);
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	pinfold_file_raise_limit();

	daemon.base = new_base();
	status = serve(&daemon, &err) ? pinfold_error_print(&err) : EXIT_SUCCESS;

	/* Labels stay in force, and their records wait in the kernel for the next daemon. */
	pinfold_server_stop();
	while (!TAILQ_EMPTY(&daemon.labels))
		pinfold_label_free(TAILQ_FIRST(&daemon.labels));
	pinfold_drain_disconnect(&daemon);
	pinfold_event_drop(&daemon.pruning);
	event_base_free(daemon.base);
	return status;
}
