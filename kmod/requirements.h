/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * What the module needs of a kernel. compat.h checks this list at build time, and
 * `pinfold doctor` checks it against the running kernel. Kconfig and dkms.conf can't
 * include it, so selftests/host/requirements_test.py checks that they say the same.
 */
#ifndef PINFOLD_REQUIREMENTS_H
#define PINFOLD_REQUIREMENTS_H

#define PINFOLD_LINUX_MAJOR 6
#define PINFOLD_LINUX_MINOR 1

/* An ENABLED option is y or m, a BUILTIN one is y, and a DISABLED one is not set. */
/* clang-format off */
#define PINFOLD_KERNEL_OPTIONS(ENABLED, BUILTIN, DISABLED) \
	ENABLED(X86_64) \
	DISABLED(PREEMPT_RT) \
	ENABLED(SECURITY) \
	ENABLED(SECURITY_NETWORK) \
	ENABLED(DYNAMIC_FTRACE_WITH_ARGS) \
	ENABLED(KPROBES_ON_FTRACE) \
	ENABLED(CGROUPS) \
	ENABLED(SOCK_CGROUP_DATA) \
	ENABLED(NETFILTER) \
	ENABLED(INET) \
	BUILTIN(IPV6) \
	ENABLED(UNIX) \
	ENABLED(FSNOTIFY) \
	ENABLED(TTY)
/* clang-format on */

#endif
