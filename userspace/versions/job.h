/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The state that restore.c, replaced.c and put.c share while they carry out a plan. */
#ifndef PINFOLD_VERSIONS_JOB_H
#define PINFOLD_VERSIONS_JOB_H

#include "versions/plan.h"

enum pinfold_method {
	PINFOLD_METHOD_REPLACE, /* take away what is there, and put the kept version in its place */
	PINFOLD_METHOD_CHMOD, /* the very file or a folder is there, with another mode */
	PINFOLD_METHOD_REWRITE, /* write into the file, so that its other names change too */
	PINFOLD_METHOD_MOVE, /* rename the kept file's holder, with no detour through the store */
};

/* What is done about one of the account's changes. */
struct pinfold_task {
	struct pinfold_change *change;
	bool active; /* it is being restored, and that hasn't failed */
	enum pinfold_method method;
	bool moves_away; /* another task's MOVE takes the file that is there */
};

struct pinfold_job {
	struct pinfold_account *account;
	struct pinfold_task *tasks; /* one for each change */
	uint64_t bytes; /* of the run's contents */
	void (*progress)(void *data); /* called for each path that is kept or put back */
	void *data;
};

static inline struct pinfold_task *pinfold_job_task(const struct pinfold_job *job,
						    const struct pinfold_change *change)
{
	return &job->tasks[change - job->account->changes];
}

#endif
