// SPDX-License-Identifier: GPL-2.0-only
/*
 * Runs a command as a user. Prints the instructions that the whole machine ran meanwhile, daemons
 * included, the nanoseconds for which it was idle, and the command's peak memory in KiB.
 */
#include <err.h>
#include <grp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

struct times {
	long long busy, idle;
};

/* The clock goes on while the only processor is idle. */
static struct times read_times(void)
{
	FILE *timers = fopen("/proc/timer_list", "re");
	long long idle = 0, part;
	struct timespec now;
	char line[256];

	if (!timers)
		err(1, "/proc/timer_list");
	clock_gettime(CLOCK_MONOTONIC, &now);
	while (fgets(line, sizeof(line), timers))
		if (sscanf(line, " .idle_sleeptime : %lld", &part) == 1 ||
		    sscanf(line, " .iowait_sleeptime : %lld", &part) == 1)
			idle += part;
	fclose(timers);
	if (!idle)
		errx(1, "this kernel doesn't tell its idle time");
	return (struct times){ now.tv_sec * 1000000000LL + now.tv_nsec - idle, idle };
}

int main(int argc, char **argv)
{
	struct times before, after;
	long long overhead;
	struct rusage usage;
	int status;

	if (argc < 3)
		errx(2, "usage: count UID COMMAND...");
	overhead = read_times().busy;
	before = read_times();
	overhead = before.busy - overhead;
	if (!fork()) {
		if (!setgroups(0, NULL) && !setgid(atoi(argv[1])) && !setuid(atoi(argv[1])))
			execvp(argv[2], argv + 2);
		err(127, "%s", argv[2]);
	}
	if (wait4(-1, &status, 0, &usage) < 0 || status)
		errx(1, "%s failed", argv[2]);
	after = read_times();
	printf("\n%lld %lld %ld\n", after.busy - before.busy - overhead, after.idle - before.idle,
	       usage.ru_maxrss);
	return 0;
}
