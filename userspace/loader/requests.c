// SPDX-License-Identifier: GPL-2.0-only
#include "loader/requests.h"

#include <systemd/sd-daemon.h>

#include "audit/convert.h"
#include "loader/drain.h"
#include "loader/freezer.h"
#include "loader/launch.h"
#include "loader/scope.h"
#include "loader/state.h"
#include "util/alloc.h"
#include "util/cgroupfs.h"

static bool may_see(const struct pinfold_call *call, const struct pinfold_label *label)
{
	return label->id && (!call->uid || call->uid == label->owner);
}

static bool is_named(const struct pinfold_label *label, const char *name)
{
	char *full __free = pinfold_format("%u/%s", label->owner, label->name);

	return !strcmp(name, strchr(name, '/') ? full : label->name);
}

/* Another user's label gives the same error as one that doesn't exist. */
static struct pinfold_label *find_label(const struct pinfold_call *call, struct pinfold_error *err)
{
	struct pinfold_label *own = NULL, *other = NULL;
	const char *name = call->request.label;
	unsigned int others = 0;

	pinfold_label_for_each(label, call->daemon) {
		if (!may_see(call, label) || (name && !is_named(label, name)))
			continue;
		if (label->owner == call->uid)
			own = label;
		else if (name && !others++)
			other = label;
	}
	if (own || others == 1)
		return own ?: other;
	if (others)
		pinfold_error_code(err, ENOTUNIQ, "several users have a label '%s'; say UID/%s",
				   name, name);
	else if (name)
		pinfold_error_code(err, ENOENT,
				   "no label '%s' is running; 'pinfold status' lists them", name);
	else
		pinfold_error_code(err, ENOENT, "you have no label running");
	return NULL;
}

static json_t *list_labels(const struct pinfold_call *call)
{
	json_t *list = json_array();

	pinfold_label_for_each(label, call->daemon)
		if (may_see(call, label))
			json_array_append_new(list, pinfold_label_describe(label));
	return list;
}

static int is_gone(struct pinfold_daemon *daemon, uint64_t id, struct pinfold_error *err)
{
	struct pinfold_label *label = pinfold_label_by_id(daemon, id);

	return label ? pinfold_label_settle(label, err) : 1;
}

static int is_stored(struct pinfold_daemon *daemon, uint64_t id, struct pinfold_error *err)
{
	struct pinfold_label *label = pinfold_label_by_id(daemon, id);

	return label ? pinfold_drain_up_to(label, label->awaited, err) : 1;
}

static int is_frozen(struct pinfold_daemon *daemon, uint64_t id,
		     struct pinfold_error *err __maybe_unused)
{
	struct pinfold_label *label = pinfold_label_by_id(daemon, id);

	return !label || pinfold_cgroup_is(&label->cgroup, "frozen") > 0;
}

/* A service may be back, or its label gone, before the cgroup is ever seen empty. */
static int is_dead(struct pinfold_daemon *daemon, uint64_t id,
		   struct pinfold_error *err __maybe_unused)
{
	struct pinfold_label *label = pinfold_label_by_id(daemon, id);

	return !label || !pinfold_cgroup_is(&label->cgroup, "populated");
}

static json_t *who_asked(const struct pinfold_call *call)
{
	return json_pack("{si sI}", "pid", call->caller.pid, "uid", (json_int_t)call->uid);
}

static void on_limited(const struct pinfold_error *err, void *unit)
{
	if (err)
		pinfold_warn("%s", err->text);
	free(unit);
}

static int change_limits(struct pinfold_label *label, const struct pinfold_cgroup_limits *limits,
			 struct pinfold_error *err)
{
	if (!memcmp(limits, &label->limits, sizeof(*limits)))
		return 0;
	if (pinfold_cgroup_limit(&label->cgroup, &label->limits, limits, err))
		return -1;
	label->limits = *limits;
	if (label->command.pid && sd_booted() > 0) {
		char *unit = pinfold_strdup(basename(label->cgroup.path));

		pinfold_scope_limit(label->daemon->base,
				    &(struct pinfold_scope){ .unit = unit,
							     .limits = *limits,
							     .done = on_limited,
							     .data = unit });
	}
	return pinfold_state_save(label, err);
}

static int update(struct pinfold_call *call, struct pinfold_label *label, struct pinfold_error *err)
{
	const struct pinfold_request *request = &call->request;
	struct pinfold_kernel *kernel = call->daemon->kernel;
	json_auto_t *fields = who_asked(call);
	struct pinfold_label_info info;
	uint32_t generation;

	if (pinfold_kernel_get(kernel, label->id, &info, err))
		return -1;
	generation = info.generation + !!request->contents.table;
	json_object_update_missing(fields, request->about);
	json_object_update_new(fields, json_pack("{ss sI}", "op", "policy", "generation",
						 (json_int_t)generation));
	pinfold_convert_mask(fields, &label->secrets);
	if (json_dumpb(fields, NULL, 0, JSON_COMPACT) > PINFOLD_TEXT_MAX)
		return pinfold_error_code(err, E2BIG, "the change is too long to be recorded");

	if (request->contents.table &&
	    pinfold_state_save_rulebook(label, generation, request->rulebook, err))
		return -1;
	if (pinfold_kernel_update(kernel, label->id, &request->contents, &generation, err) ||
	    (request->about && pinfold_label_note(label, json_incref(fields), err)))
		return -1;
	if (request->contents.table && change_limits(label, &request->limits, err))
		return pinfold_error_code(err, err->code,
					  "the rules changed, but not the limits: %s", err->text);
	return 0;
}

