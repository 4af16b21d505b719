// SPDX-License-Identifier: GPL-2.0-only
/*
 * A million records, while the loader is killed again and again.
 *
 * kernels: 6.12 debug
 */
#include <fcntl.h>
#include <signal.h>

#include "drive.h"

#define DENIED_EVERY 100

static volatile struct {
	unsigned long events, wrong;
	unsigned long allowance;
} *counts;

static unsigned long total;

static void make_records(void)
{
	for (; counts->events < total; counts->events++) {
		bool allowed = counts->events % DENIED_EVERY;

		while (counts->events >= counts->allowance)
			usleep(10000);
		counts->wrong += allowed != pinfold_stress_opens(AT_FDCWD,
								 allowed ? "always" : "never",
								 O_WRONLY);
	}
}

static void await_daemon(void)
{
	struct pinfold_error err;
	json_t *labels;

	while (!(labels = pinfold_control_status(&err)))
		pinfold_stress_must(err.code != ECONNREFUSED, &err);
	json_decref(labels);
}

int main(void)
{
	const unsigned long all_kills = 2 + pinfold_stress_scale(18);
	unsigned long memory;
	struct drive drive;
	struct tally tally;
	struct plan plan;

	ksft_print_header();
	ksft_set_plan(4);
	pinfold_stress_enter("touch always never");
	total = pinfold_stress_scale(1000000);
	counts = pinfold_stress_shared(sizeof(*counts));
	pinfold_plan_make(&plan, "records", "{version: 1, files: {deny: [never]}}");
	pinfold_drive_start(&drive, &plan, make_records);
	for (unsigned long kills = 1; kills <= all_kills; kills++) {
		pid_t daemon = pinfold_stress_daemon_status("\nPid:");

		/* The kill falls among records, and the label goes on while the loader is away. */
		counts->allowance = total * kills / all_kills;
		while (counts->events < counts->allowance - total / all_kills / 4)
			usleep(1000);
		pinfold_stress_must(kill(daemon, SIGKILL), NULL);
		await_daemon();
	}
	tally = pinfold_drive_finish(&drive, "/never\",\"verdict\":\"deny\"");
	memory = pinfold_stress_daemon_status("VmHWM:") + pinfold_stress_recorder_status("VmHWM:");

	ksft_print_msg(
		"%lu events and %lu kills: %lu stored, %lu in gaps; the last loader and recorder had %lu KiB\n",
		total, all_kills, tally.stored, tally.lost, memory);
	ksft_test_result(!counts->wrong, "every verdict is right\n");
	ksft_test_result(tally.stored + tally.lost == total, "each is stored once, or counted\n");
	ksft_test_result(tally.matches == (total + DENIED_EVERY - 1) / DENIED_EVERY,
			 "every denial is stored\n");
	ksft_test_result(memory < 20 << 10, "the two stay under 20 MiB\n");
	ksft_finished();
}
