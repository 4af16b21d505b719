// SPDX-License-Identifier: GPL-2.0-only
#include "loader/scope.h"

#include <poll.h>
#include <string.h>
#include <systemd/sd-bus.h>

#include "util/alloc.h"

/* systemd's own socket for root, which works early in boot and without a D-Bus daemon. */
#define ADDRESS	  "unix:path=/run/systemd/private"
#define OBJECT	  "/org/freedesktop/systemd1"
#define INTERFACE "org.freedesktop.systemd1.Manager"

#define SILENCE_SECONDS 120

/* Properties that an older systemd refuses, the newest first. Each refusal leaves out one more. */
enum property {
	PROPERTY_PIDFDS, /* not in 252, which Debian 12 has */
	PROPERTY_OOM_POLICY, /* scopes have it since 253, and in the stable updates of 252 */
	PROPERTIES
};

/* Each has a connection of its own: systemd tells every open one of all that it does. */
struct job {
	struct pinfold_scope scope;
	struct event_base *base;
	sd_bus *bus;
	int (*call)(struct job *job); /* to be made once the connection is up */
	enum property first_known;
	bool finished;
	bool failed;
	struct pinfold_error err;
};

static int fail(struct job *job, const char *why)
{
	job->finished = job->failed = true;
	pinfold_error_code(&job->err, EIO, "systemd couldn't set up %s: %s", job->scope.unit, why);
	return 0;
}

static int new_call(struct job *job, const char *method, sd_bus_message **message)
{
	return sd_bus_message_new_method_call(job->bus, message, NULL, OBJECT, INTERFACE, method);
}

static int add_limits(sd_bus_message *message, const struct pinfold_cgroup_limits *limits, bool all)
{
	int result = 0;

	if (all || limits->memory)
		result = sd_bus_message_append(message, "(sv)", "MemoryMax", "t",
					       limits->memory ?: UINT64_MAX);
	if (result >= 0 && (all || limits->pids))
		result = sd_bus_message_append(message, "(sv)", "TasksMax", "t",
					       limits->pids ?: UINT64_MAX);
	return result;
}

static int add_process(sd_bus_message *message, const struct job *job)
{
	const struct pinfold_process *process = job->scope.process;

	if (job->first_known <= PROPERTY_OOM_POLICY &&
	    sd_bus_message_append(message, "(sv)", "OOMPolicy", "s", "continue") < 0)
		return -1;
	if (job->first_known <= PROPERTY_PIDFDS)
		return sd_bus_message_append(message, "(sv)", "PIDFDs", "ah", 1, process->pidfd);
	return sd_bus_message_append(message, "(sv)", "PIDs", "au", 1, process->pid);
}

static int on_started(sd_bus_message *reply, void *data, sd_bus_error *unused);

static int call_start(struct job *job)
{
	sd_bus_message *message __cleanup(sd_bus_message_unrefp) = NULL;
	char *slice __free = pinfold_format("user-%u.slice", job->scope.owner);

	if (new_call(job, "StartTransientUnit", &message) < 0 ||
	    sd_bus_message_append(message, "ss", job->scope.unit, "fail") < 0 ||
	    sd_bus_message_open_container(message, 'a', "(sv)") < 0 ||
	    sd_bus_message_append(message, "(sv)(sv)(sv)", "Description", "s", "Pinfold label",
				  "Slice", "s", slice, "CollectMode", "s",
				  "inactive-or-failed") < 0 ||
	    add_process(message, job) < 0 || add_limits(message, &job->scope.limits, false) < 0 ||
	    sd_bus_message_close_container(message) < 0 ||
	    sd_bus_message_append(message, "a(sa(sv))", 0) < 0 ||
	    sd_bus_call_async(job->bus, NULL, message, on_started, job, UINT64_MAX) < 0)
		return fail(job, "the request couldn't be sent");
	return 0;
}