static void finish(struct pinfold_call *call)
{
	struct pinfold_label *label = pinfold_label_by_id(call->daemon, call->request.id);

	/* A run whose command has exited is often over before this arrives. */
	if (!label || !may_see(call, label) || !label->command.pid ||
	    strcmp(label->name, call->request.label)) {
		pinfold_call_reply(call, json_true());
		return;
	}
	label->ending = true;
	pinfold_process_close(&label->supervisor);
	pinfold_call_wait(call, is_gone, label->id);
}

/* Returns -1 without having answered the call. */
static int act(struct pinfold_call *call, struct pinfold_label *label, struct pinfold_error *err)
{
	enum pinfold_request_kind kind = call->request.kind;

	if (kind == PINFOLD_REQUEST_UNLOAD && label->command.pid)
		return pinfold_error_code(err, EINVAL,
					  "'%s' is a run, which keeps its label: pinfold kill %s",
					  label->name, label->name);
	if (pinfold_label_act(label, kind, who_asked(call), err))
		return -1;
	if (kind == PINFOLD_REQUEST_UNLOAD)
		pinfold_call_wait(call, is_gone, label->id);
	else if (kind == PINFOLD_REQUEST_FREEZE)
		pinfold_call_wait(call, is_frozen, label->id);
	else if (kind == PINFOLD_REQUEST_KILL)
		pinfold_call_wait(call, is_dead, label->id);
	else
		pinfold_call_reply(call, json_true());
	return 0;
}

/* Likewise. */
static int follow_job(struct pinfold_call *call, struct pinfold_label *label,
		      struct pinfold_error *err)
{
	if (!label->command.pid || call->caller.pid != label->supervisor.pid)
		return pinfold_error_code(err, ENOENT, "you supervise no label '%s'", label->name);
	if (pinfold_freezer_stop(label, call->request.kind == PINFOLD_REQUEST_STOP, err))
		return -1;
	pinfold_call_reply(call, json_true());
	return 0;
}

/* Likewise. */
static int handle_label(struct pinfold_call *call, struct pinfold_error *err)
{
	struct pinfold_label *label = find_label(call, err);
	struct pinfold_label_info info;

	if (!label)
		return -1;
	switch (call->request.kind) {
	case PINFOLD_REQUEST_FIND:
		pinfold_call_reply(call, pinfold_label_describe(label));
		return 0;
	case PINFOLD_REQUEST_UPDATE:
		if (update(call, label, err))
			return -1;
		pinfold_call_reply(call, json_true());
		return 0;
	case PINFOLD_REQUEST_SYNC:
		if (pinfold_kernel_get(call->daemon->kernel, label->id, &info, err))
			return -1;
		label->awaited = info.seq;
		pinfold_call_wait(call, is_stored, label->id);
		return 0;
	case PINFOLD_REQUEST_STOP:
	case PINFOLD_REQUEST_RESUME:
		return follow_job(call, label, err);
	default:
		return act(call, label, err);
	}
}

/* Likewise. */
static int handle(struct pinfold_call *call, struct pinfold_error *err)
{
	enum pinfold_request_kind kind = call->request.kind;

	if (pinfold_label_encloses(call->daemon, &call->caller))
		return pinfold_error_code(err, EPERM, "%s", PINFOLD_INSIDE_LABEL);
	if (call->uid && (kind == PINFOLD_REQUEST_LOAD || kind == PINFOLD_REQUEST_UNLOAD))
		return pinfold_error_code(err, EPERM, "only root can %s a policy",
					  pinfold_request_name(kind));
	if (kind != PINFOLD_REQUEST_FINISH &&
	    (pinfold_cgroupfs_check(err) || pinfold_drain_connect(call->daemon, err)))
		return -1;
	switch (kind) {
	case PINFOLD_REQUEST_START:
		pinfold_launch_start(call);
		return 0;
	case PINFOLD_REQUEST_LOAD:
		pinfold_launch_load(call);
		return 0;
	case PINFOLD_REQUEST_FINISH:
		finish(call);
		return 0;
	case PINFOLD_REQUEST_STATUS:
		pinfold_call_reply(call, list_labels(call));
		return 0;
	default:
		return handle_label(call, err);
	}
}

void pinfold_requests_handle(struct pinfold_call *call)
{
	struct pinfold_error err;

	if (handle(call, &err))
		pinfold_call_fail(call, &err);
}
