// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/scope.h"

#include <systemd/sd-bus.h>

#include "loader/owner.h"
#include "util/alloc.h"

/* systemd's own socket for root, which works early in boot and without a D-Bus daemon. */
#define ADDRESS "unix:path=/run/systemd/private"
#define OBJECT "/org/freedesktop/systemd1"
#define INTERFACE "org.freedesktop.systemd1.Manager"
#define PATIENCE_US (120 * 1000000ULL)

/* Properties that an older systemd refuses, the newest first. Each refusal leaves out one more. */
enum property {
	PROPERTY_PIDFDS, /* not in 252, which Debian 12 has */
	PROPERTY_OOM_POLICY, /* scopes have it since 253, and in the stable updates of 252 */
	PROPERTIES
};

/* Each job connects afresh, since systemd sends all its signals to every open connection. */
struct job {
	const char *unit;
	sd_bus *bus;
	sd_bus_error error;
};

/* These return a negative errno on failure, as sd-bus does. */
static int begin(struct job *job)
{
	pthread_mutex_unlock(&pinfold_lock);
	if (sd_bus_new(&job->bus) < 0 || sd_bus_set_address(job->bus, ADDRESS) < 0 ||
	    sd_bus_set_method_call_timeout(job->bus, PATIENCE_US) < 0)
		return -ENOMEM;
	return sd_bus_start(job->bus);
}

static int end(struct job *job, int result, struct pinfold_error *err)
{
	if (result < 0)
		pinfold_error_code(err, EIO, "systemd couldn't set up %s: %s", job->unit,
				   job->error.message ?: strerror(-result));
	sd_bus_error_free(&job->error);
	sd_bus_close_unref(job->bus);
	pthread_mutex_lock(&pinfold_lock);
	return result < 0 ? -1 : 0;
}

static int call_start(struct job *job, uid_t owner, const struct pinfold_process *process,
		      const struct pinfold_cgroup_limits *limits, enum property first_known)
{
	sd_bus_message *call __cleanup(sd_bus_message_unrefp) = NULL;
	char *slice __free = pinfold_format("user-%u.slice", owner);

	if (sd_bus_message_new_method_call(job->bus, &call, NULL, OBJECT, INTERFACE,
					   "StartTransientUnit") < 0 ||
	    sd_bus_message_append(call, "ss", job->unit, "fail") < 0 ||
	    sd_bus_message_open_container(call, 'a', "(sv)") < 0 ||
	    sd_bus_message_append(call, "(sv)(sv)(sv)", "Description", "s", "Pinfold label",
				  "Slice", "s", slice, "CollectMode", "s",
				  "inactive-or-failed") < 0 ||
	    (first_known <= PROPERTY_OOM_POLICY &&
	     sd_bus_message_append(call, "(sv)", "OOMPolicy", "s", "continue") < 0) ||
	    (first_known <= PROPERTY_PIDFDS ?
		     sd_bus_message_append(call, "(sv)", "PIDFDs", "ah", 1, process->pidfd) :
		     sd_bus_message_append(call, "(sv)", "PIDs", "au", 1, process->pid)) < 0 ||
	    (limits->memory &&
	     sd_bus_message_append(call, "(sv)", "MemoryMax", "t", limits->memory) < 0) ||
	    (limits->pids &&
	     sd_bus_message_append(call, "(sv)", "TasksMax", "t", limits->pids) < 0) ||
	    sd_bus_message_close_container(call) < 0 ||
	    sd_bus_message_append(call, "a(sa(sv))", 0) < 0)
		return -ENOMEM;
	sd_bus_error_free(&job->error);
	return sd_bus_call(job->bus, call, 0, &job->error, NULL);
}

static int await_job(struct job *job)
{
	for (;;) {
		sd_bus_message *signal __cleanup(sd_bus_message_unrefp) = NULL;
		int result = sd_bus_process(job->bus, &signal);
		const char *unit, *outcome;

		if (!result)
			result = sd_bus_wait(job->bus, PATIENCE_US) ?: -ETIMEDOUT;
		if (result < 0 && result != -EINTR)
			return result;
		if (signal && sd_bus_message_is_signal(signal, INTERFACE, "JobRemoved") > 0 &&
		    sd_bus_message_read(signal, "uoss", NULL, NULL, &unit, &outcome) > 0 &&
		    !strcmp(unit, job->unit))
			return strcmp(outcome, "done") ?
				       sd_bus_error_set(&job->error, SD_BUS_ERROR_FAILED, outcome) :
				       0;
	}
}

int pinfold_scope_start(const char *unit, uid_t owner, const struct pinfold_process *process,
			const struct pinfold_cgroup_limits *limits, struct pinfold_error *err)
{
	struct job job = { .unit = unit };
	enum property first_known = 0;
	int result = begin(&job);

	if (result < 0)
		return end(&job, result, err);
	do
		result = call_start(&job, owner, process, limits, first_known);
	while (first_known++ < PROPERTIES &&
	       sd_bus_error_has_name(&job.error, SD_BUS_ERROR_PROPERTY_READ_ONLY));
	return end(&job, result < 0 ? result : await_job(&job), err);
}

int pinfold_scope_limit(const char *unit, const struct pinfold_cgroup_limits *limits,
			struct pinfold_error *err)
{
	struct job job = { .unit = unit };
	int result = begin(&job);

	if (result >= 0)
		result = sd_bus_call_method(job.bus, NULL, OBJECT, INTERFACE, "SetUnitProperties",
					    &job.error, NULL, "sba(sv)", unit, true, 2, "MemoryMax",
					    "t", limits->memory ?: UINT64_MAX, "TasksMax", "t",
					    limits->pids ?: UINT64_MAX);
	return end(&job, result, err);
}
