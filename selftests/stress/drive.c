// SPDX-License-Identifier: GPL-2.0-only
#include "drive.h"

#include <pwd.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "audit/files.h"
#include "audit/log.h"
#include "util/alloc.h"
#include "util/file.h"
#include "util/text.h"

unsigned long pinfold_stress_scale(unsigned long full)
{
	return MAX(full * atof(getenv("PINFOLD_SCALE") ?: "100") / 100, 1);
}

void pinfold_stress_must(int failed, const struct pinfold_error *err)
{
	if (failed)
		ksft_exit_fail_msg("%s\n", err ? err->text : strerror(errno));
}

void pinfold_stress_enter(const char *script)
{
	char workspace[] = "/home/dev/stress.XXXXXX";

	pinfold_stress_must(!mkdtemp(workspace) || chdir(workspace) || system(script) ||
				    system("chown -R dev: ."),
			    NULL);
}

void *pinfold_stress_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	pinfold_stress_must(memory == MAP_FAILED, NULL);
	return memory;
}

bool pinfold_stress_opens(int dir, const char *path, int flags)
{
	int fd __close = openat(dir, path, flags);

	pinfold_stress_must(fd < 0 && errno != EACCES, NULL);
	return fd >= 0;
}

static unsigned long status_of(const char *pid_command, const char *field)
{
	char *command __free = pinfold_format("cat /proc/$(%s)/status", pid_command);
	FILE *status = popen(command, "r");
	char *text __free = pinfold_fd_read(fileno(status), 1 << 16, NULL);

	pinfold_stress_must(pclose(status) || !strstr(text, field), NULL);
	return strtoul(strstr(text, field) + strlen(field), NULL, 10);
}

unsigned long pinfold_stress_daemon_status(const char *field)
{
	return status_of("systemctl show --value -p MainPID pinfoldd", field);
}

unsigned long pinfold_stress_recorder_status(const char *field)
{
	return status_of("pgrep -u pinfold -f 'pinfold-recorder 0$'", field);
}

void pinfold_plan_make(struct plan *plan, const char *name, const char *yaml)
{
	char *path __free = pinfold_format("/run/%s.yaml", name);
	struct pinfold_strv policies __strv = {};
	const struct pinfold_setup_options options = { .purpose = PINFOLD_PURPOSE_LOAD,
						       .policies = &policies,
						       .workspace = ".",
						       .user = "dev" };
	struct pinfold_error err;

	*plan = (struct plan){ .launch.stem = name, .launch.policy = &plan->policy };
	pinfold_strv_add(&policies, path);
	pinfold_stress_must(pinfold_file_replace(AT_FDCWD, path, 0644, yaml, strlen(yaml)), NULL);
	pinfold_stress_must(pinfold_setup_prepare(&plan->setup, &options, &err) ||
				    pinfold_setup_compile(&plan->setup, NULL, &err),
			    &err);
	plan->policy = pinfold_generation_for_loader(&plan->setup.generation);
	plan->launch.about = pinfold_setup_about(&plan->setup);
}

void pinfold_drive_start(struct drive *drive, const struct plan *plan, void (*body)(void))
{
	uid_t dev = getpwnam("dev")->pw_uid;
	struct pinfold_error err;
	int gate[2];
	char go;

	pinfold_stress_must(pipe(gate), NULL);
	drive->child = fork();
	if (!drive->child) {
		if (close(gate[1]) || read(gate[0], &go, 1) != 1 || setuid(dev))
			_exit(EXIT_FAILURE);
		body();
		_exit(EXIT_SUCCESS);
	}
	pinfold_stress_must(pinfold_control_start(&plan->launch, drive->child, &drive->label, &err),
			    &err);
	pinfold_stress_must(write(gate[1], "", 1) != 1 || close(gate[0]) || close(gate[1]), NULL);
}

static unsigned long number_after(const char *line, const char *key)
{
	const char *at = strstr(line, key);

	return at ? strtoul(at + strlen(key), NULL, 10) : 0;
}

/* The files are read as they are, so that the reader can't make up for a fault in them. */
static bool count_file(struct tally *tally, const char *path, const char *match)
{
	FILE *file __fclose = fopen(path, "re");
	char *line __free = NULL;
	size_t size = 0;

	pinfold_stress_must(!file, NULL);
	while (getline(&line, &size, file) > 0) {
		const char *op = strstr(line, "\"op\":");

		if (!op || !pinfold_text_starts(line, "{\"v\":1,") ||
		    !pinfold_text_ends(op, "}\n") || strstr(line + 1, "{\"v\":"))
			ksft_exit_fail_msg("%s has a torn line: %s", path, line);
		if (pinfold_text_starts(op, "\"op\":\"gap\""))
			tally->lost += number_after(op, "\"count\":");
		else if (!pinfold_text_starts(op, "\"op\":\"start\""))
			tally->stored++;
		if (number_after(line, "\"seq\":") != tally->stored + tally->lost)
			ksft_exit_fail_msg("%s is out of step at: %s", path, line);
		tally->matches += !!strstr(op, match);
		if (pinfold_text_starts(op, "\"op\":\"end\""))
			return tally->stored--;
	}
	return false;
}

struct tally pinfold_drive_finish(struct drive *drive, const char *match)
{
	struct pinfold_segments segments __segments = {};
	struct tally tally = {};
	char *path __free = NULL;
	struct pinfold_error err;
	int status;

	if (waitpid(drive->child, &status, 0) < 0 || status)
		ksft_exit_fail_msg("the command of %s failed\n", drive->label.name);
	while (pinfold_control_finish(&drive->label, &err))
		pinfold_stress_must(err.code != ETIMEDOUT, &err);
	path = pinfold_log_find(drive->label.name, &err);
	pinfold_stress_must(!path, &err);
	segments = pinfold_segments_list(path);
	for (size_t i = 0; i < segments.count; i++) {
		char *segment __free = pinfold_segment_path(path, segments.numbers[i]);

		count_file(&tally, segment, match);
	}
	if (!count_file(&tally, path, match))
		ksft_exit_fail_msg("%s has no end\n", path);
	return tally;
}
