// SPDX-License-Identifier: GPL-2.0-only
/* The table of hooks. The busiest come first, so that they get the best slots in ftrace.c. */
#include "hook.h"

const struct pinfold_hook *const *const pinfold_hook_lists[] = {
	pinfold_file_hooks,
	pinfold_packet_hooks,
	pinfold_entry_hooks,
	pinfold_inode_hooks,
	pinfold_exec_hooks,
	pinfold_socket_hooks,
	pinfold_ioctl_hooks,
	pinfold_fcntl_hooks,
	pinfold_capability_hooks,
	pinfold_task_hooks,
	pinfold_keep_hooks,
	pinfold_mount_hooks,
	pinfold_ipc_hooks,
	pinfold_owner_hooks,
	pinfold_caller_hooks,
	pinfold_hold_hooks,
	NULL,
};
