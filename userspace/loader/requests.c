// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/requests.h"

#include <systemd/sd-daemon.h>

#include "loader/launch.h"
#include "loader/lifecycle.h"
#include "loader/scope.h"
#include "loader/state.h"
#include "util/alloc.h"
#include "util/clock.h"

#define WAIT_MS_MAX 60000

static int begin_wait(struct pinfold_call *call, struct pinfold_label *label,
		      struct pinfold_error *err)
{
	struct pinfold_label_info info;

	if (pinfold_kernel_get(pinfold_loader.kernel, label->id, &info, err))
		return -1;
	call->wait = (struct pinfold_wait){ label->id, info.seq, pinfold_clock_ms() };
	/* The recorder tries again at once, so a fault from here on is a current one. */
	label->fault.text[0] = '\0';
	pinfold_label_wake(label);
	return 0;
}

/* FINISH and UNLOAD wait until the label is gone; the others, until its events so far are stored. */
int pinfold_requests_check_wait(const struct pinfold_call *call, struct pinfold_error *err)
{
	struct pinfold_label *label = pinfold_label_by_id(call->wait.label_id);
	enum pinfold_request_kind kind = call->request.kind;
	bool to_the_end = kind == PINFOLD_REQUEST_FINISH || kind == PINFOLD_REQUEST_UNLOAD;

	if (!label || !pinfold_label_settle(label) ||
	    (!to_the_end && label->stored >= (json_int_t)call->wait.seq))
		return 0;
	if (*label->fault.text && (!to_the_end || label->closing))
		*err = label->fault;
	else if (pinfold_clock_ms() <= call->wait.began + WAIT_MS_MAX)
		return 1;
	else if (to_the_end && !label->closing)
		pinfold_error_code(err, ETIMEDOUT, "a process in the label is stuck in the kernel");
	else
		pinfold_error_code(err, ETIMEDOUT,
				   "your recorder doesn't answer: journalctl -u pinfoldd");
	if (to_the_end || kind == PINFOLD_REQUEST_SYNC)
		return -1;
	/* A full disk only delays the records, but a log that could never be kept stops the launch. */
	if (err->code == ENOSPC || err->code == EDQUOT)
		return 0;
	pinfold_label_destroy(label);
	return -1;
}

static bool may_see(const struct pinfold_call *call, const struct pinfold_label *label)
{
	return label->id && (!call->user->uid || call->user == label->owner);
}

static json_t *list_labels(struct pinfold_call *call)
{
	const char *name = call->request.label_name;
	struct pinfold_buffer abouts = {};
	json_t *list = json_array(), *item;
	size_t i;

	pinfold_label_for_each(label)
		if (may_see(call, label) && (!name || !strcmp(name, label->name)))
			json_array_append_new(list, pinfold_state_describe(label));
	/* One user's descriptions can add up to hundreds of MiB. */
	pthread_mutex_unlock(&pinfold_lock);
	json_array_foreach(list, i, item)
		pinfold_state_read(json_string_value(json_object_get(item, "key")), "about",
				   &abouts);
	pthread_mutex_lock(&pinfold_lock);
	call->reply = (struct pinfold_message){ .data = abouts.data, .size = abouts.length };
	return list;
}

static char *who_asked(const struct pinfold_call *call)
{
	return pinfold_format(",\"pid\":%d,\"uid\":%u", call->caller.pid, call->user->uid);
}

static int change_limits(struct pinfold_label *label, const struct pinfold_cgroup_limits *limits,
			 struct pinfold_error *err)
{
	char *unit __free = pinfold_strdup(basename(label->cgroup.path));

	if (!memcmp(limits, &label->limits, sizeof(*limits)))
		return 0;
	if (pinfold_cgroup_limit(&label->cgroup, &label->limits, limits, err))
		return -1;
	label->limits = *limits;
	if (pinfold_state_save(label, err))
		return -1;
	if (label->command.pid && sd_booted() > 0 && pinfold_scope_limit(unit, limits, err))
		warnx("%s", err->text);
	return 0;
}

