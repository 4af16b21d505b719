// SPDX-License-Identifier: GPL-2.0-only
#include "loader/label.h"

#include <sys/param.h>

#include "loader/drain.h"
#include "loader/freezer.h"
#include "loader/state.h"
#include "detect/detector.h"
#include "rules/policy.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/places.h"
#include "util/text.h"

/* How often, at the least, a label that may be about to end is looked at. */
#define SETTLING_MS_MAX 2000

static void on_settling(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_label *label = data;
	struct pinfold_error err;

	if (pinfold_label_settle(label, &err) > 0)
		return;
	label->settling_ms = MIN(2 * label->settling_ms + 1, SETTLING_MS_MAX);
	pinfold_timer_set(label->settling, label->settling_ms);
}

static void on_command_exit(evutil_socket_t fd, short what, void *data)
{
	struct pinfold_label *label = data;

	label->ending = true;
	on_settling(fd, what, label);
}

struct pinfold_label *pinfold_label_new(struct pinfold_daemon *daemon, uid_t owner,
					const char *name)
{
	struct pinfold_label *label = pinfold_alloc(1, sizeof(*label));

	label->daemon = daemon;
	label->owner = owner;
	label->name = pinfold_strdup(name);
	label->key = pinfold_format("%u.%s", owner, name);
	label->command.pidfd = -1;
	label->supervisor.pidfd = -1;
	label->settling = pinfold_must(evtimer_new(daemon->base, on_settling, label));
	pinfold_writer_init(&label->writer, PINFOLD_LOG_DIR, owner, name);
	TAILQ_INSERT_TAIL(&daemon->labels, label, link);
	return label;
}

void pinfold_label_free(struct pinfold_label *label)
{
	TAILQ_REMOVE(&label->daemon->labels, label, link);
	pinfold_event_drop(&label->exit);
	pinfold_event_drop(&label->settling);
	pinfold_event_drop(&label->draining);
	pinfold_event_drop(&label->supervisor_check);
	pinfold_process_close(&label->command);
	pinfold_process_close(&label->supervisor);
	pinfold_writer_clear(&label->writer);
	pinfold_strv_clear(&label->secrets);
	pinfold_detector_free(label->detector);
	json_decref(label->detections);
	json_decref(label->about);
	free(label->cgroup.path);
	free(label->key);
	free(label->name);
	free(label);
}

void pinfold_label_discard(struct pinfold_label *label)
{
	if (label->command.pid && label->cgroup.path)
		pinfold_cgroup_unmake(&label->cgroup);
	pinfold_state_remove(label);
	pinfold_label_free(label);
}

struct pinfold_label *pinfold_label_by_id(struct pinfold_daemon *daemon, uint64_t id)
{
	pinfold_label_for_each(label, daemon)
		if (label->id && label->id == id)
			return label;
	return NULL;
}

struct pinfold_label *pinfold_label_by_name(struct pinfold_daemon *daemon, uid_t owner,
					    const char *name)
{
	pinfold_label_for_each(label, daemon)
		if (label->owner == owner && !strcmp(label->name, name))
			return label;
	return NULL;
}

bool pinfold_label_encloses(struct pinfold_daemon *daemon, const struct pinfold_process *process)
{
	char *path __free = pinfold_process_cgroup(process);

	pinfold_label_for_each(label, daemon)
		if (path && label->id && pinfold_cgroup_holds(&label->cgroup, path))
			return true;
	return !path;
}

void pinfold_label_watch(struct pinfold_label *label)
{
	pinfold_drain_start(label);
	if (label->command.pidfd >= 0) {
		label->exit = pinfold_must(event_new(label->daemon->base, label->command.pidfd,
						     EV_READ, on_command_exit, label));
		if (!event_add(label->exit, NULL))
			return;
	}
	label->ending = label->command.pid;
	pinfold_timer_set(label->settling, 0);
}

/* A label outlives its cgroup while its last records wait to be stored. */
static int kill_all(struct pinfold_label *label, struct pinfold_error *err)
{
	if (!pinfold_cgroup_set(&label->cgroup, "cgroup.kill", "1", err))
		return 0;
	return err->code == ENOENT || err->code == ENODEV ? 0 : -1;
}

/* Returns 1 once nothing is left of a run, and nothing can join it: root owns the cgroup. */
static int empty_out(struct pinfold_label *label, struct pinfold_error *err)
{
	int populated = pinfold_cgroup_is(&label->cgroup, "populated");

	if (populated < 0)
		return pinfold_error_errno(err, "can't look into %s", label->cgroup.path);
	if (populated)
		return kill_all(label, err);
	return pinfold_kernel_unbind(label->daemon->kernel, label->id, err) ?: 1;
}

