// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "ftrace.h"
#include "mark.h"
#include "netlink.h"
#include "packet.h"
#include "proof.h"
#include "record.h"
#include "registry.h"
#include "work.h"

/* The family comes last: no label can exist until every hook is in place. */
static int __init pinfold_init(void)
{
	int error;

	error = pinfold_record_init();
	if (error)
		return error;
	error = pinfold_mark_init();
	if (error)
		goto out_record;
	error = pinfold_work_init();
	if (error)
		goto out_mark;
	error = pinfold_packet_init();
	if (error)
		goto out_work;
	error = pinfold_ftrace_attach();
	if (error)
		goto out_packet;
	error = pinfold_proof_run() ?: pinfold_netlink_init();
	if (error)
		goto out_ftrace;
	return 0;

out_ftrace:
	pinfold_ftrace_detach();
out_packet:
	pinfold_packet_exit();
out_work:
	pinfold_work_exit();
out_mark:
	pinfold_mark_exit();
out_record:
	pinfold_record_exit();
	return error;
}

static void __exit pinfold_exit(void)
{
	pinfold_netlink_exit();
	pinfold_ftrace_detach();
	pinfold_packet_exit();
	pinfold_work_exit();
	pinfold_mark_exit();
	pinfold_record_exit();
	pinfold_registry_exit();
	pinfold_listener_clear(&pinfold_loader);
}

module_init(pinfold_init);
module_exit(pinfold_exit);

MODULE_DESCRIPTION("Confinement for coding agents");
MODULE_LICENSE("GPL");
MODULE_VERSION(PINFOLD_VERSION);
