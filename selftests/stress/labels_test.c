// SPDX-License-Identifier: GPL-2.0-only
/*
 * A thousand labels at once.
 *
 * kernels: 6.12 debug
 */
#include <fcntl.h>

#include "drive.h"
#include "util/alloc.h"

static int barrier[2];

static void wait_then_try(void)
{
	char none;

	close(barrier[1]);
	if (read(barrier[0], &none, 1) || !pinfold_stress_opens(AT_FDCWD, "always", O_RDONLY) ||
	    pinfold_stress_opens(AT_FDCWD, "never", O_RDONLY))
		_exit(EXIT_FAILURE);
}

static size_t count_labels(unsigned long *bytes)
{
	struct pinfold_error err;
	json_auto_t *labels = pinfold_control_status(&err);
	json_t *label;
	size_t i;

	pinfold_stress_must(!labels, &err);
	json_array_foreach(labels, i, label)
		*bytes += json_integer_value(json_object_get(label, "bytes"));
	return json_array_size(labels);
}

int main(void)
{
	const unsigned long count = pinfold_stress_scale(1000);
	struct drive *drives = pinfold_alloc(count, sizeof(*drives));
	unsigned long bytes = 0, right = 0;
	struct plan plan;

	ksft_print_header();
	ksft_set_plan(4);
	pinfold_stress_enter("touch always never");
	pinfold_stress_must(pipe(barrier), NULL);
	pinfold_plan_make(&plan, "many", "{version: 1, files: {deny: [never]}}");
	for (size_t i = 0; i < count; i++)
		pinfold_drive_start(&drives[i], &plan, wait_then_try);
	ksft_test_result(count_labels(&bytes) == count, "they all run\n");
	ksft_print_msg("%lu labels: %lu KiB of kernel memory each, and the daemon has %lu KiB\n",
		       count, bytes / count / 1024, pinfold_stress_daemon_status("VmRSS:"));
	pinfold_stress_must(system("systemctl restart pinfoldd"), NULL);
	ksft_test_result(count_labels(&bytes) == count, "a new daemon takes them all up\n");

	close(barrier[1]);
	for (size_t i = 0; i < count; i++) {
		struct tally tally = pinfold_drive_finish(&drives[i],
							  "/never\",\"verdict\":\"deny\"");

		right += tally.stored == 1 && tally.matches == 1 && !tally.lost;
	}
	ksft_test_result(right == count, "each log has its own denial, and nothing else\n");
	ksft_test_result(!count_labels(&bytes) && !system("grep -qx 0 /sys/module/pinfold/refcnt"),
			 "none is left\n");
	ksft_finished();
}
