// SPDX-License-Identifier: GPL-2.0-only
#include "loader/launch.h"

#include <ctype.h>
#include <systemd/sd-daemon.h>
#include <time.h>

#include "audit/convert.h"
#include "audit/files.h"
#include "loader/scope.h"
#include "loader/state.h"
#include "loader/watch.h"
#include "util/alloc.h"
#include "util/clock.h"
#include "util/places.h"

#define STEM_MAX	 24
#define ABOUT_MAX	 (PINFOLD_LINE_MAX / 2)
#define SECRET_BYTES_MAX (256 << 10)

struct launch {
	struct pinfold_call *call;
	struct pinfold_label *label;
	char *unit;
};

static const struct pinfold_cgroup_limits no_limits;

static char *invent_name(struct pinfold_call *call)
{
	struct pinfold_buffer stem __buffer = {};

	for (const char *at = call->request.stem ?: ""; *at && stem.length < STEM_MAX; at++)
		if ((isascii(*at) && isalnum(*at)) || (stem.length && strchr("._-", *at)))
			pinfold_buffer_add(&stem, at, 1);
	if (!stem.length)
		pinfold_buffer_puts(&stem, "label");
	for (unsigned int tries = 0;; tries++) {
		char *name __free = pinfold_format("%s-%04x", pinfold_buffer_text(&stem),
						   tries < 8 ? arc4random() >> 16 : arc4random());
		struct pinfold_writer log __cleanup(pinfold_writer_clear);

		pinfold_writer_init(&log, PINFOLD_LOG_DIR, call->uid, name);
		if (access(log.path, F_OK) && !pinfold_label_by_name(call->daemon, call->uid, name))
			return pinfold_take(name);
	}
}

static char *claim_name(struct pinfold_call *call, struct pinfold_error *err)
{
	const char *name = call->request.label;
	struct pinfold_label *holder;

	if (!name)
		return invent_name(call);
	if (pinfold_label_name_check(name, err))
		return NULL;
	/* A service that restarts is back before its last label has been missed. */
	holder = pinfold_label_by_name(call->daemon, call->uid, name);
	if (holder && (!holder->id || pinfold_label_settle(holder, err) <= 0)) {
		pinfold_error_code(err, EEXIST, "you already have a label '%s'", name);
		return NULL;
	}
	return pinfold_strdup(name);
}

static int take_description(struct pinfold_label *label, const struct pinfold_request *request,
			    struct pinfold_error *err)
{
	size_t i, bytes = 0;
	json_t *secret;

	json_array_foreach(request->secrets, i, secret) {
		pinfold_strv_add(&label->secrets, json_string_value(secret));
		bytes += json_string_length(secret);
	}
	if (bytes > SECRET_BYTES_MAX)
		return pinfold_error_code(err, E2BIG, "secrets may have %d KiB in all",
					  SECRET_BYTES_MAX >> 10);
	label->about = json_incref(request->about);
	label->detections = json_incref(json_object_get(label->about, "detections")) ?:
										       json_array();
	json_object_del(label->about, "detections");
	pinfold_convert_mask(label->about, &label->secrets);
	if (json_dumpb(label->about, NULL, 0, JSON_COMPACT) > ABOUT_MAX)
		return pinfold_error_code(err, E2BIG, "a label's description may have %d KiB",
					  ABOUT_MAX >> 10);
	return pinfold_watch_start(label, err);
}

static struct pinfold_label *new_label(struct pinfold_call *call, struct pinfold_error *err)
{
	char *name __free = claim_name(call, err);
	struct pinfold_label *label;
	unsigned int count = 0;

	if (!name)
		return NULL;
	pinfold_label_for_each(other, call->daemon)
		count += other->owner == call->uid;
	if (count >= PINFOLD_USER_LABELS_MAX) {
		pinfold_error_code(err, EDQUOT, "you have %u labels, which is the limit", count);
		return NULL;
	}
	label = pinfold_label_new(call->daemon, call->uid, name);
	label->started = pinfold_clock_wall_ns();
	if (!take_description(label, &call->request, err))
		return label;
	pinfold_label_free(label);
	return NULL;
}

static int create(struct pinfold_label *label, const struct pinfold_request *request,
		  uint32_t flags, struct pinfold_error *err)
{
	int cgroup __close = pinfold_cgroup_open(&label->cgroup);

	if (cgroup < 0)
		return pinfold_error_errno(err, "can't open %s", label->cgroup.path);
	label->limits = request->limits;
	if (pinfold_writer_make_way(&label->writer, err) || pinfold_state_save(label, err) ||
	    pinfold_state_save_rulebook(label, 1, request->rulebook, err))
		return -1;
	/* A full disk only delays the records, but a log that could never be kept stops the launch. */
	if (pinfold_writer_open(&label->writer, err) && err->code != ENOSPC && err->code != EDQUOT)
		return -1;
	return pinfold_kernel_create(label->daemon->kernel, label->key, label->owner, cgroup, flags,
				     &request->contents, &label->id, err);
}

static void conclude(struct pinfold_call *call, struct pinfold_label *label,
		     const struct pinfold_error *err)
{
	struct pinfold_error ignored;

	if (!err) {
		pinfold_label_watch(label);
		pinfold_call_reply(call, pinfold_label_describe(label));
		return;
	}
	if (label && label->id) {
		pinfold_kernel_unbind(call->daemon->kernel, label->id, &ignored);
		pinfold_kernel_destroy(call->daemon->kernel, label->id, &ignored);
	}
	if (label && label->writer.fd >= 0)
		unlink(label->writer.path);
	if (label)
		pinfold_label_discard(label);
	pinfold_call_fail(call, err);
}

