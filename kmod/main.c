// SPDX-License-Identifier: GPL-2.0-only
#include <linux/module.h>

#include "hook.h"
#include "label.h"
#include "netlink.h"
#include "packet.h"
#include "record.h"

/* The family comes last: no label can exist until every hook is in place. */
static int __init pinfold_init(void)
{
	int error;

	error = pinfold_record_init();
	if (error)
		return error;
	error = pinfold_object_init();
	if (error)
		goto out_record;
	error = pinfold_label_init();
	if (error)
		goto out_object;
	error = pinfold_packet_init();
	if (error)
		goto out_label;
	error = pinfold_hook_init();
	if (error)
		goto out_packet;
	error = genl_register_family(&pinfold_family);
	if (error)
		goto out_hook;
	return 0;

out_hook:
	pinfold_hook_exit();
out_packet:
	pinfold_packet_exit();
out_label:
	pinfold_label_exit();
out_object:
	pinfold_object_exit();
out_record:
	pinfold_record_exit();
	return error;
}

static void __exit pinfold_exit(void)
{
	genl_unregister_family(&pinfold_family);
	pinfold_hook_exit();
	pinfold_packet_exit();
	pinfold_label_exit();
	pinfold_object_exit();
	pinfold_record_exit();
	pinfold_listener_clear(&pinfold_daemon);
}

module_init(pinfold_init);
module_exit(pinfold_exit);

MODULE_DESCRIPTION("Confinement for coding agents");
MODULE_LICENSE("GPL");
MODULE_VERSION(PINFOLD_VERSION);
