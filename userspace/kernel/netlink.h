/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Generic netlink to the module, for this folder's files. */
#ifndef PINFOLD_KERNEL_NETLINK_H
#define PINFOLD_KERNEL_NETLINK_H

#include <netlink/genl/genl.h>
#include <uapi/pinfold.h>

#include "util/error.h"

struct pinfold_kernel {
	struct nl_sock *calls, *wakes;
	int family;
	char batch[PINFOLD_BATCH_MAX]; /* the last one that was read */
};

/* Gets each message of a reply, with its attributes indexed by type. */
typedef void pinfold_netlink_reader(struct nlattr **attributes, void *data);

/* Free *@socket whatever the result. */
int pinfold_netlink_open(struct nl_sock **socket, struct pinfold_error *err);

/* About label @id, unless that is 0. Adding a few attributes and @room more bytes can't fail. */
struct nl_msg *pinfold_netlink_message(const struct pinfold_kernel *kernel,
				       enum pinfold_command command, uint64_t id, size_t room);

/* Sends and frees @message, unless it is NULL, and reads all that has arrived. Never blocks. */
int pinfold_netlink_call(struct nl_sock *socket, struct nl_msg *message,
			 pinfold_netlink_reader *reader, void *data, struct pinfold_error *err);

/* Sends @message likewise on the socket for WAKEs, and returns that socket's descriptor. */
int pinfold_netlink_listen(struct pinfold_kernel *kernel, struct nl_msg *message,
			   struct pinfold_error *err);

#endif