int pinfold_label_settle(struct pinfold_label *label, struct pinfold_error *err)
{
	struct pinfold_kernel *kernel = label->daemon->kernel;
	struct pinfold_label_info info;
	int done;

	if (pinfold_kernel_get(kernel, label->id, &info, err)) {
		if (err->code != ENOENT)
			return -1;
		pinfold_warn("%s was destroyed behind the daemon's back", label->key);
		pinfold_label_discard(label);
		return 1;
	}
	done = !!(info.state & PINFOLD_STATE_ENDED);
	if (!done && label->ending)
		done = empty_out(label, err);
	/* The supervisor records what it refuses of the files that the command left open. */
	if (done > 0 && pinfold_process_lives(&label->supervisor))
		return 0;
	if (done > 0)
		done = pinfold_drain_finish(label, err);
	if (done <= 0)
		return done;
	if (pinfold_kernel_destroy(kernel, label->id, err))
		return -1;
	pinfold_label_discard(label);
	return 1;
}

int pinfold_label_note(struct pinfold_label *label, json_t *fields, struct pinfold_error *err)
{
	char *text __free = pinfold_must(json_dumps(fields, JSON_COMPACT));

	json_decref(fields);
	return pinfold_kernel_note(label->daemon->kernel, label->id, text, PINFOLD_VERDICT_ALLOW,
				   err);
}

static int apply(struct pinfold_label *label, enum pinfold_request_kind kind,
		 struct pinfold_error *err)
{
	switch (kind) {
	case PINFOLD_REQUEST_UNLOAD:
		/* Without its label, no command here could thaw the cgroup. */
		pinfold_freezer_freeze(label, false, err);
		return pinfold_kernel_unbind(label->daemon->kernel, label->id, err);
	case PINFOLD_REQUEST_FREEZE:
		return pinfold_freezer_freeze(label, true, err);
	case PINFOLD_REQUEST_THAW:
		return pinfold_freezer_freeze(label, false, err);
	case PINFOLD_REQUEST_KILL:
		return kill_all(label, err);
	case PINFOLD_REQUEST_CUT:
		return pinfold_kernel_cut(label->daemon->kernel, label->id, err);
	default:
		return pinfold_error_code(err, EINVAL, "that is no action on a label");
	}
}

int pinfold_label_act(struct pinfold_label *label, enum pinfold_request_kind kind, json_t *fields,
		      struct pinfold_error *err)
{
	struct pinfold_error unrecorded;

	if (apply(label, kind, err)) {
		json_decref(fields);
		return -1;
	}
	json_object_set_new(fields, "op", json_string(pinfold_request_name(kind)));
	if (pinfold_label_note(label, fields, &unrecorded))
		pinfold_warn("%s: %s", label->key, unrecorded.text);
	return 0;
}

bool pinfold_label_is_supervised(const struct pinfold_label *label)
{
	struct pinfold_process_status status;

	return label->command.pid && !pinfold_process_status(&label->command, &status) &&
	       status.parent == label->supervisor.pid;
}

json_t *pinfold_label_describe(const struct pinfold_label *label)
{
	struct pinfold_label_info info = {};
	json_t *fields = json_object();
	struct pinfold_error err;

	pinfold_kernel_get(label->daemon->kernel, label->id, &info, &err);
	json_object_set_new(fields, "label", json_string(label->name));
	json_object_set_new(fields, "id", json_integer(label->id));
	json_object_set_new(fields, "uid", json_integer(label->owner));
	json_object_set_new(fields, "kind", json_string(label->command.pid ? "run" : "load"));
	if (label->command.pid)
		json_object_set_new(fields, "pid", json_integer(label->command.pid));
	if (pinfold_label_is_supervised(label))
		json_object_set_new(fields, "supervisor", json_integer(label->supervisor.pid));
	json_object_set_new(fields, "cgroup", pinfold_text_json(label->cgroup.path));
	json_object_set_new(fields, "cgroup_id", json_integer(label->cgroup.id));
	json_object_set_new(fields, "mode", json_string(pinfold_mode_name(info.mode)));
	json_object_set_new(fields, "generation", json_integer(info.generation));
	json_object_set_new(fields, "events", json_integer(info.seq));
	json_object_set_new(fields, "bytes", json_integer(info.bytes));
	json_object_set_new(fields, "tainted", json_boolean(info.state & PINFOLD_STATE_TAINTED));
	json_object_set_new(fields, "cut", json_boolean(info.state & PINFOLD_STATE_CUT));
	json_object_set_new(fields, "frozen", json_boolean(pinfold_freezer_is_frozen(label)));
	json_object_set_new(fields, "stopped", json_boolean(label->stopped));
	json_object_set_new(fields, "ended",
			    json_boolean(label->ending || info.state & PINFOLD_STATE_ENDED));
	json_object_set_new(fields, "log", json_string(label->writer.path));
	json_object_set_new(fields, "started",
			    json_integer(label->started / PINFOLD_NS_PER_SECOND));
	json_object_set(fields, "about", label->about);
	return fields;
}
