// SPDX-License-Identifier: GPL-2.0-only
/*
 * Opens race with renames that change a folder's name and its parent at once.
 * A walk that mixed the old with the new would reach the opposite verdict.
 *
 * kernels: 6.12 debug
 */
#include <fcntl.h>

#include "drive.h"

static volatile struct {
	unsigned long opens, renames, wrong_allows, wrong_denials;
	bool done;
} *counts;

static int closed_folder, open_folder;

static void open_both(void)
{
	const unsigned long rounds = pinfold_stress_scale(100000);

	while (counts->opens < rounds || counts->renames < rounds / 10) {
		counts->wrong_allows += pinfold_stress_opens(closed_folder, "d/d/f", O_RDONLY);
		counts->wrong_denials += !pinfold_stress_opens(open_folder, "d/d/f", O_RDONLY);
		counts->opens += 2;
	}
	counts->done = true;
}

int main(void)
{
	struct drive drive;
	struct tally tally;
	struct plan plan;

	ksft_print_header();
	ksft_set_plan(3);
	pinfold_stress_enter("mkdir -p a/x/d/d c/x/d/d b e && touch a/x/d/d/f c/x/d/d/f");
	counts = pinfold_stress_shared(sizeof(*counts));
	closed_folder = open("a/x", O_PATH);
	open_folder = open("c/x", O_PATH);
	pinfold_plan_make(&plan, "rename", "{version: 1, files: {deny: [a/x, b/y, c/y, e/x]}}");
	pinfold_drive_start(&drive, &plan, open_both);
	for (; !counts->done; counts->renames += 4)
		pinfold_stress_must(rename("a/x", "b/y") || rename("c/x", "e/y") ||
					    rename("b/y", "a/x") || rename("e/y", "c/x"),
				    NULL);
	tally = pinfold_drive_finish(&drive, "\"deny\"");

	ksft_print_msg("%lu opens against %lu renames; %lu records stored, %lu in gaps\n",
		       counts->opens, counts->renames, tally.stored, tally.lost);
	ksft_test_result(!counts->wrong_allows, "a denied file never opens\n");
	ksft_test_result(!counts->wrong_denials, "an allowed file always opens\n");
	ksft_test_result(tally.matches + tally.lost == counts->opens / 2,
			 "each denial is counted\n");
	ksft_finished();
}