/* Returns the label's flags, if @child is the caller's to confine. */
static int check_child(const struct pinfold_call *call, const struct pinfold_process *child,
		       struct pinfold_error *err)
{
	struct pinfold_process_status status;
	bool own = !pinfold_process_status(child, &status) && status.parent == call->caller.pid &&
		   pinfold_process_lives(&call->caller);

	for (size_t i = 0; own && call->uid && i < ARRAY_SIZE(status.uids); i++)
		own = status.uids[i] == call->uid;
	if (!own)
		return pinfold_error_code(err, EPERM, "process %d is not your own child",
					  child->pid);
	return call->uid && !status.capable ? PINFOLD_LABEL_UNPRIVILEGED : 0;
}

/* The child is checked again now that it is in place, and once more when it can gain nothing. */
static int confine_child(struct launch *launch, struct pinfold_error *err)
{
	struct pinfold_label *label = launch->label;
	char *path __free = pinfold_process_cgroup(&label->command);
	int flags = check_child(launch->call, &label->command, err);

	if (flags < 0)
		return -1;
	if (!path || strcmp(basename(path), launch->unit))
		return pinfold_error_code(err, EIO, "the command didn't arrive in %s",
					  launch->unit);
	if ((!label->cgroup.path && pinfold_cgroup_find(&label->cgroup, path, err)) ||
	    create(label, &launch->call->request, flags, err))
		return -1;
	if (check_child(launch->call, &label->command, err) == flags)
		return 0;
	return pinfold_error_code(err, EPERM, "the command didn't wait for its label");
}

static void on_moved(const struct pinfold_error *failure, void *data)
{
	struct launch *launch = data;
	struct pinfold_error err;

	if (!failure && confine_child(launch, &err))
		failure = &err;
	conclude(launch->call, launch->label, failure);
	free(launch->unit);
	free(launch);
}

static void move_child(struct pinfold_call *call, struct pinfold_label *label)
{
	struct launch *launch = pinfold_alloc(1, sizeof(*launch));
	struct pinfold_error err;

	/* Anyone can list cgroups, so their names tell nothing of the label. */
	*launch = (struct launch){
		call, label, pinfold_format("pinfold-%08x%08x.scope", arc4random(), arc4random())
	};
	if (sd_booted() > 0)
		pinfold_scope_start(call->daemon->base,
				    &(struct pinfold_scope){ .unit = launch->unit,
							     .owner = call->uid,
							     .process = &label->command,
							     .limits = call->request.limits,
							     .done = on_moved,
							     .data = launch });
	else if (pinfold_cgroup_make(&label->cgroup, launch->unit, label->command.pid, &err) ||
		 pinfold_cgroup_limit(&label->cgroup, &no_limits, &call->request.limits, &err))
		on_moved(&err, launch);
	else
		on_moved(NULL, launch);
}

/* A client asks again if the last daemon died before it could answer. */
static struct pinfold_label *label_of_child(struct pinfold_call *call)
{
	pinfold_label_for_each(label, call->daemon)
		if (label->command.pid == call->request.child &&
		    pinfold_process_lives(&label->command))
			return label;
	return NULL;
}

void pinfold_launch_start(struct pinfold_call *call)
{
	struct pinfold_process child __process = pinfold_process_open(call->request.child);
	struct pinfold_label *label;
	struct pinfold_error err;

	if (check_child(call, &child, &err) < 0) {
		pinfold_call_fail(call, &err);
		return;
	}
	label = label_of_child(call);
	if (label && label->id && label->owner == call->uid) {
		pinfold_call_reply(call, pinfold_label_describe(label));
		return;
	}
	/* Moving a process that is in a label would let it out. */
	if (label || pinfold_label_encloses(call->daemon, &child)) {
		pinfold_error_code(&err, EPERM, "process %d has a label already", child.pid);
		pinfold_call_fail(call, &err);
		return;
	}
	label = new_label(call, &err);
	if (!label) {
		pinfold_call_fail(call, &err);
		return;
	}
	label->command = (struct pinfold_process){ child.pid, pinfold_take_fd(&child.pidfd) };
	label->supervisor = pinfold_process_open(call->caller.pid);
	move_child(call, label);
}

static int confine_cgroup(struct pinfold_label *label, const struct pinfold_request *request,
			  struct pinfold_error *err)
{
	struct pinfold_process self __process = pinfold_process_open(getpid());
	char *own __free = pinfold_process_cgroup(&self);

	if (pinfold_cgroup_find(&label->cgroup, request->cgroup, err))
		return -1;
	if (!own || pinfold_cgroup_holds(&label->cgroup, own))
		return pinfold_error_code(err, EINVAL, "%s holds the daemon itself",
					  request->cgroup);
	return create(label, request, 0, err) ?:
		       pinfold_cgroup_limit(&label->cgroup, &no_limits, &request->limits, err);
}

void pinfold_launch_load(struct pinfold_call *call)
{
	struct pinfold_error err;
	struct pinfold_label *label = new_label(call, &err);

	conclude(call, label, !label || confine_cgroup(label, &call->request, &err) ? &err : NULL);
}
