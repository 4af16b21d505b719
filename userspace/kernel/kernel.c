// SPDX-License-Identifier: GPL-2.0-or-later
#include "kernel/kernel.h"

#include <netlink/genl/ctrl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "kernel/netlink.h"
#include "util/alloc.h"
#include "util/file.h"

#define OBJECT_ROOM (48 + PINFOLD_PATH_MAX)

struct pinfold_kernel *pinfold_kernel_open(struct pinfold_error *err)
{
	struct pinfold_kernel *kernel __kernel_link = pinfold_alloc(1, sizeof(*kernel));

	if (pinfold_netlink_open(&kernel->calls, err))
		return NULL;
	kernel->family = genl_ctrl_resolve(kernel->calls, PINFOLD_GENL_NAME);
	if (kernel->family >= 0)
		return pinfold_take(kernel);
	if (kernel->family == -NLE_OBJ_NOTFOUND)
		pinfold_error_code(err, ENODEV, "the module isn't loaded: sudo modprobe pinfold");
	else
		pinfold_error_code(err, kernel->family == -NLE_NOMEM ? ENOMEM : EIO,
				   "can't talk to the module: %s", nl_geterror(kernel->family));
	return NULL;
}

void pinfold_kernel_close(struct pinfold_kernel *kernel)
{
	if (!kernel)
		return;
	nl_socket_free(kernel->calls);
	nl_socket_free(kernel->wakes);
	free(kernel);
}

static uint64_t number(struct nlattr *attribute)
{
	if (!attribute)
		return 0;
	return nla_len(attribute) == sizeof(uint32_t) ? nla_get_u32(attribute) :
							nla_get_u64(attribute);
}

static void read_info(struct nlattr **attributes, void *data)
{
	struct pinfold_label_info *info = data;

	*info = (struct pinfold_label_info){
		.id = number(attributes[PINFOLD_A_ID]),
		.owner = number(attributes[PINFOLD_A_OWNER]),
		.cgroup_id = number(attributes[PINFOLD_A_CGROUP_ID]),
		.mode = number(attributes[PINFOLD_A_MODE]),
		.generation = number(attributes[PINFOLD_A_GENERATION]),
		.state = number(attributes[PINFOLD_A_STATE]),
		.seq = number(attributes[PINFOLD_A_SEQ]),
		.bytes = number(attributes[PINFOLD_A_BYTES]),
	};
	if (attributes[PINFOLD_A_NAME])
		nla_strlcpy(info->name, attributes[PINFOLD_A_NAME], sizeof(info->name));
}

static int send_contents(struct pinfold_kernel *kernel, struct nl_msg *message,
			 const struct pinfold_contents *contents, struct pinfold_label_info *info,
			 struct pinfold_error *err)
{
	int table __close = contents->table ? memfd_create("pinfold-table", MFD_CLOEXEC) : -1;

	if (contents->table) {
		if (table < 0 || pinfold_fd_write(table, contents->table, contents->table_size)) {
			nlmsg_free(message);
			return pinfold_error_errno(err, "can't hand the policy to the module");
		}
		nla_put_u32(message, PINFOLD_A_TABLE_FD, table);
	}
	for (size_t i = 0; i < contents->object_count; i++) {
		struct nlattr *nest = nla_nest_start(message, PINFOLD_A_OBJECT | NLA_F_NESTED);
		const struct pinfold_object *object = &contents->objects[i];

		nla_put_u32(message, PINFOLD_OBJECT_A_KIND, object->kind);
		nla_put_u32(message, PINFOLD_OBJECT_A_FD, object->fd);
		if (object->path)
			nla_put_string(message, PINFOLD_OBJECT_A_PATH, object->path);
		if (object->rights)
			nla_put_u32(message, PINFOLD_OBJECT_A_RIGHTS, object->rights);
		nla_nest_end(message, nest);
	}
	return pinfold_netlink_call(kernel->calls, message, read_info, info, err);
}

int pinfold_kernel_create(struct pinfold_kernel *kernel, const char *name, uid_t owner,
			  int cgroup_fd, uint32_t flags, const struct pinfold_contents *contents,
			  uint64_t *id, struct pinfold_error *err)
{
	struct nl_msg *message =
		pinfold_netlink_message(kernel, PINFOLD_CMD_CREATE, 0,
					strlen(name) + contents->object_count * OBJECT_ROOM);
	struct pinfold_label_info info = {};

	/* The module makes no label until it has seen these two calls. */
	ioctl(nl_socket_get_fd(kernel->calls), FIOCLEX, fcntl(cgroup_fd, F_GETFD));
	nla_put_string(message, PINFOLD_A_NAME, name);
	nla_put_u32(message, PINFOLD_A_OWNER, owner);
	nla_put_u32(message, PINFOLD_A_CGROUP_FD, cgroup_fd);
	nla_put_u32(message, PINFOLD_A_FLAGS, flags);
	if (send_contents(kernel, message, contents, &info, err))
		return -1;
	*id = info.id;
	return 0;
}

