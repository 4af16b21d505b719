/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hooks on the entry of kernel functions. A hook runs under rcu_read_lock() and
 * never sleeps. It returns 0 to let the function run, an errno to fail it
 * without running it, or PINFOLD_WAIT. So a hook can only add denials.
 */
#ifndef PINFOLD_HOOK_H
#define PINFOLD_HOOK_H

#include <linux/security.h>
#include <linux/syscalls.h>

#include "compat.h"

struct pinfold_policy;

/* Wait for the supervisor, then restart the call. The hooked function must be able to sleep. */
#define PINFOLD_WAIT (-ERESTARTNOINTR)

/* Which calls a hook sees. */
enum pinfold_scope {
	PINFOLD_SCOPE_TASK, /* those by a task in a label */
	PINFOLD_SCOPE_OPEN, /* likewise, for opening a file; every task is turned away if that is held */
	PINFOLD_SCOPE_SOCKET, /* those whose first argument is an IP socket in a label */
	PINFOLD_SCOPE_ALL,
};

struct pinfold_hook {
	const char *function;
	int (*call)(const struct pinfold_policy *policy, struct ftrace_regs *regs);
	enum pinfold_scope scope;
};

#define PINFOLD_ARG1(i, t, a)	   ((__force t)ftrace_regs_get_argument(regs, i))
#define PINFOLD_ARG2(i, t, a, ...) PINFOLD_ARG1(i, t, a), PINFOLD_ARG1((i) + 1, __VA_ARGS__)
#define PINFOLD_ARG3(i, t, a, ...) PINFOLD_ARG1(i, t, a), PINFOLD_ARG2((i) + 1, __VA_ARGS__)
#define PINFOLD_ARG4(i, t, a, ...) PINFOLD_ARG1(i, t, a), PINFOLD_ARG3((i) + 1, __VA_ARGS__)
#define PINFOLD_ARG5(i, t, a, ...) PINFOLD_ARG1(i, t, a), PINFOLD_ARG4((i) + 1, __VA_ARGS__)
#define PINFOLD_ARG6(i, t, a, ...) PINFOLD_ARG1(i, t, a), PINFOLD_ARG5((i) + 1, __VA_ARGS__)

#define PINFOLD_PARAMS(n, ...) __MAP(n, __SC_DECL, __VA_ARGS__)

#define PINFOLD_DEFINE_HOOK(type, scope, n, fn, ...)                                         \
	static_assert(__same_type(fn, type(PINFOLD_PARAMS(n, __VA_ARGS__))),                 \
		      #fn " has another prototype in this kernel");                          \
	static int call_##fn(const struct pinfold_policy *policy, struct ftrace_regs *regs); \
	static const struct pinfold_hook fn##_hook = { #fn, call_##fn, PINFOLD_SCOPE_##scope }

/* Like SYSCALL_DEFINE. The body has the label's policy as @policy. */
#define PINFOLD_SCOPED_HOOK(scope, n, fn, ...)                                              \
	PINFOLD_DEFINE_HOOK(int, scope, n, fn, __VA_ARGS__);                                \
	static int on_##fn(const struct pinfold_policy *, PINFOLD_PARAMS(n, __VA_ARGS__));  \
	static int call_##fn(const struct pinfold_policy *policy, struct ftrace_regs *regs) \
	{                                                                                   \
		return on_##fn(policy, PINFOLD_ARG##n(0, __VA_ARGS__));                     \
	}                                                                                   \
	static int on_##fn(const struct pinfold_policy *policy, PINFOLD_PARAMS(n, __VA_ARGS__))

#define PINFOLD_HOOK(...) PINFOLD_SCOPED_HOOK(TASK, __VA_ARGS__)
#define PINFOLD_OPEN_HOOK(...) PINFOLD_SCOPED_HOOK(OPEN, __VA_ARGS__)
#define PINFOLD_SOCKET_HOOK(...) PINFOLD_SCOPED_HOOK(SOCKET, __VA_ARGS__)

/* The body runs for every caller, in whatever context. */
#define PINFOLD_HOOK_ALL(n, fn, ...)                                                        \
	PINFOLD_DEFINE_HOOK(int, ALL, n, fn, __VA_ARGS__);                                  \
	static int on_##fn(PINFOLD_PARAMS(n, __VA_ARGS__));                                 \
	static int call_##fn(const struct pinfold_policy *policy, struct ftrace_regs *regs) \
	{                                                                                   \
		return on_##fn(PINFOLD_ARG##n(0, __VA_ARGS__));                             \
	}                                                                                   \
	static int on_##fn(PINFOLD_PARAMS(n, __VA_ARGS__))

/* Likewise, for a function that can't fail. */
#define PINFOLD_NOTICE(n, fn, ...)                                                          \
	PINFOLD_DEFINE_HOOK(void, ALL, n, fn, __VA_ARGS__);                                 \
	static void on_##fn(PINFOLD_PARAMS(n, __VA_ARGS__));                                \
	static int call_##fn(const struct pinfold_policy *policy, struct ftrace_regs *regs) \
	{                                                                                   \
		on_##fn(PINFOLD_ARG##n(0, __VA_ARGS__));                                    \
		return 0;                                                                   \
	}                                                                                   \
	static void on_##fn(PINFOLD_PARAMS(n, __VA_ARGS__))

/* Each ends with NULL. */
extern const struct pinfold_hook *const pinfold_caller_hooks[];
extern const struct pinfold_hook *const pinfold_capability_hooks[];
extern const struct pinfold_hook *const pinfold_entry_hooks[];
extern const struct pinfold_hook *const pinfold_exec_hooks[];
extern const struct pinfold_hook *const pinfold_fcntl_hooks[];
extern const struct pinfold_hook *const pinfold_file_hooks[];
extern const struct pinfold_hook *const pinfold_hold_hooks[];
extern const struct pinfold_hook *const pinfold_inode_hooks[];
extern const struct pinfold_hook *const pinfold_ioctl_hooks[];
extern const struct pinfold_hook *const pinfold_ipc_hooks[];
extern const struct pinfold_hook *const pinfold_keep_hooks[];
extern const struct pinfold_hook *const pinfold_mount_hooks[];
extern const struct pinfold_hook *const pinfold_owner_hooks[];
extern const struct pinfold_hook *const pinfold_packet_hooks[];
extern const struct pinfold_hook *const pinfold_socket_hooks[];
extern const struct pinfold_hook *const pinfold_task_hooks[];

/* All of the lists above, and then NULL. */
extern const struct pinfold_hook *const *const pinfold_hook_lists[];

#endif
