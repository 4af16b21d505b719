// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/lifecycle.h"

#include <sys/epoll.h>

#include "loader/state.h"
#include "util/alloc.h"

void pinfold_label_start(struct pinfold_label *label)
{
	struct epoll_event exited = { EPOLLIN | EPOLLONESHOT, { .u64 = label->id } };

	/* If this fails, the main thread's next tick sees the exit. */
	epoll_ctl(pinfold_loader.epoll, EPOLL_CTL_ADD, label->command.pidfd, &exited);
}

static int set_freezer(const struct pinfold_label *label, bool frozen, struct pinfold_error *err)
{
	return pinfold_cgroup_set(&label->cgroup, "cgroup.freeze", frozen ? "1" : "0", err);
}

static int freeze(struct pinfold_label *label, bool frozen, struct pinfold_error *err)
{
	if (!label->stopped)
		return set_freezer(label, frozen, err);
	label->stays_frozen = frozen;
	return set_freezer(label, true, err) ?: pinfold_state_save(label, err);
}

/* @stopped is saved before freezing and after thawing, so no crash turns a stop into a freeze. */
int pinfold_label_resume(struct pinfold_label *label, struct pinfold_error *err)
{
	if (!label->stopped)
		return 0;
	if (set_freezer(label, label->stays_frozen, err))
		return -1;
	label->stopped = false;
	return pinfold_state_save(label, err);
}

int pinfold_label_stop(struct pinfold_label *label, struct pinfold_error *err)
{
	/* Unlike cgroup.events, this shows a freeze that is under way, and not a parent's. */
	char *asked __free = pinfold_cgroup_get(&label->cgroup, "cgroup.freeze");
	struct pinfold_error ignored;

	if (!asked)
		return pinfold_error_errno(err, "can't look into %s", label->cgroup.path);
	if (!label->stopped)
		label->stays_frozen = *asked == '1';
	label->stopped = true;
	if (!pinfold_state_save(label, err) && !set_freezer(label, true, err))
		return 0;
	pinfold_label_resume(label, &ignored);
	return -1;
}

/* A label outlives its cgroup while its last records wait to be stored. */
static int kill_all(struct pinfold_label *label, struct pinfold_error *err)
{
	if (!pinfold_cgroup_set(&label->cgroup, "cgroup.kill", "1", err))
		return 0;
	return err->code == ENOENT || err->code == ENODEV ? 0 : -1;
}

int pinfold_label_act(struct pinfold_label *label, enum pinfold_request_kind kind, const char *who,
		      const char *more, struct pinfold_error *err)
{
	char *note __free = pinfold_format("{\"op\":\"%s\"%s}%s", pinfold_request_names[kind], who,
					   more);
	struct pinfold_kernel *kernel = pinfold_loader.kernel;
	int failed;

	if (kind == PINFOLD_REQUEST_KILL)
		failed = kill_all(label, err);
	else if (kind == PINFOLD_REQUEST_CUT)
		failed = pinfold_kernel_order(kernel, PINFOLD_CMD_CUT, label->id, err);
	else
		failed = freeze(label, kind == PINFOLD_REQUEST_FREEZE, err);
	/* UNLOAD has thawed the cgroup first, since `pinfold thaw` can't once the label is gone. */
	if (kind == PINFOLD_REQUEST_UNLOAD)
		failed = pinfold_kernel_order(kernel, PINFOLD_CMD_UNBIND, label->id, err);
	if (!failed && pinfold_kernel_note(kernel, label->id, note, PINFOLD_VERDICT_ALLOW, err))
		warnx("%s: %s", label->key, err->text);
	return failed;
}

void pinfold_label_destroy(struct pinfold_label *label)
{
	struct pinfold_kernel *kernel = pinfold_loader.kernel;
	struct pinfold_error ignored;

	if (label->id) {
		pinfold_kernel_order(kernel, PINFOLD_CMD_UNBIND, label->id, &ignored);
		pinfold_kernel_order(kernel, PINFOLD_CMD_DESTROY, label->id, &ignored);
	}
	if (label->command.pid && label->cgroup.path)
		pinfold_cgroup_unmake(&label->cgroup);
	pinfold_state_remove(label->key);
	TAILQ_REMOVE(&pinfold_loader.labels, label, link);
	pthread_cond_broadcast(&label->owner->changed);
	pinfold_process_close(&label->command);
	pinfold_process_close(&label->supervisor);
	free(label->cgroup.path);
	free(label->key);
	free(label->name);
	free(label);
}

bool pinfold_label_settle(struct pinfold_label *label)
{
	struct pinfold_label_info info;
	struct pinfold_error err;

	/* Without the supervisor nobody would end a stop, and the label would never see SIGHUP. */
	if (label->stopped && !pinfold_label_is_supervised(label))
		pinfold_label_resume(label, &err);
	if (!label->id || (!label->ending && pinfold_process_lives(&label->command)))
		return true;
	label->ending = label->command.pid;
	if (pinfold_kernel_get(pinfold_loader.kernel, label->id, &info, &err)) {
		warnx("%s: %s", label->key, err.text);
		if (err.code == ENOENT)
			pinfold_label_destroy(label);
		return err.code != ENOENT;
	}
	/* Once a run's cgroup is empty nothing can join it, since root owns it. */
	if (label->ending && !(info.state & PINFOLD_STATE_ENDED)) {
		if (pinfold_cgroup_is(&label->cgroup, "populated"))
			kill_all(label, &err);
		else if (!pinfold_kernel_order(pinfold_loader.kernel, PINFOLD_CMD_UNBIND, label->id,
					       &err))
			info.state |= PINFOLD_STATE_ENDED;
	}
	/* The supervisor records what it refuses of the files that the command left open. */
	if (!label->closing && info.state & PINFOLD_STATE_ENDED &&
	    !pinfold_process_lives(&label->supervisor)) {
		label->closing = true;
		pinfold_label_wake(label);
	}
	return true;
}
