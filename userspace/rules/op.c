// SPDX-License-Identifier: GPL-2.0-or-later
#include "rules/op.h"

#include <string.h>

#define ATTEMPT PINFOLD_CLASS_ATTEMPT
#define READ (ATTEMPT | PINFOLD_CLASS_READ)
#define CHANGE (ATTEMPT | PINFOLD_CLASS_CHANGE)
#define CHANGE_OF_NAME (CHANGE | PINFOLD_CLASS_NAME)
#define CONNECTION (ATTEMPT | PINFOLD_CLASS_CONNECTION)

static const struct {
	const char *name;
	unsigned int classes;
} ops[PINFOLD_OPS] = {
	[PINFOLD_OP_NOTE] = { "note", 0 },
	[PINFOLD_OP_READ] = { "read", READ },
	[PINFOLD_OP_WRITE] = { "write", CHANGE },
	[PINFOLD_OP_CREATE] = { "create", CHANGE_OF_NAME },
	[PINFOLD_OP_MKDIR] = { "mkdir", CHANGE_OF_NAME },
	[PINFOLD_OP_SYMLINK] = { "symlink", CHANGE_OF_NAME },
	[PINFOLD_OP_LINK] = { "link", CHANGE_OF_NAME },
	[PINFOLD_OP_RENAME] = { "rename", CHANGE_OF_NAME },
	[PINFOLD_OP_DELETE] = { "delete", CHANGE_OF_NAME },
	[PINFOLD_OP_SETATTR] = { "setattr", CHANGE },
	[PINFOLD_OP_EXEC] = { "exec", READ },
	[PINFOLD_OP_MAP] = { "map", READ },
	[PINFOLD_OP_IOCTL] = { "ioctl", ATTEMPT },
	[PINFOLD_OP_CONNECT] = { "connect", CONNECTION },
	[PINFOLD_OP_ACCEPT] = { "accept", CONNECTION },
	[PINFOLD_OP_SOCKET] = { "socket", ATTEMPT },
	[PINFOLD_OP_SIGNAL] = { "signal", ATTEMPT },
	[PINFOLD_OP_TRACE] = { "trace", ATTEMPT },
	[PINFOLD_OP_LIMIT] = { "limit", ATTEMPT },
	[PINFOLD_OP_CAPABILITY] = { "capability", ATTEMPT },
	[PINFOLD_OP_MOUNT] = { "mount", ATTEMPT },
	[PINFOLD_OP_CGROUP] = { "cgroup", ATTEMPT },
	[PINFOLD_OP_BPF] = { "bpf", ATTEMPT },
	[PINFOLD_OP_KEY] = { "key", ATTEMPT },
	[PINFOLD_OP_IPC] = { "ipc", ATTEMPT },
	[PINFOLD_OP_CONTROL] = { "control", ATTEMPT },
	[PINFOLD_OP_UNKNOWN] = { "unknown", 0 },
	[PINFOLD_OP_START] = { "start", PINFOLD_CLASS_FRAMING },
	[PINFOLD_OP_END] = { "end", PINFOLD_CLASS_FRAMING },
	[PINFOLD_OP_EXIT] = { "exit", 0 },
	[PINFOLD_OP_GAP] = { "gap", PINFOLD_CLASS_FRAMING },
	[PINFOLD_OP_ALERT] = { "alert", 0 },
	[PINFOLD_OP_REQUEST] = { "request", ATTEMPT },
	[PINFOLD_OP_POLICY] = { "policy", PINFOLD_CLASS_ACTION },
	[PINFOLD_OP_FREEZE] = { "freeze", PINFOLD_CLASS_ACTION },
	[PINFOLD_OP_THAW] = { "thaw", PINFOLD_CLASS_ACTION },
	[PINFOLD_OP_KILL] = { "kill", PINFOLD_CLASS_ACTION },
	[PINFOLD_OP_CUT] = { "cut", PINFOLD_CLASS_ACTION },
	[PINFOLD_OP_UNLOAD] = { "unload", PINFOLD_CLASS_ACTION },
};

bool pinfold_op_is(unsigned int op, enum pinfold_op_class class)
{
	return op < PINFOLD_OPS && ops[op].classes & class;
}

const char *pinfold_op_name(unsigned int op)
{
	return ops[op < PINFOLD_OPS ? op : PINFOLD_OP_UNKNOWN].name;
}

unsigned int pinfold_op_parse(const char *name, size_t length)
{
	/* This runs for each line of a log, so most names are ruled out by their first byte. */
	for (unsigned int op = 0; length && op < PINFOLD_OPS; op++)
		if (*ops[op].name == *name && strlen(ops[op].name) == length &&
		    !memcmp(ops[op].name, name, length))
			return op;
	return PINFOLD_OP_UNKNOWN;
}
