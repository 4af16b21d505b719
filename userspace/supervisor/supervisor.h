/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The supervisor is `pinfold run` while the command runs. It stays outside the label, and its
 * parts share one event loop. This file only makes the parts and connects them.
 *
 * Call the functions in the order in which they are declared. After a failure, go on with
 * pinfold_supervisor_stop().
 */
#ifndef PINFOLD_SUPERVISOR_SUPERVISOR_H
#define PINFOLD_SUPERVISOR_SUPERVISOR_H

#include "supervisor/command.h"
#include "supervisor/lending.h"
#include "supervisor/logins.h"
#include "survey/generation.h"

struct pinfold_supervisor;

/* All of this is borrowed for as long as the supervisor lasts. */
struct pinfold_supervisor_config {
	const struct pinfold_setup_options *options; /* for a reload */
	const struct pinfold_context *context;
	struct pinfold_generation *generation; /* replaced by each live change */
	const struct pinfold_strv *secrets;
	struct pinfold_logins *logins;
	struct pinfold_lending *lending; /* opened before the start */
	bool ask;
	bool notify; /* nobody may read the summary, so the desktop is told that there is one */
};

/* Opens the sockets that the label's table and its "start" record must name. */
struct pinfold_supervisor *pinfold_supervisor_new(const struct pinfold_supervisor_config *config,
						  struct pinfold_error *err);

/* What every table of the run is compiled with. It holds the proxy's port. */
const struct pinfold_compile_options *
pinfold_supervisor_compile_options(const struct pinfold_supervisor *supervisor);

/* The name of the socket that takes requests. */
const char *pinfold_supervisor_socket(const struct pinfold_supervisor *supervisor);

/* Starts the parts that need the label. The command must not run unless this succeeds. */
int pinfold_supervisor_start(struct pinfold_supervisor *supervisor,
			     const struct pinfold_control_label *label,
			     struct pinfold_command_process *command, const char *command_line,
			     struct pinfold_error *err);

/* Returns when the command has ended. */
int pinfold_supervisor_run(struct pinfold_supervisor *supervisor, struct pinfold_error *err);

/* Stops serving, and has the parts write their last records. Call it before the label ends. */
void pinfold_supervisor_stop(struct pinfold_supervisor *supervisor);

/*
 * Call it after the label has ended. Completes the kept versions, and prints the closing summary.
 * Returns the run's folder in the store, or NULL if the label changed nothing that is kept.
 */
const char *pinfold_supervisor_conclude(const struct pinfold_supervisor *supervisor, bool discards);

void pinfold_supervisor_free(struct pinfold_supervisor *supervisor);

#endif