static int on_started(sd_bus_message *reply, void *data, sd_bus_error *unused __maybe_unused)
{
	const sd_bus_error *error = sd_bus_message_get_error(reply);
	struct job *job = data;

	if (job->first_known < PROPERTIES &&
	    sd_bus_error_has_name(error, SD_BUS_ERROR_PROPERTY_READ_ONLY)) {
		job->first_known++;
		return call_start(job);
	}
	return error ? fail(job, error->message ?: error->name) : 0;
}

static int on_job_removed(sd_bus_message *signal, void *data, sd_bus_error *unused __maybe_unused)
{
	const char *unit, *result;
	struct job *job = data;

	if (sd_bus_message_read(signal, "uoss", NULL, NULL, &unit, &result) < 0 ||
	    strcmp(unit, job->scope.unit))
		return 0;
	job->finished = true;
	return strcmp(result, "done") ? fail(job, result) : 0;
}

static void on_ready(evutil_socket_t fd __maybe_unused, short what, void *data)
{
	struct timeval silence = { .tv_sec = SILENCE_SECONDS };
	struct job *job = data;
	int result = 1;

	while (!job->finished && result > 0) {
		/* Passing a descriptor any sooner would make sd-bus wait for the handshake. */
		if (job->call && sd_bus_is_ready(job->bus) > 0)
			pinfold_take(job->call)(job);
		result = sd_bus_process(job->bus, NULL);
	}
	if (!job->finished && (result < 0 || what & EV_TIMEOUT))
		fail(job, strerror(result < 0 ? -result : ETIMEDOUT));
	if (!job->finished &&
	    event_base_once(job->base, sd_bus_get_fd(job->bus),
			    sd_bus_get_events(job->bus) & POLLOUT ? EV_READ | EV_WRITE : EV_READ,
			    on_ready, job, &silence))
		fail(job, "its answer can't be waited for");
	if (job->finished) {
		sd_bus_close_unref(job->bus);
		job->scope.done(job->failed ? &job->err : NULL, job->scope.data);
		free(job);
	}
}

static void on_begin(evutil_socket_t fd, short what __maybe_unused, void *data)
{
	on_ready(fd, 0, data);
}

static void begin(struct event_base *base, const struct pinfold_scope *scope,
		  int (*call)(struct job *job))
{
	struct job *job = pinfold_alloc(1, sizeof(*job));
	int result;

	*job = (struct job){ .scope = *scope, .base = base, .call = call };
	result = sd_bus_new(&job->bus);
	if (result >= 0)
		result = sd_bus_set_address(job->bus, ADDRESS);
	if (result >= 0)
		result = sd_bus_start(job->bus);
	if (result < 0)
		fail(job, strerror(-result));
	event_base_once(base, -1, EV_TIMEOUT, on_begin, job, NULL);
}

static int watch_and_start(struct job *job)
{
	if (sd_bus_match_signal(job->bus, NULL, NULL, OBJECT, INTERFACE, "JobRemoved",
				on_job_removed, job) < 0)
		return fail(job, "its jobs can't be watched");
	return call_start(job);
}

void pinfold_scope_start(struct event_base *base, const struct pinfold_scope *scope)
{
	begin(base, scope, watch_and_start);
}

static int on_limited(sd_bus_message *reply, void *data, sd_bus_error *unused __maybe_unused)
{
	const sd_bus_error *error = sd_bus_message_get_error(reply);
	struct job *job = data;

	job->finished = true;
	return error ? fail(job, error->message ?: error->name) : 0;
}

static int call_limit(struct job *job)
{
	sd_bus_message *message __cleanup(sd_bus_message_unrefp) = NULL;

	if (new_call(job, "SetUnitProperties", &message) < 0 ||
	    sd_bus_message_append(message, "sb", job->scope.unit, true) < 0 ||
	    sd_bus_message_open_container(message, 'a', "(sv)") < 0 ||
	    add_limits(message, &job->scope.limits, true) < 0 ||
	    sd_bus_message_close_container(message) < 0 ||
	    sd_bus_call_async(job->bus, NULL, message, on_limited, job, UINT64_MAX) < 0)
		return fail(job, "the request couldn't be sent");
	return 0;
}

void pinfold_scope_limit(struct event_base *base, const struct pinfold_scope *scope)
{
	begin(base, scope, call_limit);
}
