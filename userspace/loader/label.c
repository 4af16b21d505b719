// SPDX-License-Identifier: GPL-2.0-or-later
#include "loader/label.h"

#include <sys/epoll.h>

#include "util/alloc.h"

struct pinfold_loader pinfold_loader = { .labels = TAILQ_HEAD_INITIALIZER(pinfold_loader.labels) };

int pinfold_loader_connect(struct pinfold_error *err)
{
	struct epoll_event readable = { .events = EPOLLIN };
	int fd;

	if (!TAILQ_EMPTY(&pinfold_loader.labels))
		return 0;
	pinfold_kernel_close(pinfold_loader.kernel);
	pinfold_loader.kernel = pinfold_kernel_open(err);
	fd = pinfold_loader.kernel ? pinfold_kernel_subscribe(pinfold_loader.kernel, err) : -1;
	if (fd >= 0 && epoll_ctl(pinfold_loader.epoll, EPOLL_CTL_ADD, fd, &readable))
		return pinfold_error_errno(err, "can't wait for records");
	return fd < 0 ? -1 : 0;
}

struct pinfold_label *pinfold_label_new(struct pinfold_owner *owner, const char *name)
{
	struct pinfold_label *label = pinfold_alloc(1, sizeof(*label));

	label->owner = owner;
	label->name = pinfold_strdup(name);
	label->key = pinfold_format("%u.%s", owner->uid, name);
	label->command.pidfd = label->supervisor.pidfd = label->stored = -1;
	TAILQ_INSERT_TAIL(&pinfold_loader.labels, label, link);
	return label;
}

struct pinfold_label *pinfold_label_by_id(uint64_t id)
{
	pinfold_label_for_each(label)
		if (id && label->id == id)
			return label;
	return NULL;
}

unsigned int pinfold_label_count(const struct pinfold_owner *owner)
{
	unsigned int count = 0;

	pinfold_label_for_each(label)
		count += label->owner == owner;
	return count;
}

bool pinfold_label_encloses(const struct pinfold_process *process)
{
	char *path __free = pinfold_process_cgroup(process);

	pinfold_label_for_each(label)
		if (path && label->id && pinfold_cgroup_holds(&label->cgroup, path))
			return true;
	return !path;
}

bool pinfold_label_is_supervised(const struct pinfold_label *label)
{
	struct pinfold_process_status status;

	return label->command.pid && !pinfold_process_status(&label->command, &status) &&
	       status.parent == label->supervisor.pid;
}

void pinfold_label_wake(struct pinfold_label *label)
{
	label->due = label->owner->due = true;
	pthread_cond_broadcast(&label->owner->changed);
}
