// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/launch.h"

#include <systemd/sd-daemon.h>

#include "loader/lifecycle.h"
#include "loader/relay.h"
#include "loader/scope.h"
#include "loader/state.h"
#include "util/alloc.h"
#include "util/clock.h"

static const struct pinfold_cgroup_limits no_limits;

static struct pinfold_label *namesake(const struct pinfold_call *call)
{
	pinfold_label_for_each(label)
		if (label->owner == call->user && !strcmp(label->name, call->request.label_name))
			return label;
	return NULL;
}

static int create(struct pinfold_label *label, const struct pinfold_request *request,
		  uint32_t flags, struct pinfold_error *err)
{
	int cgroup __close = pinfold_cgroup_open(&label->cgroup);

	if (cgroup < 0)
		return pinfold_error_errno(err, "can't open %s", label->cgroup.path);
	label->limits = request->limits;
	label->started = pinfold_clock_wall_ns();
	label->fresh = true;
	if (pinfold_state_write(label, "about", request->about, err) ||
	    pinfold_state_write(label, "settings", request->settings, err) ||
	    pinfold_state_write(label, "rulebook.1", request->rulebook, err) ||
	    pinfold_state_save(label, err))
		return -1;
	return pinfold_kernel_create(pinfold_loader.kernel, label->key, label->owner->uid, cgroup,
				     flags, &request->contents, &label->id, err);
}

/* Returns the label's flags, if @child is the caller's to confine. */
static int check_child(const struct pinfold_call *call, const struct pinfold_process *child,
		       struct pinfold_error *err)
{
	struct pinfold_process_status status;
	uid_t uid = call->user->uid;
	bool own = !pinfold_process_status(child, &status) && status.parent == call->caller.pid &&
		   pinfold_process_lives(&call->caller);

	for (size_t i = 0; own && uid && i < ARRAY_SIZE(status.uids); i++)
		own = status.uids[i] == uid;
	if (!own)
		return pinfold_error_code(err, EPERM, "process %d is not your own child",
					  child->pid);
	return uid && !status.capable ? PINFOLD_LABEL_UNPRIVILEGED : 0;
}

static int move_child(struct pinfold_label *label, const struct pinfold_cgroup_limits *limits,
		      struct pinfold_error *err)
{
	/* Anyone can list cgroups, so their names tell nothing of the label. */
	char *unit __free = pinfold_format("pinfold-%08x%08x.scope", arc4random(), arc4random());
	char *path __free = NULL;

	if (sd_booted() > 0 ?
		    pinfold_scope_start(unit, label->owner->uid, &label->command, limits, err) :
		    pinfold_cgroup_make(&label->cgroup, unit, label->command.pid, err) ||
			    pinfold_cgroup_limit(&label->cgroup, &no_limits, limits, err))
		return -1;
	path = pinfold_process_cgroup(&label->command);
	if (!path || strcmp(basename(path), unit))
		return pinfold_error_code(err, EIO, "the command didn't arrive in %s", unit);
	return label->cgroup.path ? 0 : pinfold_cgroup_find(&label->cgroup, path, err);
}

/* The child might exec a set-uid program meanwhile, so it is checked again after each step. */
static int confine_child(const struct pinfold_call *call, struct pinfold_label *label,
			 struct pinfold_error *err)
{
	int flags;

	label->command = pinfold_process_open(call->request.child);
	label->supervisor = pinfold_process_open(call->caller.pid);
	if (check_child(call, &label->command, err) < 0)
		return -1;
	/* Moving a process that is in a label, or on its way to one, would let it out. */
	pinfold_label_for_each(other)
		if (other == label ? pinfold_label_encloses(&label->command) :
				     other->command.pid == label->command.pid &&
					     pinfold_process_lives(&other->command))
			return pinfold_error_code(err, EPERM, "process %d has a label already",
						  label->command.pid);
	if (move_child(label, &call->request.limits, err))
		return -1;
	flags = check_child(call, &label->command, err);
	if (flags < 0 || create(label, &call->request, flags, err))
		return -1;
	if (check_child(call, &label->command, err) != flags)
		return pinfold_error_code(err, EPERM, "the command didn't wait for its label");
	return 0;
}

static int confine_cgroup(const struct pinfold_request *request, struct pinfold_label *label,
			  struct pinfold_error *err)
{
	struct pinfold_process self __cleanup(pinfold_process_close) =
		pinfold_process_open(getpid());
	char *own __free = pinfold_process_cgroup(&self);

	if (pinfold_cgroup_find(&label->cgroup, request->cgroup, err))
		return -1;
	if (!own || pinfold_cgroup_holds(&label->cgroup, own))
		return pinfold_error_code(err, EINVAL, "%s holds the loader itself",
					  request->cgroup);
	return create(label, request, 0, err) ?:
		       pinfold_cgroup_limit(&label->cgroup, &no_limits, &request->limits, err);
}

struct pinfold_label *pinfold_launch_label(const struct pinfold_call *call,
					   struct pinfold_error *err)
{
	const struct pinfold_request *request = &call->request;
	struct pinfold_label *label = namesake(call);

	/* A client asks again if the last loader died before it could answer. */
	if (label && label->id && request->child == label->command.pid &&
	    call->caller.pid == label->supervisor.pid && pinfold_label_is_supervised(label))
		return label;
	if (label)
		pinfold_error_code(err, EEXIST, "you already have a label '%s'", label->name);
	if (label || pinfold_label_name_check(request->label_name, err))
		return NULL;
	label = pinfold_label_new(call->user, request->label_name);
	pinfold_relay_start(label->owner);
	if (request->child ? confine_child(call, label, err) :
			     confine_cgroup(request, label, err)) {
		pinfold_label_destroy(label);
		return NULL;
	}
	pinfold_label_start(label);
	return label;
}
