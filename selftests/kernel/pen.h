/* SPDX-License-Identifier: GPL-2.0-only */
/* A pen is a label on a cgroup of its own. The test stays outside, and puts children in. */
#ifndef PINFOLD_SELFTESTS_PEN_H
#define PINFOLD_SELFTESTS_PEN_H

#include <sys/types.h>

#include "bench.h"
#include "kernel/kernel.h"
#include "must.h"
#include "kernel/questions.h"

/* So that the macros here can take every command by its name. */
static inline int pinfold_kernel_unbind(struct pinfold_kernel *kernel, uint64_t id,
					struct pinfold_error *err)
{
	return pinfold_kernel_order(kernel, PINFOLD_CMD_UNBIND, id, err);
}

static inline int pinfold_kernel_destroy(struct pinfold_kernel *kernel, uint64_t id,
					 struct pinfold_error *err)
{
	return pinfold_kernel_order(kernel, PINFOLD_CMD_DESTROY, id, err);
}

static inline int pinfold_kernel_cut(struct pinfold_kernel *kernel, uint64_t id,
				     struct pinfold_error *err)
{
	return pinfold_kernel_order(kernel, PINFOLD_CMD_CUT, id, err);
}

static inline int pinfold_kernel_read(struct pinfold_kernel *kernel, uint64_t id, uint64_t stored,
				      struct pinfold_batch *batch, struct pinfold_error *err)
{
	return pinfold_kernel_fetch(kernel, PINFOLD_CMD_READ, id, stored, batch, err);
}

/* A record, with its strings. */
struct event {
	struct pinfold_record head;
	char *exe, *target, *source, *text;
};

struct pen {
	struct pinfold_kernel *kernel;
	uint64_t id;
	char name[PINFOLD_NAME_MAX];
	char cgroup[128];
	int cgroup_fd;
	/* What the last pinfold_pen_read() found, and the last event that it covered. */
	struct event *events;
	size_t count;
	__u64 seq;
};

#define IN_MODE(name, ...) \
	(&(struct spec){ .grants = pinfold_world_grants, .mode = PINFOLD_MODE_##name, __VA_ARGS__ })
#define ENFORCING(...) IN_MODE(ENFORCE, __VA_ARGS__)

/* Calls pinfold_kernel_COMMAND(), and gives its errno or 0. */
#define command(name, ...)                                                    \
	({                                                                    \
		struct pinfold_error error_;                                  \
		pinfold_kernel_##name(__VA_ARGS__, &error_) ? error_.code : 0; \
	})

struct pinfold_kernel *pinfold_link_open(void);

/* Makes only the cgroup and the link. */
void pinfold_pen_prepare(struct pen *pen);

/* The label is USER's. / and /dev are anchored, and so is the current folder, as WORLD. */
void pinfold_pen_open(struct pen *pen, const struct spec *spec, __u32 flags);
void pinfold_pen_close(struct pen *pen);
void pinfold_pen_swap(struct pen *pen, const struct spec *spec);
void pinfold_pen_add(struct pen *pen, enum pinfold_object_kind kind, const char *file,
		     const char *name, __u32 rights);

/* Removes every pen that is left, and CGROUPS. */
void pinfold_pens_sweep(void);

struct pinfold_label_info pinfold_pen_get(struct pen *pen);

/* Takes all waiting records, in place of those that were taken before. */
void pinfold_pen_read(struct pen *pen);
const struct event *pinfold_pen_find(const struct pen *pen, enum pinfold_op op,
				     enum pinfold_verdict verdict, enum pinfold_cause cause);
void pinfold_pen_print(const struct pen *pen);

/* As fork(2). The child runs as @uid, in @pen or, given NULL, in no label. */
pid_t pinfold_child_fork(const struct pen *pen, uid_t uid);

/* Returns the exit status, or the negated signal. */
int pinfold_child_wait(pid_t child);

/* Starts a child that makes one call and exits with its errno, or 0. */
#define start_in(pen, uid, call)                             \
	({                                                   \
		pid_t child_ = pinfold_child_fork(pen, uid); \
		if (!child_)                                 \
			_exit(error_of(call));               \
		child_;                                      \
	})

#define error_in(pen, uid, call) pinfold_child_wait(start_in(pen, uid, call))

/* Stops a child, so that its parent can take a descriptor with pinfold_child_take(). */
void pinfold_child_offer(int fd);
int pinfold_child_take(pid_t child);

/*
 * The descriptor that a call gives in a child. A socket belongs to the cgroup
 * that it was made in, so the test can then drive it from outside.
 */
#define made_in(pen, call) \
	pinfold_child_take(start_in(pen, USER, (pinfold_child_offer(must(call)), 0)))

#endif
