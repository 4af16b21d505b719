/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The module's generic netlink family; uapi/pinfold.h
 * says what each command does. These return 0, or -1 with the kernel's errno in
 * err->code and its extended-ack message in err->text.
 */
#ifndef PINFOLD_KERNEL_KERNEL_H
#define PINFOLD_KERNEL_KERNEL_H

#include <stdint.h>
#include <sys/types.h>
#include <uapi/pinfold.h>

#include "util/cleanup.h"
#include "util/error.h"

struct pinfold_kernel;

struct pinfold_object {
	enum pinfold_object_kind kind;
	int fd;
	char *path; /* NULL for a stream */
	uint32_t rights; /* for a stream */
};

/* What a label is given. An update may leave out the table. */
struct pinfold_contents {
	const void *table;
	size_t table_size;
	const struct pinfold_object *objects;
	size_t object_count;
};

struct pinfold_label_info {
	uint64_t id;
	char name[PINFOLD_NAME_MAX];
	uid_t owner;
	uint64_t cgroup_id;
	enum pinfold_mode mode;
	uint32_t generation;
	uint32_t state;
	uint64_t seq;
	uint64_t bytes;
};

/* Records or questions. They last until the next READ or QUESTIONS on the same link. */
struct pinfold_batch {
	const char *data;
	size_t size;
	uint64_t seq; /* after READ: every event up to this one is in the batch, or lost */
};

/* Without the module, the error names the command that loads it. */
struct pinfold_kernel *pinfold_kernel_open(struct pinfold_error *err);
void pinfold_kernel_close(struct pinfold_kernel *kernel);

PINFOLD_DEFINE_CLEANUP(struct pinfold_kernel *, pinfold_kernel_close)
#define __kernel_link __cleanup(pinfold_kernel_closep)

int pinfold_kernel_create(struct pinfold_kernel *kernel, const char *name, uid_t owner,
			  int cgroup_fd, uint32_t flags, const struct pinfold_contents *contents,
			  uint64_t *id, struct pinfold_error *err);
int pinfold_kernel_update(struct pinfold_kernel *kernel, uint64_t id,
			  const struct pinfold_contents *contents, struct pinfold_error *err);
/* UNBIND, DESTROY or CUT. */
int pinfold_kernel_order(struct pinfold_kernel *kernel, enum pinfold_command command, uint64_t id,
			 struct pinfold_error *err);
int pinfold_kernel_get(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_label_info *info,
		       struct pinfold_error *err);
/* GET as a dump. The caller frees *@infos, whatever the result. */
int pinfold_kernel_list(struct pinfold_kernel *kernel, struct pinfold_label_info **infos,
			size_t *count, struct pinfold_error *err);

/* READ, or QUESTIONS, which ignores @stored. */
int pinfold_kernel_fetch(struct pinfold_kernel *kernel, enum pinfold_command command, uint64_t id,
			 uint64_t stored, struct pinfold_batch *batch, struct pinfold_error *err);
/* @text is a JSON object with an "op", and any other field of an audit record. */
int pinfold_kernel_note(struct pinfold_kernel *kernel, uint64_t id, const char *text,
			enum pinfold_verdict verdict, struct pinfold_error *err);

/*
 * Returns a descriptor, which the link owns, that becomes readable
 * with each WAKE. It is a second socket, so no WAKE is mixed up with a reply.
 * Look for records or questions once after this: earlier ones wake nobody.
 */
int pinfold_kernel_subscribe(struct pinfold_kernel *kernel, struct pinfold_error *err);

#define PINFOLD_WAKE_ALL UINT64_MAX /* WAKEs were lost */

/* Calls @wake, unless it is NULL, for each WAKE that has arrived. Never blocks. */
void pinfold_kernel_wakes(struct pinfold_kernel *kernel, void (*wake)(uint64_t id, void *data),
			  void *data);

#endif
