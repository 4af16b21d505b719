// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/netlink.h"

#include <stdbool.h>
#include <string.h>

#include "util/alloc.h"
#include "util/cleanup.h"

#define SMALL_ATTRIBUTES 256
#define REPLY_MAX (PINFOLD_BATCH_MAX + 4096)

int pinfold_netlink_open(struct nl_sock **socket, struct pinfold_error *err)
{
	int on = 1;

	*socket = pinfold_must(nl_socket_alloc());
	/* With libnl's default size, a full batch leaves no room for the ack that follows it. */
	if (genl_connect(*socket) || nl_socket_set_buffer_size(*socket, 2 * REPLY_MAX, 0) ||
	    setsockopt(nl_socket_get_fd(*socket), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on)) ||
	    setsockopt(nl_socket_get_fd(*socket), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on)))
		return pinfold_error_errno(err, "can't set up a netlink socket");
	return 0;
}

struct nl_msg *pinfold_netlink_message(const struct pinfold_kernel *kernel,
				       enum pinfold_command command, uint64_t id, size_t room)
{
	struct nl_msg *message = pinfold_must(nlmsg_alloc_size(SMALL_ATTRIBUTES + room));

	genlmsg_put(message, NL_AUTO_PORT, NL_AUTO_SEQ, kernel->family, 0, 0, command,
		    PINFOLD_GENL_VERSION);
	if (id)
		nla_put_u64(message, PINFOLD_A_ID, id);
	return message;
}

/* An ack, and the last message of a dump, begin with an errno that is negative or 0. */
static int read_outcome(struct nlmsghdr *header, struct pinfold_error *err)
{
	struct nlattr *text = nlmsg_find_attr(header, sizeof(struct nlmsgerr), NLMSGERR_ATTR_MSG);
	int code = -*(int *)nlmsg_data(header);

	if (!code)
		return 0;
	if (text && header->nlmsg_flags & NLM_F_CAPPED)
		pinfold_error_code(err, code, "%.*s", nla_len(text), (char *)nla_data(text));
	else
		pinfold_error_code(err, code, "the module refused: %s", strerror(code));
	return -1;
}

static int send_message(struct nl_sock *socket, struct nl_msg *message, struct pinfold_error *err)
{
	int size = nlmsg_hdr(message)->nlmsg_len, result;

	/* If this isn't permitted, the send says that the message is too long. */
	if (size > 2 * PINFOLD_TEXT_MAX)
		setsockopt(nl_socket_get_fd(socket), SOL_SOCKET, SO_SNDBUFFORCE, &size,
			   sizeof(size));
	result = nl_send_auto(socket, message);
	nlmsg_free(message);
	if (result < 0)
		return pinfold_error_code(err, result == -NLE_NOMEM ? ENOMEM : EIO,
					  "can't talk to the module: %s", nl_geterror(result));
	return 0;
}

/* The kernel answers within the send, and makes each part of a dump as the last is read. */
int pinfold_netlink_call(struct nl_sock *socket, struct nl_msg *message,
			 pinfold_netlink_reader *reader, void *data, struct pinfold_error *err)
{
	struct nlmsghdr buffer[REPLY_MAX / sizeof(struct nlmsghdr)], *header;
	struct nlattr *attributes[PINFOLD_A_MAX + 1];
	bool called = message, answered = false, lost = false;
	int size;

	if (message && send_message(socket, message, err))
		return -1;
	while ((size = recv(nl_socket_get_fd(socket), buffer, sizeof(buffer), MSG_DONTWAIT)) > 0 ||
	       errno == ENOBUFS || errno == ENOMEM) {
		lost |= size < 0;
		for (header = buffer; nlmsg_ok(header, size); header = nlmsg_next(header, &size)) {
			if (header->nlmsg_type < NLMSG_MIN_TYPE)
				return read_outcome(header, err);
			if (reader && !genlmsg_parse(header, 0, attributes, PINFOLD_A_MAX, NULL))
				reader(attributes, data);
			answered = reader && !(header->nlmsg_flags & NLM_F_MULTI);
		}
	}
	/* The ack may have been lost, but the module replies only once a command has taken effect. */
	if (called ? answered : !lost)
		return 0;
	return pinfold_error_code(err, ENOMEM, "can't talk to the module: out of memory");
}

int pinfold_netlink_listen(struct pinfold_kernel *kernel, struct nl_msg *message,
			   struct pinfold_error *err)
{
	if (!kernel->wakes && pinfold_netlink_open(&kernel->wakes, err)) {
		nl_socket_free(pinfold_take(kernel->wakes));
		nlmsg_free(message);
		return -1;
	}
	return pinfold_netlink_call(kernel->wakes, message, NULL, NULL, err) ?:
		       nl_socket_get_fd(kernel->wakes);
}