int pinfold_kernel_update(struct pinfold_kernel *kernel, uint64_t id,
			  const struct pinfold_contents *contents, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_UPDATE, id,
							 contents->object_count * OBJECT_ROOM);

	return send_contents(kernel, message, contents, &(struct pinfold_label_info){}, err);
}

int pinfold_kernel_order(struct pinfold_kernel *kernel, enum pinfold_command command, uint64_t id,
			 struct pinfold_error *err)
{
	return pinfold_netlink_call(kernel->calls, pinfold_netlink_message(kernel, command, id, 0),
				    NULL, NULL, err);
}

int pinfold_kernel_get(struct pinfold_kernel *kernel, uint64_t id, struct pinfold_label_info *info,
		       struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_GET, id, 0);

	return pinfold_netlink_call(kernel->calls, message, read_info, info, err);
}

struct listing {
	struct pinfold_label_info *infos;
	size_t count;
};

static void read_listed(struct nlattr **attributes, void *data)
{
	struct listing *list = data;

	read_info(attributes, pinfold_append(list->infos, list->count));
}

int pinfold_kernel_list(struct pinfold_kernel *kernel, struct pinfold_label_info **infos,
			size_t *count, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_GET, 0, 0);
	struct listing list = {};
	int result;

	nlmsg_hdr(message)->nlmsg_flags |= NLM_F_DUMP;
	result = pinfold_netlink_call(kernel->calls, message, read_listed, &list, err);
	*infos = list.infos;
	*count = list.count;
	return result;
}

static void read_batch(struct nlattr **attributes, void *data)
{
	struct pinfold_batch *batch = data;

	batch->size = nla_memcpy((char *)batch->data, attributes[PINFOLD_A_RECORDS],
				 PINFOLD_BATCH_MAX);
	batch->seq = number(attributes[PINFOLD_A_SEQ]);
}

int pinfold_kernel_fetch(struct pinfold_kernel *kernel, enum pinfold_command command, uint64_t id,
			 uint64_t stored, struct pinfold_batch *batch, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, command, id, 0);

	if (command == PINFOLD_CMD_READ)
		nla_put_u64(message, PINFOLD_A_SEQ, stored);
	*batch = (struct pinfold_batch){ .data = kernel->batch };
	return pinfold_netlink_call(kernel->calls, message, read_batch, batch, err);
}

int pinfold_kernel_note(struct pinfold_kernel *kernel, uint64_t id, const char *text,
			enum pinfold_verdict verdict, struct pinfold_error *err)
{
	size_t length = strlen(text);
	struct nl_msg *message;

	if (length > PINFOLD_TEXT_MAX)
		return pinfold_error_code(err, ERANGE, "a note can hold %d bytes at most",
					  PINFOLD_TEXT_MAX);
	message = pinfold_netlink_message(kernel, PINFOLD_CMD_NOTE, id, length);
	nla_put(message, PINFOLD_A_TEXT, length, text);
	nla_put_u32(message, PINFOLD_A_VERDICT, verdict);
	return pinfold_netlink_call(kernel->calls, message, NULL, NULL, err);
}

int pinfold_kernel_subscribe(struct pinfold_kernel *kernel, struct pinfold_error *err)
{
	struct nl_msg *message = pinfold_netlink_message(kernel, PINFOLD_CMD_SUBSCRIBE, 0, 0);

	return pinfold_netlink_listen(kernel, message, err);
}

void pinfold_kernel_wakes(struct pinfold_kernel *kernel, void (*wake)(uint64_t id, void *data),
			  void *data)
{
	struct listing list = {};
	struct pinfold_error lost;

	if (kernel->wakes && pinfold_netlink_call(kernel->wakes, NULL, read_listed, &list, &lost))
		pinfold_append(list.infos, list.count)->id = PINFOLD_WAKE_ALL;
	for (size_t i = 0; wake && i < list.count; i++)
		wake(list.infos[i].id, data);
	free(list.infos);
}
