/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module needs of a kernel. compat.h checks this list at build time, and
 * `pinfold doctor` checks it against the running kernel. Kconfig and dkms.conf can't
 * include it, so selftests/host/requirements_test.py checks that they say the same.
 */
#ifndef PINFOLD_REQUIREMENTS_H
#define PINFOLD_REQUIREMENTS_H

#ifdef __aarch64__
/* On 6.1, ftrace can't set the instruction pointer there, and says nothing. */
#define PINFOLD_OLDEST_LINUX(VERSION) VERSION(6, 12, 0)
#define PINFOLD_ARCH_OPTIONS(ENABLED)
#else
#define PINFOLD_OLDEST_LINUX(VERSION) VERSION(6, 1, 76)
#define PINFOLD_ARCH_OPTIONS(ENABLED) ENABLED(KPROBES_ON_FTRACE)
#endif

/*
 * An ENABLED option is y or m, a BUILTIN one is y, and a DISABLED one is not set. Link-time
 * optimisation may inline a hooked function into only some of its callers.
 */
/* clang-format off */
#define PINFOLD_KERNEL_OPTIONS(ENABLED, BUILTIN, DISABLED) \
	PINFOLD_ARCH_OPTIONS(ENABLED) \
	DISABLED(PREEMPT_RT) \
	DISABLED(LTO) \
	ENABLED(SECURITY) \
	ENABLED(SECURITY_NETWORK) \
	ENABLED(DYNAMIC_FTRACE_WITH_ARGS) \
	ENABLED(KPROBES) \
	ENABLED(CGROUPS) \
	ENABLED(SOCK_CGROUP_DATA) \
	ENABLED(NETFILTER) \
	ENABLED(INET) \
	BUILTIN(IPV6) \
	ENABLED(UNIX) \
	ENABLED(FSNOTIFY) \
	ENABLED(TMPFS) \
	ENABLED(TTY)
/* clang-format on */

#endif
