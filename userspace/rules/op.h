/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The operation of a record: its name in a log, and what kind of thing it is. */
#ifndef PINFOLD_RULES_OP_H
#define PINFOLD_RULES_OP_H

#include <stdbool.h>
#include <stddef.h>
#include <uapi/pinfold.h>

/*
 * The ops of the records that userspace makes. They continue the kernel's enum pinfold_op,
 * so an op of either enum is passed as an unsigned int. Only their names are ever stored.
 */
enum pinfold_log_op {
	PINFOLD_OP_UNKNOWN = PINFOLD_OP_CONTROL + 1, /* from a newer module, or another's note */
	PINFOLD_OP_REQUEST, /* the last that a label attempts */
	PINFOLD_OP_START,
	PINFOLD_OP_END,
	PINFOLD_OP_EXIT,
	PINFOLD_OP_GAP,
	PINFOLD_OP_ALERT,
	PINFOLD_OP_POLICY,
	PINFOLD_OP_FREEZE,
	PINFOLD_OP_THAW,
	PINFOLD_OP_KILL,
	PINFOLD_OP_CUT,
	PINFOLD_OP_UNLOAD,
	PINFOLD_OPS
};

enum pinfold_op_class {
	PINFOLD_CLASS_ATTEMPT = 1 << 0, /* a confined process tried it, and it has a verdict */
	PINFOLD_CLASS_READ = 1 << 1, /* needs read access to a file */
	PINFOLD_CLASS_CHANGE = 1 << 2, /* changes a file or a folder, and needs write access */
	PINFOLD_CLASS_NAME = 1 << 3, /* a change that adds or removes a name in a folder */
	PINFOLD_CLASS_CONNECTION = 1 << 4, /* its target is a peer or a Unix socket */
	PINFOLD_CLASS_ACTION = 1 << 5, /* done to the label, by a user or a detection */
	PINFOLD_CLASS_FRAMING = 1 << 6, /* gives a log its structure, so no note may use it */
};

/* An op can be in several classes. */
bool pinfold_op_is(unsigned int op, enum pinfold_op_class class);

static inline bool pinfold_op_is_change(unsigned int op)
{
	return pinfold_op_is(op, PINFOLD_CLASS_CHANGE);
}

/* The op of a record from the kernel, which may be newer than this program. */
static inline unsigned int pinfold_op_from_kernel(unsigned int number)
{
	return number < PINFOLD_OP_UNKNOWN ? number : PINFOLD_OP_UNKNOWN;
}

const char *pinfold_op_name(unsigned int op);
/* The op that @length bytes at @name spell, or PINFOLD_OP_UNKNOWN. */
unsigned int pinfold_op_parse(const char *name, size_t length);

#endif
