// SPDX-License-Identifier: GPL-2.0-only
#include "loader/freezer.h"

#include "loader/state.h"
#include "util/alloc.h"
#include "util/file.h"

#define SUPERVISOR_CHECK_MS 500

static int set(const struct pinfold_label *label, bool frozen, struct pinfold_error *err)
{
	return pinfold_cgroup_set(&label->cgroup, "cgroup.freeze", frozen ? "1" : "0", err);
}

/* Unlike cgroup.events, this tells of a freeze that is still under way, and not of a parent's. */
static int get(const struct pinfold_label *label, struct pinfold_error *err)
{
	int dir __close = pinfold_cgroup_open(&label->cgroup);
	char *value __free = dir < 0 ? NULL : pinfold_file_read(dir, "cgroup.freeze", 16, NULL);

	if (!value)
		return pinfold_error_errno(err, "can't look into %s", label->cgroup.path);
	return *value == '1';
}

int pinfold_freezer_freeze(struct pinfold_label *label, bool frozen, struct pinfold_error *err)
{
	if (!label->stopped)
		return set(label, frozen, err);
	label->stays_frozen = frozen;
	return set(label, true, err) ?: pinfold_state_save(label, err);
}

/* The state is saved before a stop and after its end, so no crash makes it look like a freeze. */
static int resume(struct pinfold_label *label, struct pinfold_error *err)
{
	if (!label->stopped)
		return 0;
	if (set(label, label->stays_frozen, err))
		return -1;
	label->stopped = false;
	pinfold_event_drop(&label->supervisor_check);
	return pinfold_state_save(label, err);
}

static void resume_unasked(struct pinfold_label *label)
{
	struct pinfold_error err;

	if (resume(label, &err) && err.code != ENOENT)
		pinfold_warn("%s: %s", label->key, err.text);
}

/* Once the supervisor is gone nobody would end the stop, and the label would never see SIGHUP. */
static void on_check(evutil_socket_t fd __maybe_unused, short what __maybe_unused, void *data)
{
	struct pinfold_label *label = data;

	if (pinfold_label_is_supervised(label))
		pinfold_timer_set(label->supervisor_check, SUPERVISOR_CHECK_MS);
	else
		resume_unasked(label);
}

static void check_supervisor(struct pinfold_label *label)
{
	if (!label->supervisor_check)
		label->supervisor_check =
			pinfold_must(evtimer_new(label->daemon->base, on_check, label));
	pinfold_timer_set(label->supervisor_check, SUPERVISOR_CHECK_MS);
}

static int stop(struct pinfold_label *label, struct pinfold_error *err)
{
	int frozen = label->stopped ? label->stays_frozen : get(label, err);

	if (frozen < 0)
		return -1;
	label->stays_frozen = frozen;
	label->stopped = true;
	check_supervisor(label);
	return pinfold_state_save(label, err) ?: set(label, true, err);
}

int pinfold_freezer_stop(struct pinfold_label *label, bool stopped, struct pinfold_error *err)
{
	if (!stopped)
		return resume(label, err);
	if (!stop(label, err))
		return 0;
	resume_unasked(label);
	return -1;
}

void pinfold_freezer_restore(struct pinfold_label *label)
{
	struct pinfold_process supervisor __process = pinfold_process_open(label->supervisor.pid);
	struct pinfold_process_status status;

	if (!pinfold_process_status(&supervisor, &status) && status.stopped)
		check_supervisor(label);
	else
		resume_unasked(label);
}

bool pinfold_freezer_is_frozen(const struct pinfold_label *label)
{
	return label->stopped ? label->stays_frozen :
				pinfold_cgroup_is(&label->cgroup, "frozen") > 0;
}
