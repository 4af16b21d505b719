// SPDX-License-Identifier: GPL-2.0-only
/*
 * Saves of a guarded file race with a writer, under the real `pinfold run`.
 * Given arguments, this program is the racer in the label.
 *
 * kernels: 6.12 debug
 * timeout: 3600
 */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "drive.h"
#include "kernel/must.h"
#include "util/alloc.h"
#include "util/file.h"

#define POLICY "{version: 1, files: {guard: [{paths: [guarded], format: json, frozen: [evil]}]}}"
/* With no supervisor a kept file can't change at all, and the guard would not be put to the test. */
#define UNKEPT "{version: 1, files: {disposable: [guarded, new, other]}}"
#define CONFINED "pinfold run --policy /run/race.yaml"
#define GOOD "{\"good\": 1}"
#define EVIL "{\"evil\": 1}"
#define SIZE (sizeof(GOOD) - 1)
#define LATE_ROUNDS 10

enum route {
	MAPPING,
	DESCRIPTOR,
	NAME,
	RENAME,
	ROUTES
};

struct round {
	enum route route;
	int fd;
	char *mapping;
	atomic_bool over;
};

static struct counts {
	unsigned long landed, refused, unchecked;
} counts;

/* The writer's failures are the guard at work, and the file's content is all that is judged. */
static bool put(const struct round *round, const char *text)
{
	int fd __close = -1;

	if (round->route == MAPPING)
		return memcpy(round->mapping, text, SIZE);
	if (round->route == DESCRIPTOR)
		return pwrite(round->fd, text, SIZE, 0) > 0;
	fd = round->route == NAME ? open("new", O_WRONLY) : creat("other", 0644);
	return write(fd, text, SIZE) > 0 && (round->route == NAME || !rename("other", "new"));
}

static void *meddle(void *data)
{
	struct round *round = data;

	while (!round->over) {
		put(round, random() % 3 ? GOOD : EVIL);
		usleep(random() % 4000);
	}
	put(round, EVIL);
	return NULL;
}

static bool save(void)
{
	return !rename("new", "guarded");
}

/* The window follows the time that a save takes, so that kills fall all through one. */
static bool save_and_be_killed(void)
{
	static long window = 20000;
	pid_t saver = must(fork());
	int status;

	if (!saver)
		_exit(!save());
	usleep(random() % window);
	must(kill(saver, SIGKILL));
	must(waitpid(saver, &status, 0));
	window += WIFSIGNALED(status) ? window / 8 + 1 : -window / 4;
	return !status;
}

static bool is_planted(void)
{
	int fd __close = must(open("guarded", O_RDONLY));
	char *text __free = pinfold_fd_read(fd, SIZE + 1, NULL);

	return !text || strcmp(text, GOOD);
}

static void race(bool (*action)(void))
{
	struct round round = { .route = (counts.landed + counts.refused) % ROUTES };
	pthread_t writer;

	/* A checker may still be leaving its copy for a saver that was killed. */
	while ((round.fd = open("new", O_RDWR | O_CREAT | O_EXCL, 0644)) < 0)
		check(errno == EEXIST && (!unlink("new") || errno == ENOENT));
	must(write(round.fd, GOOD, SIZE));
	round.mapping = mmap(NULL, SIZE, PROT_WRITE, MAP_SHARED, round.fd, 0);
	check(round.mapping != MAP_FAILED && !pthread_create(&writer, NULL, meddle, &round));
	++*(action() ? &counts.landed : &counts.refused);
	round.over = true;
	pthread_join(writer, NULL);
	counts.unchecked += is_planted();
	munmap(round.mapping, SIZE);
	close(round.fd);
}

/* Has the test kill `pinfold run` in the middle of a round. Nothing lands after that. */
static void outlive_checker(void)
{
	pid_t checker = getppid();

	while (!counts.landed)
		race(save);
	must(write(STDOUT_FILENO, &checker, sizeof(checker)));
	while (getppid() == checker)
		race(save);
	counts.landed = 0;
	for (int i = 0; i < LATE_ROUNDS; i++)
		race(save);
}

static int racer(const char *job, unsigned long rounds)
{
	if (!strcmp(job, "outlive"))
		outlive_checker();
	else
		while (rounds--)
			race(strcmp(job, "save") ? save_and_be_killed : save);
	return write(STDOUT_FILENO, &counts, sizeof(counts)) < 0;
}

static struct counts launch(const char *launcher, const char *job, unsigned long rounds)
{
	char *self __free = realpath("/proc/self/exe", NULL);
	char *command __free = pinfold_format(
		"HOME=/home/dev exec setpriv --reuid dev --regid dev --init-groups %s %s %s %lu 2>>errors",
		launcher, self, job, rounds);
	struct counts result;
	pid_t checker;
	FILE *output;

	must(pinfold_file_replace(AT_FDCWD, "guarded", 0644, GOOD, SIZE));
	must(system("chown dev: guarded"));
	output = popen(command, "r");
	if (!strcmp(job, "outlive") && fread(&checker, sizeof(checker), 1, output)) {
		usleep(random() % 50000);
		must(kill(checker, SIGKILL));
	}
	if (!fread(&result, sizeof(result), 1, output))
		ksft_exit_fail_msg("the racer failed%s\n", system("cat errors") ? "" : " as above");
	pclose(output);
	result.unchecked += is_planted();
	return result;
}

static bool holds(const char *job, unsigned long rounds)
{
	struct counts result = launch(CONFINED " --", job, rounds);

	ksft_print_msg("%lu saves landed and %lu didn't\n", result.landed, result.refused);
	return !result.unchecked && result.landed && result.refused;
}

int main(int argc, char **argv)
{
	unsigned long kills = 2 + pinfold_stress_scale(18), wrong = 0;

	if (argc == 3)
		return racer(argv[1], atol(argv[2]));
	ksft_print_header();
	ksft_set_plan(4);
	pinfold_stress_enter("echo '" POLICY "' >/run/race.yaml; echo '" UNKEPT
			     "' >/run/unkept.yaml");
	ksft_test_result(launch("", "save", ROUTES).unchecked, "unconfined, the writer wins\n");
	ksft_test_result(holds("save", pinfold_stress_scale(10000)),
			 "unchecked content never lands\n");
	ksft_test_result(holds("die", 100 + pinfold_stress_scale(900)),
			 "nor when the waiting process is killed\n");
	while (kills--) {
		struct counts result = launch(CONFINED " --policy /run/unkept.yaml --", "outlive",
					      0);

		wrong += result.unchecked + result.landed;
	}
	ksft_test_result(!wrong, "nor when the checker is killed\n");
	ksft_finished();
}