static int update(struct pinfold_call *call, struct pinfold_label *label, struct pinfold_error *err)
{
	const struct pinfold_request *request = &call->request;
	char *who __free = who_asked(call), *note __free = NULL, *rulebook __free = NULL;
	struct pinfold_kernel *kernel = pinfold_loader.kernel;
	struct pinfold_label_info info;
	uint32_t generation;

	if (pinfold_kernel_get(kernel, label->id, &info, err))
		return -1;
	generation = info.generation + !!request->rulebook;
	rulebook = pinfold_format("rulebook.%u", generation);
	note = pinfold_format("{\"op\":\"policy\",\"generation\":%u%s}%s", generation, who,
			      request->about ?: "");
	if (strlen(note) > PINFOLD_TEXT_MAX)
		return pinfold_error_code(err, E2BIG, "the change is too long to be recorded");
	if ((request->rulebook && pinfold_state_write(label, rulebook, request->rulebook, err)) ||
	    pinfold_kernel_update(kernel, label->id, &request->contents, err) ||
	    (request->about &&
	     pinfold_kernel_note(kernel, label->id, note, PINFOLD_VERDICT_ALLOW, err)))
		return -1;
	if (request->rulebook && change_limits(label, &request->limits, err))
		return pinfold_error_code(err, err->code,
					  "the rules changed, but not the limits: %s", err->text);
	return 0;
}

static int act(struct pinfold_call *call, struct pinfold_label *label, struct pinfold_error *err)
{
	enum pinfold_request_kind kind = call->request.kind;
	char *who __free = who_asked(call);

	if (kind == PINFOLD_REQUEST_UNLOAD && label->command.pid)
		return pinfold_error_code(err, EINVAL,
					  "'%s' is a run, which keeps its label: pinfold kill %s",
					  label->name, label->name);
	if (pinfold_label_act(label, kind, who, "", err))
		return -1;
	return kind == PINFOLD_REQUEST_UNLOAD ? begin_wait(call, label, err) : 0;
}

static int change(struct pinfold_call *call, struct pinfold_error *err)
{
	struct pinfold_label *label = pinfold_label_by_id(call->request.label_id);
	enum pinfold_request_kind kind = call->request.kind;

	/* A run's label is gone already if its FINISH is sent again, after a restart of the loader. */
	if (!label || !may_see(call, label) || strcmp(label->name, call->request.label_name))
		return kind == PINFOLD_REQUEST_FINISH ?
			       0 :
			       pinfold_error_code(err, ENOENT, "the label has ended");
	switch (kind) {
	case PINFOLD_REQUEST_UPDATE:
		return update(call, label, err);
	case PINFOLD_REQUEST_FINISH:
		label->ending = label->command.pid;
		pinfold_process_close(&label->supervisor);
		return label->ending ? begin_wait(call, label, err) : 0;
	case PINFOLD_REQUEST_SYNC:
		return begin_wait(call, label, err);
	case PINFOLD_REQUEST_STOP:
	case PINFOLD_REQUEST_RESUME:
		if (!label->command.pid || call->caller.pid != label->supervisor.pid)
			return pinfold_error_code(err, ENOENT, "you supervise no label '%s'",
						  label->name);
		return kind == PINFOLD_REQUEST_STOP ? pinfold_label_stop(label, err) :
						      pinfold_label_resume(label, err);
	default:
		return act(call, label, err);
	}
}

static int admit(const struct pinfold_call *call, struct pinfold_error *err)
{
	enum pinfold_request_kind kind = call->request.kind;

	if (pinfold_label_encloses(&call->caller))
		return pinfold_error_code(err, EPERM, "%s", PINFOLD_INSIDE_LABEL);
	if (call->user->uid && (kind == PINFOLD_REQUEST_LOAD || kind == PINFOLD_REQUEST_UNLOAD))
		return pinfold_error_code(err, EPERM, "only root can %s a policy",
					  pinfold_request_names[kind]);
	return kind == PINFOLD_REQUEST_FINISH ? 0 : pinfold_loader_connect(err);
}

json_t *pinfold_requests_handle(struct pinfold_call *call, struct pinfold_error *err)
{
	enum pinfold_request_kind kind = call->request.kind;
	struct pinfold_label *label;

	if (admit(call, err))
		return NULL;
	if (kind == PINFOLD_REQUEST_STATUS)
		return list_labels(call);
	if (kind != PINFOLD_REQUEST_START && kind != PINFOLD_REQUEST_LOAD)
		return change(call, err) ? NULL : json_true();
	label = pinfold_launch_label(call, err);
	if (label && begin_wait(call, label, err))
		pinfold_label_destroy(pinfold_take(label));
	return label ? pinfold_state_describe(label) : NULL;
}
