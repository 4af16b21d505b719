// SPDX-License-Identifier: GPL-2.0-only
#include "loader/prune.h"

#include "util/alloc.h"
#include "util/places.h"

#define AGAIN_MS 100 /* records and requests get their turn between two files */
#define SOON_MS	 (10 * 1000)
#define DAILY_MS (24 * 60 * 60 * 1000)

static bool due;

static void on_pruning(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	DIR *users __closedir = opendir(PINFOLD_LOG_DIR);
	struct pinfold_strv live __strv = {};
	struct pinfold_daemon *daemon = data;
	struct dirent *user;

	due = false;
	pinfold_label_for_each(label, daemon)
		pinfold_strv_add(&live, label->writer.path);
	while (users && (user = readdir(users))) {
		char *folder __free = pinfold_format(PINFOLD_LOG_DIR "/%s", user->d_name);

		if (*user->d_name != '.')
			due |= pinfold_retention_apply(&daemon->retention, folder, &live);
	}
	pinfold_timer_set(daemon->pruning, due ? AGAIN_MS : DAILY_MS);
}

void pinfold_prune_rotated(struct pinfold_label *label)
{
	struct pinfold_daemon *daemon = label->daemon;
	struct pinfold_error err;
	int thinned;

	do
		thinned = pinfold_retention_thin(&daemon->retention, label->writer.path,
						 daemon->rotation.files - 1, &err);
	while (thinned > 0);
	/* The file stays whole, and the next rotation tries again. */
	if (thinned < 0)
		pinfold_warn("%s: %s", label->key, err.text);
	pinfold_prune_soon(daemon);
}

void pinfold_prune_soon(struct pinfold_daemon *daemon)
{
	if (!daemon->pruning)
		daemon->pruning = pinfold_must(evtimer_new(daemon->base, on_pruning, daemon));
	if (!due)
		pinfold_timer_set(daemon->pruning, SOON_MS);
	due = true;
}
