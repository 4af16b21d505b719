/* SPDX-License-Identifier: GPL-2.0-only */
/* One generic netlink socket to the module, for kernel.c. */
#ifndef PINFOLD_KERNEL_NETLINK_H
#define PINFOLD_KERNEL_NETLINK_H

#include <netlink/genl/genl.h>
#include <uapi/pinfold.h>

#include "util/cleanup.h"
#include "util/error.h"

struct pinfold_netlink {
	struct nl_sock *socket;
	int family;
};

/* Gets each message of a reply, with its attributes checked and indexed by type. */
typedef void pinfold_netlink_reader(struct nl_msg *message, struct nlattr **attributes, void *data);

PINFOLD_DEFINE_CLEANUP(struct nl_msg *, nlmsg_free)
#define __message __cleanup(nlmsg_freep)

/* Looks the family up if @family is 0. Close @netlink whatever the result. */
int pinfold_netlink_open(struct pinfold_netlink *netlink, int family, struct pinfold_error *err);
void pinfold_netlink_close(struct pinfold_netlink *netlink);

/* Has room for a few small attributes and @room more bytes, so that adding them can't fail. */
struct nl_msg *pinfold_netlink_message(const struct pinfold_netlink *netlink,
				       enum pinfold_command command, int flags, size_t room);

int pinfold_netlink_call(struct pinfold_netlink *netlink, struct nl_msg *message,
			 pinfold_netlink_reader *reader, void *data, struct pinfold_error *err);

/* Reads what the kernel sent unasked, without blocking. Returns -1 if some of it was lost. */
int pinfold_netlink_poll(struct pinfold_netlink *netlink, pinfold_netlink_reader *reader,
			 void *data);

#endif
